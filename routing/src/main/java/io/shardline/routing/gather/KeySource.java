package io.shardline.routing.gather;

/** Something whose rows give keys to inputs. */
sealed interface KeySource permits Input, Derivation {
    /** As EXPLAIN ROUTE calls it. */
    String name();
}
