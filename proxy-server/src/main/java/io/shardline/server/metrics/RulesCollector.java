package io.shardline.server.metrics;

import io.prometheus.client.Collector;
import io.prometheus.client.CounterMetricFamily;
import io.prometheus.client.GaugeMetricFamily;
import io.shardline.config.RulesDocument;
import java.util.List;

/** Which rules are in force, and what became of the latest edit. */
final class RulesCollector extends Collector {
    private RulesStatus status = new RulesStatus(0, 0, null);
    private long rejections;

    synchronized void accepted(RulesDocument.Text text) {
        status = new RulesStatus(text.version(), RulesStatus.checksumOf(text), null);
    }

    synchronized void rejected(long version, String reason, boolean again) {
        status = new RulesStatus(status.version(), status.checksum(), "version " + version + ": " + reason);
        rejections += again ? 0 : 1;
    }

    synchronized RulesStatus status() {
        return status;
    }

    @Override
    public synchronized List<MetricFamilySamples> collect() {
        return List.of(
                new GaugeMetricFamily(
                        "shardline_rules_version", "Version of the rules in force.", (double) status.version()),
                new GaugeMetricFamily(
                        "shardline_rules_checksum", "Checksum of the text of the rules in force.", (double)
                                status.checksum()),
                new CounterMetricFamily(
                        "shardline_rules_rejections_total", "Edits of the rules that were rejected.", (double)
                                rejections),
                new GaugeMetricFamily(
                        "shardline_rules_last_edit_rejected",
                        "1 if the latest edit of the rules was rejected, else 0.",
                        status.rejection() == null ? 0 : 1));
    }
}
