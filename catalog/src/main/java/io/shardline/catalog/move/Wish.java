package io.shardline.catalog.move;

/** What the operator asks of the runner. The names are stored. */
public enum Wish {
    RUN,
    PAUSE,
    CANCEL
}
