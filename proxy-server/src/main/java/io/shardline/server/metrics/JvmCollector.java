package io.shardline.server.metrics;

import io.prometheus.client.Collector;
import io.prometheus.client.hotspot.BufferPoolsExports;
import io.prometheus.client.hotspot.GarbageCollectorExports;
import io.prometheus.client.hotspot.MemoryPoolsExports;
import io.prometheus.client.hotspot.StandardExports;
import io.prometheus.client.hotspot.ThreadExports;
import java.util.List;
import java.util.stream.Stream;

/**
 * The JVM's and the process's metrics under their usual names, which stock dashboards expect. The management beans are
 * first touched by a scrape, since loading them would slow start-up.
 */
final class JvmCollector extends Collector {
    @Override
    public List<MetricFamilySamples> collect() {
        return Stream.of(
                        new StandardExports(),
                        new MemoryPoolsExports(),
                        new BufferPoolsExports(),
                        new GarbageCollectorExports(),
                        new ThreadExports())
                .flatMap(exports -> exports.collect().stream())
                .toList();
    }
}
