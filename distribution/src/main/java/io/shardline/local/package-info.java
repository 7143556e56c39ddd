/**
 * Throwaway database servers and etcd on this machine, for the demo, the tests and the benchmark.
 *
 * <p>{@link io.shardline.local.LocalHost} is the entry point: it starts child processes in a temporary directory, on
 * free loopback ports. Every method blocks. An object is used by one thread at a time, except that {@code close} may
 * come from a shutdown hook.
 */
@NullMarked
package io.shardline.local;

import org.jspecify.annotations.NullMarked;
