package io.shardline.config;

import io.etcd.jetcd.KeyValue;
import java.io.IOException;
import java.util.Arrays;
import java.util.Optional;

/**
 * What one proxy publishes in etcd: its registration, the accepted text, the history and the reason for a rejection.
 * Verdicts are noted from any thread, and {@link #publish} writes whatever etcd has not got yet.
 */
final class EtcdStatus {
    private final EtcdStorage storage;
    private final EtcdSession etcd;
    private final EtcdKeys keys;
    private volatile Verdicts verdicts = Verdicts.ofNewProxy();

    private long lease;

    EtcdStatus(EtcdStorage storage) {
        this.storage = storage;
        this.etcd = storage.session();
        this.keys = storage.keys();
    }

    String proxyName() {
        return verdicts.proxy();
    }

    synchronized void accepted(RulesDocument.Text text) {
        verdicts = verdicts.accepting(text);
    }

    synchronized void rejected(long version, String reason) {
        verdicts = verdicts.rejecting(version, reason);
    }

    void publish() throws IOException {
        Verdicts now = verdicts;
        RulesDocument.Text running = now.running();
        if (running == null && now.rejection() == null) {
            return;
        }
        String registration = keys.in(ProxyReport.FOLDER, now.proxy());
        Optional<KeyValue> registered = etcd.get(registration);
        if (registered.isEmpty()) {
            lease = etcd.grant(ProxyReport.LIFE);
        } else {
            etcd.keepAlive(lease);
        }
        // By what etcd holds, since a member that was frozen may deliver an old report late.
        byte[] report = now.report().encode();
        if (registered.isPresent() && Arrays.equals(registered.get().getValue().getBytes(), report)) {
            return;
        }
        if (running != null) {
            storeAccepted(running);
        }
        if (now.rejection() != null) {
            etcd.put(keys.rejected(), report, 0);
        } else if (running != null) {
            etcd.deleteIfUnchanged(keys.rules(), running.version(), keys.rejected());
        }
        new History(storage).note(now, storage.read());
        etcd.put(registration, report, lease);
    }

    /** A proxy that lags behind the others must not bring an older text back. */
    private void storeAccepted(RulesDocument.Text text) throws IOException {
        while (true) {
            Optional<KeyValue> stored = etcd.get(keys.accepted());
            long revision = stored.map(KeyValue::getModRevision).orElse(0L);
            // A version above the key's own revision was copied here from another etcd, and orders nothing.
            boolean current = stored.flatMap(
                            value -> AcceptedText.decode(value.getValue().getBytes()))
                    .filter(other ->
                            other.equals(text) || (other.version() > text.version() && other.version() < revision))
                    .isPresent();
            if (current
                    || etcd.replace(keys.accepted(), revision, AcceptedText.encode(text))
                            .isPresent()) {
                return;
            }
        }
    }

    void unregister() throws IOException {
        if (lease != 0) {
            etcd.revoke(lease);
        }
    }
}
