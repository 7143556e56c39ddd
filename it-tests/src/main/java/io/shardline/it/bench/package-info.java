/**
 * Measures what a proxy costs per query. {@link io.shardline.it.bench.Benchmark} is the entry point.
 *
 * <p>It runs on the main thread; the load and the proxies are child processes.
 */
@NullMarked
package io.shardline.it.bench;

import org.jspecify.annotations.NullMarked;
