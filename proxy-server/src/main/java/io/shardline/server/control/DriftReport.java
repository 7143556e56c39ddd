package io.shardline.server.control;

import com.google.common.collect.Sets;
import io.shardline.routing.schema.Catalog;
import io.shardline.routing.schema.Drift;
import io.shardline.server.metrics.ProxyMetrics;
import java.util.Map;
import java.util.TreeMap;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Tells the log and the metrics of tables whose physical tables differ, or whose last change is unfinished. */
final class DriftReport {
    private static final Logger LOG = LoggerFactory.getLogger(DriftReport.class);

    private final ProxyMetrics metrics;
    private Map<String, Drift> reported = Map.of();

    DriftReport(ProxyMetrics metrics) {
        this.metrics = metrics;
    }

    void update(Catalog catalog) {
        Map<String, Drift> found = new TreeMap<>();
        catalog.objects()
                .forEach((database, objects) -> objects.drift().values().stream()
                        .filter(drift -> !drift.running())
                        .forEach(drift -> found.put(database + "." + drift.table(), drift)));
        found.forEach((table, drift) -> {
            if (!drift.equals(reported.get(table))) {
                LOG.warn("Table {} has drifted: {}", table, drift);
            }
        });
        Sets.difference(reported.keySet(), found.keySet())
                .forEach(table -> LOG.info("Table {} no longer has drift", table));
        reported = found;
        metrics.schemaDrift(
                (int) found.values().stream()
                        .filter(drift -> !drift.differences().isEmpty())
                        .count(),
                (int) found.values().stream()
                        .filter(drift -> drift.unfinished() != null)
                        .count());
    }
}
