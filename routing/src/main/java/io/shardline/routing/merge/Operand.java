package io.shardline.routing.merge;

import java.util.Map;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * A column of the shards' results that the merge compares or computes, with the hidden columns that carry what its
 * text does not tell. Columns count from 0.
 *
 * @param label how plans and errors name it
 * @param collation its collation, where a table's schema gives it
 */
public record Operand(
        String label,
        int column,
        Map<Helper, Integer> helpers,
        @Nullable String collation) {
    /** What a hidden column says about a value. */
    public enum Helper {
        /** Its {@code WEIGHT_STRING}. */
        WEIGHT,
        /** The name of its collation. */
        COLLATION,
        /** All of its digits, should it be a FLOAT or a DOUBLE printed with fixed decimals. */
        DOUBLE,
        /** A number that sorts as the value does: for ENUM, SET, BIT and TIMESTAMP. */
        RANK
    }

    static final int ABSENT = -1;

    public Operand {
        helpers = Map.copyOf(helpers);
    }

    /** A value whose text says everything. */
    public static Operand plain(String label, int column) {
        return new Operand(label, column, Map.of(), null);
    }

    /** The helper's column, or {@link #ABSENT}. */
    int helper(Helper helper) {
        return helpers.getOrDefault(helper, ABSENT);
    }

    /** The value's column and those of its helpers. */
    int[] columns() {
        return IntStream.concat(IntStream.of(column), helpers.values().stream().mapToInt(Integer::intValue))
                .toArray();
    }
}
