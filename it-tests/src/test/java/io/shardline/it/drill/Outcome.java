package io.shardline.it.drill;

/** What a client was told about its transfer. */
enum Outcome {
    COMMITTED,
    ROLLED_BACK,
    UNKNOWN
}
