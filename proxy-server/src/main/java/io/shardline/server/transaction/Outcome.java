package io.shardline.server.transaction;

/** What a decider's row says of a transaction that has a prepared branch. */
enum Outcome {
    /** The row is locked: the decider's transaction is still open. */
    UNDECIDED,
    COMMIT,
    /** There is no row. It is inserted before any branch prepares, so there never will be one. */
    ROLLBACK
}
