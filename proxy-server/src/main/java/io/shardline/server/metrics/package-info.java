/**
 * Prometheus metrics. {@link io.shardline.server.metrics.ProxyMetrics} is the entry point. Any thread may record;
 * recording takes no lock.
 */
@NullMarked
package io.shardline.server.metrics;

import org.jspecify.annotations.NullMarked;
