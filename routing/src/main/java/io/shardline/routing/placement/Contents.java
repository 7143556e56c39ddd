package io.shardline.routing.placement;

import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Which rows of a logical table one physical table holds, as a value. Equal contents prove that a table neither gains nor
 * loses a row between two placements; unequal ones prove nothing.
 */
public final class Contents {
    /** Of an unsharded table, or a copy of a broadcast one. */
    public static final Contents WHOLE = new Contents(Set.of(), true, Map.of());

    private final Set<Share> shares;

    /** False for a table that holds hot keys only. */
    private final boolean dealt;

    /** Of the keys that are hot in either placement, those with rows here, and which of their rows. */
    private final Map<Set<Share>, Set<Share>> hotKeys;

    Contents(Set<Share> shares, boolean dealt, Map<Set<Share>, Set<Share>> hotKeys) {
        this.shares = shares;
        this.dealt = dealt;
        this.hotKeys = hotKeys;
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof Contents that
                && shares.equals(that.shares)
                && dealt == that.dealt
                && hotKeys.equals(that.hotKeys);
    }

    @Override
    public int hashCode() {
        return Objects.hash(shares, dealt, hotKeys);
    }
}
