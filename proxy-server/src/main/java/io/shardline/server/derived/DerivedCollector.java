package io.shardline.server.derived;

import io.prometheus.client.Collector;
import io.prometheus.client.CounterMetricFamily;
import io.prometheus.client.GaugeMetricFamily;
import java.util.List;
import java.util.function.Supplier;

/** One series of each kind for each derived table of the rules. */
final class DerivedCollector extends Collector {
    private static final List<String> LABELS = List.of("database", "table");

    private final Supplier<List<Standing>> standings;

    DerivedCollector(Supplier<List<Standing>> standings) {
        this.standings = standings;
    }

    @Override
    public List<MetricFamilySamples> collect() {
        GaugeMetricFamily ready = gauge("ready", "1 once a derived table can be read.");
        GaugeMetricFamily failed = gauge("failed", "1 while the last attempt to build or refresh it has failed.");
        GaugeMetricFamily age = gauge("age_seconds", "How far its rows may be behind its sources.");
        GaugeMetricFamily allowed = gauge("allowed_age_seconds", "The age from which it counts as stale.");
        GaugeMetricFamily batch = gauge("batch", "The number of its last batch of changes, or of its last refresh.");
        CounterMetricFamily repaired = new CounterMetricFamily(
                "shardline_derived_repaired_rows_total", "Rows that reconciliation has put right.", LABELS);
        for (Standing each : standings.get()) {
            List<String> table = List.of(each.table().database(), each.table().name());
            ready.addMetric(table, each.table().serving() == null ? 0 : 1);
            failed.addMetric(table, each.hasFailed() ? 1 : 0);
            age.addMetric(table, (double) each.age().toMillis() / 1e3);
            allowed.addMetric(table, (double) each.allowedAge().toMillis() / 1e3);
            batch.addMetric(table, (double) each.status().batch());
            repaired.addMetric(table, (double) each.status().repairedRows());
        }
        return List.of(ready, failed, age, allowed, batch, repaired);
    }

    private static GaugeMetricFamily gauge(String name, String help) {
        return new GaugeMetricFamily("shardline_derived_" + name, help, LABELS);
    }
}
