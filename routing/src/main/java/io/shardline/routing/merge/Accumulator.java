package io.shardline.routing.merge;

/** The running state of one {@link Aggregate} over one group. Rows are borrowed for the call. */
interface Accumulator {
    /** Starts a group. Comes before any other call. */
    void reset();

    void add(Row partial);

    /** Sets every column that the aggregate owns. */
    void write(RowBuilder result);
}
