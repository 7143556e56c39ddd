package io.shardline.routing.merge;

import java.util.List;
import java.util.stream.Collectors;

/** One element of an order. NULL is the lowest value. */
public record SortKey(Operand operand, boolean descending) {
    static String explain(List<SortKey> keys) {
        return keys.stream()
                .map(key -> key.operand.label() + (key.descending ? " DESC" : ""))
                .collect(Collectors.joining(", "));
    }
}
