package io.shardline.routing.merge;

/**
 * LIMIT and OFFSET. SQL allows unsigned 64-bit values; no result has 2^63 rows, so larger ones are held as
 * {@link Long#MAX_VALUE}.
 */
public record Limit(long offset, long count) {
    public static final Limit NONE = new Limit(0, Long.MAX_VALUE);

    /** How many leading rows the result is taken from. */
    public long reach() {
        long end = offset + count;
        return count == 0 ? 0 : end < 0 ? Long.MAX_VALUE : end;
    }
}
