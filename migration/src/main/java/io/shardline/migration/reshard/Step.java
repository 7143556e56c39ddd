package io.shardline.migration.reshard;

/** The steps of a move at which a command can stop, in order. */
public enum Step {
    START,
    COPY,
    VERIFY,
    CUTOVER
}
