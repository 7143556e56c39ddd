package io.shardline.routing.stage;

import io.shardline.routing.plan.StoredRows;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What the values of a result column are like. Metadata can promise too little, and a merge keeps one shard's. */
final class Extent {
    private static final String JSON_STARTS = "{[\"-0123456789tfn \t\r\n";

    private int longest;
    private int shortest = Integer.MAX_VALUE;
    private boolean hasNull;
    private boolean mayBeJson = true;

    private Extent() {}

    static Extent[] of(StoredRows rows) {
        Extent[] extents =
                Stream.generate(Extent::new).limit(rows.columns().size()).toArray(Extent[]::new);
        for (List<byte @Nullable []> row : rows) {
            for (int i = 0; i < extents.length; i++) {
                extents[i].add(row.get(i));
            }
        }
        return extents;
    }

    private void add(byte @Nullable [] value) {
        if (value == null) {
            hasNull = true;
            return;
        }
        longest = Math.max(longest, value.length);
        shortest = Math.min(shortest, value.length);
        mayBeJson = mayBeJson && value.length > 0 && JSON_STARTS.indexOf(value[0]) >= 0;
    }

    /** In bytes. */
    int longest() {
        return longest;
    }

    boolean hasEmpty() {
        return shortest == 0;
    }

    boolean hasNull() {
        return hasNull;
    }

    boolean mayBeJson() {
        return mayBeJson && longest > 0;
    }
}
