package io.shardline.routing.merge;

/** How FOUND_ROWS() follows from the rows that a merge's limit sees, skipped ones included. */
public sealed interface FoundRows {
    static FoundRows reached() {
        return new After(0);
    }

    long given(long seen);

    /** Whether the rows after the limit are read too. */
    default boolean countsRest() {
        return this instanceof All;
    }

    /** Those seen, after some that the shards skipped. */
    record After(long skipped) implements FoundRows {
        @Override
        public long given(long seen) {
            return skipped + seen;
        }
    }

    /** SQL_CALC_FOUND_ROWS, where the shards have counted. */
    record Known(long total) implements FoundRows {
        @Override
        public long given(long seen) {
            return total;
        }
    }

    /** SQL_CALC_FOUND_ROWS, where only the merge can count. */
    record All() implements FoundRows {
        @Override
        public long given(long seen) {
            return seen;
        }
    }
}
