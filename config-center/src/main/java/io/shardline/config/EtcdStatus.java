package io.shardline.config;

import com.fasterxml.jackson.dataformat.yaml.YAMLGenerator;
import com.fasterxml.jackson.dataformat.yaml.YAMLMapper;
import io.etcd.jetcd.KeyValue;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * What one proxy publishes in etcd: its registration, the accepted text and the reason for a rejection. Verdicts are
 * noted from any thread, and {@link #publish} writes whatever etcd has not got yet.
 */
final class EtcdStatus {
    private static final Duration LEASE = Duration.ofSeconds(10);
    private static final YAMLMapper YAML = YAMLMapper.builder()
            .enable(YAMLGenerator.Feature.MINIMIZE_QUOTES)
            .disable(YAMLGenerator.Feature.WRITE_DOC_START_MARKER, YAMLGenerator.Feature.SPLIT_LINES)
            .build();

    private record Rejection(long version, String reason) {}

    private record Verdicts(
            RulesDocument.@Nullable Text running, @Nullable Rejection rejection) {}

    private final EtcdKeys keys;
    private final String proxy = ManagementFactory.getRuntimeMXBean().getName() + "-"
            + UUID.randomUUID().toString().substring(0, 8);
    private volatile Verdicts verdicts = new Verdicts(null, null);

    private @Nullable Verdicts published;
    private long lease;

    EtcdStatus(EtcdKeys keys) {
        this.keys = keys;
    }

    synchronized void accepted(RulesDocument.Text text) {
        verdicts = new Verdicts(text, null);
    }

    synchronized void rejected(long version, String reason) {
        verdicts = new Verdicts(verdicts.running(), new Rejection(version, reason));
    }

    void publish(EtcdSession etcd) throws IOException {
        Verdicts now = verdicts;
        RulesDocument.Text running = now.running();
        Rejection rejection = now.rejection();
        if (running == null && rejection == null) {
            return;
        }
        if (lease == 0 || etcd.stat(keys.proxy(proxy)).getCount() == 0) {
            lease = etcd.grant(LEASE);
            published = null;
        } else {
            etcd.keepAlive(lease);
        }
        if (now.equals(published)) {
            return;
        }
        Map<String, Object> record = new LinkedHashMap<>();
        record.put("format", 1);
        record.put("proxy", proxy);
        if (running != null) {
            record.put("version", running.version());
            storeAccepted(etcd, running);
        }
        if (rejection != null) {
            record.put("rejected", rejection.version());
            record.put("reason", rejection.reason());
            etcd.put(keys.rejected(), YAML.writeValueAsString(record), 0);
        } else if (running != null) {
            etcd.deleteIfUnchanged(keys.rules(), running.version(), keys.rejected());
        }
        etcd.put(keys.proxy(proxy), YAML.writeValueAsString(record), lease);
        published = now;
    }

    /** A proxy that lags behind the others must not bring an older text back. */
    private void storeAccepted(EtcdSession etcd, RulesDocument.Text text) throws IOException {
        while (true) {
            Optional<KeyValue> stored = etcd.get(keys.accepted());
            long revision = stored.map(KeyValue::getModRevision).orElse(0L);
            // A version above the key's own revision was copied here from another etcd, and orders nothing.
            boolean current = stored.flatMap(
                            value -> AcceptedText.decode(value.getValue().getBytes()))
                    .filter(other ->
                            other.equals(text) || (other.version() > text.version() && other.version() < revision))
                    .isPresent();
            if (current || etcd.replace(keys.accepted(), revision, AcceptedText.encode(text))) {
                return;
            }
        }
    }

    void unregister(EtcdSession etcd) throws IOException {
        if (lease != 0) {
            etcd.revoke(lease);
        }
    }
}
