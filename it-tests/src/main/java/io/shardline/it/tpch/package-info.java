/**
 * TPC-H's data and 22 queries, through a proxy and on one server. The entry point is {@link io.shardline.it.tpch.Tpch},
 * which {@code ./dev tpch} runs. Single-threaded.
 */
@NullMarked
package io.shardline.it.tpch;

import org.jspecify.annotations.NullMarked;
