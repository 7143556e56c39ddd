package io.shardline.routing.placement;

import java.util.BitSet;
import java.util.Set;

/**
 * Deals keys to numbered targets. Both methods take an entry for each column of the placement, of which the function
 * reads its own.
 */
sealed interface ShardFunction permits HashFunction, ModFunction, RangeFunction, ListFunction, IntervalFunction {
    /** How the canonical text of a function ends when some keys have no target. */
    String NO_OTHERS = "else:-1)";

    /** The target of one key, or -1 if none covers it. */
    int target(Key[] keys);

    /** Every target that can hold one of these keys. */
    BitSet targets(KeySet[] values);

    /** The conditions that the rows of a target meet, and no others. */
    Set<Share> share(int target);

    /** The conditions that a row must meet to have a target at all. */
    default Set<Share> coverage() {
        return Set.of();
    }

    /** The function's part of the fingerprint. */
    String canonical();

    /** Whether this function agrees with an earlier one, given as its canonical text, wherever that had a target. */
    default boolean covers(String earlier) {
        return earlier.equals(canonical());
    }

    static BitSet all(int count) {
        BitSet all = new BitSet(count);
        all.set(0, count);
        return all;
    }
}
