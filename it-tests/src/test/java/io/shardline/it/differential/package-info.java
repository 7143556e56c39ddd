/**
 * Runs SQL cases through the proxy and on one unsharded server that holds the same data, and compares the answers.
 * {@link io.shardline.it.differential.DifferentialIT} is the entry point; it runs on one thread.
 */
@NullMarked
package io.shardline.it.differential;

import org.jspecify.annotations.NullMarked;
