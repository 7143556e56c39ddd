package io.shardline.server.metrics;

import com.google.common.hash.Hashing;
import io.prometheus.client.Collector;
import io.prometheus.client.CounterMetricFamily;
import io.prometheus.client.GaugeMetricFamily;
import io.shardline.config.RulesDocument;
import java.nio.charset.StandardCharsets;
import java.util.List;

/** Which rules are in force, and what became of the latest edit. */
final class RulesCollector extends Collector {
    /** Enough to tell edits apart. The text may hold passwords, so no more is given away. */
    private static final int CHECKSUM_MASK = 0xFF_FFFF;

    private RulesStatus status = new RulesStatus(0, 0, null);
    private long rejections;

    synchronized void accepted(RulesDocument.Text text) {
        int hash =
                Hashing.sha256().hashString(text.yaml(), StandardCharsets.UTF_8).asInt();
        status = new RulesStatus(text.version(), hash & CHECKSUM_MASK, null);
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
