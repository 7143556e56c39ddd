package io.shardline.config;

import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A layout's function. Key values stay text here, since only the key column's type says what they mean. */
public sealed interface FunctionRule {
    record Hash() implements FunctionRule {}

    record Mod() implements FunctionRule {}

    record Range(List<Bound> ranges) implements FunctionRule {
        public Range {
            ranges = List.copyOf(ranges);
        }
    }

    record ListOf(
            Map<String, List<String>> valuesByShard,
            @Nullable String otherwise) implements FunctionRule {
        public ListOf {
            valuesByShard = Ordered.copyOf(valuesByShard);
        }
    }

    record Interval(Period every) implements FunctionRule {}
}
