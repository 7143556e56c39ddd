package io.shardline.server.quality;

import io.prometheus.client.Collector;
import io.prometheus.client.GaugeMetricFamily;
import io.shardline.catalog.quality.Measure;
import java.time.Instant;
import java.util.List;
import java.util.function.Supplier;

/** One series of each kind for each check of the rules. What a check counts is absent until it has run. */
final class QualityCollector extends Collector {
    private static final List<String> LABELS = List.of("database", "table", "check");

    private final Supplier<List<Verdict>> verdicts;

    QualityCollector(Supplier<List<Verdict>> verdicts) {
        this.verdicts = verdicts;
    }

    @Override
    public List<MetricFamilySamples> collect() {
        GaugeMetricFamily ratio =
                gauge("ratio", "The swing, null rate or share of duplicates that a check last found.");
        GaugeMetricFamily limit = gauge("limit_ratio", "The highest ratio that passes.");
        GaugeMetricFamily rows = gauge("rows", "The table's rows at that time.");
        GaugeMetricFamily found = gauge("found_rows", "Those that were gained or lost, are NULL, or repeat a key.");
        GaugeMetricFamily failed = gauge("failed", "1 while the ratio is over its limit.");
        GaugeMetricFamily failedAt = gauge("last_failure_timestamp_seconds", "When a run last failed; 0 for never.");
        GaugeMetricFamily error = gauge("error", "1 while the check cannot run.");
        GaugeMetricFamily overdue = gauge("overdue", "1 while it has had no result for two periods and a minute.");
        for (Verdict each : verdicts.get()) {
            List<String> check =
                    List.of(each.database(), each.rule().table(), each.check().name());
            Measure measure = each.result().measure();
            if (measure != null) {
                ratio.addMetric(check, measure.share(each.check()));
                rows.addMetric(check, (double) measure.rows());
                found.addMetric(check, (double) measure.found());
            }
            Instant failure = each.result().failedAt();
            limit.addMetric(check, each.check().limit().doubleValue());
            failed.addMetric(check, each.hasFailed() ? 1 : 0);
            failedAt.addMetric(check, failure == null ? 0 : (double) failure.getEpochSecond());
            error.addMetric(check, each.result().error() == null ? 0 : 1);
            overdue.addMetric(check, each.isOverdue() ? 1 : 0);
        }
        return List.of(ratio, limit, rows, found, failed, failedAt, error, overdue);
    }

    private static GaugeMetricFamily gauge(String name, String help) {
        return new GaugeMetricFamily("shardline_quality_" + name, help, LABELS);
    }
}
