package io.shardline.config;

import io.etcd.jetcd.KeyValue;
import io.etcd.jetcd.Watch;
import io.etcd.jetcd.kv.GetResponse;
import java.io.IOException;
import java.net.URI;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Rules in the etcd key {@code <prefix>/rules}. The watch only prompts a look at the key, and so does a timer: no
 * restart, compaction or silently dead connection can hide an edit for more than a tick.
 */
public final class EtcdRulesStore implements RulesStore {
    public static final String DEFAULT_PREFIX = "/shardline";

    private static final Logger LOG = LoggerFactory.getLogger(EtcdRulesStore.class);
    private static final long TICK_MILLIS = 500;
    private static final int START_ATTEMPTS = 3;

    /** gRPC waits up to two minutes between attempts to reconnect; a new client tries at once. */
    private static final int FAILURES_PER_CLIENT = 4;

    private final List<URI> endpoints;
    private final EtcdKeys keys;
    private final EtcdStatus status;
    private final ScheduledExecutorService worker = Daemons.scheduler("shardline-rules-etcd");
    private volatile boolean watchBroken;
    private volatile boolean reachable = true;

    private EtcdSession session;
    private Watch.@Nullable Watcher watcher;
    private @Nullable Consumer<RulesDocument> listener;
    private long deliveredRevision = -1;
    private int failures;

    public EtcdRulesStore(List<URI> endpoints, String prefix) {
        for (URI endpoint : endpoints) {
            if (endpoint.getHost() == null
                    || endpoint.getUserInfo() != null
                    || !List.of("http", "https").contains(String.valueOf(endpoint.getScheme()))) {
                throw new RulesException("write each etcd endpoint as in http://127.0.0.1:2379");
            }
        }
        this.endpoints = List.copyOf(endpoints);
        this.keys = new EtcdKeys(prefix);
        this.status = new EtcdStatus(keys);
        this.session = new EtcdSession(endpoints);
    }

    @Override
    public String location() {
        return "etcd key " + keys.rules();
    }

    @Override
    public synchronized RulesDocument read() {
        return deliver(getAtStart(keys.rules()));
    }

    @Override
    public synchronized Optional<RulesDocument.Text> lastAccepted() {
        return getAtStart(keys.accepted())
                .flatMap(stored -> AcceptedText.decode(stored.getValue().getBytes()));
    }

    private Optional<KeyValue> getAtStart(String key) {
        for (int attempt = 1; ; attempt++) {
            try {
                return session.get(key);
            } catch (IOException e) {
                if (attempt == START_ATTEMPTS) {
                    throw new RulesException("cannot reach etcd at " + endpoints + ": " + e.getMessage(), e);
                }
            }
        }
    }

    private RulesDocument deliver(Optional<KeyValue> stored) {
        deliveredRevision = stored.map(KeyValue::getModRevision).orElse(0L);
        return stored.map(value -> RulesDocument.decode(
                        value.getModRevision(), value.getValue().getBytes()))
                .orElseGet(() -> new RulesDocument.Unreadable(
                        0,
                        "the key does not exist; store the rules with: etcdctl put " + keys.rules() + " < rules.yaml"));
    }

    @Override
    @SuppressWarnings("FutureReturnValueIgnored") // Runs until close().
    public synchronized void watch(Consumer<RulesDocument> changes) {
        listener = changes;
        worker.scheduleWithFixedDelay(this::synchronize, 0, TICK_MILLIS, TimeUnit.MILLISECONDS);
    }

    @Override
    public boolean isReachable() {
        return reachable;
    }

    @Override
    public void accepted(RulesDocument.Text text) {
        status.accepted(text);
        synchronizeSoon();
    }

    @Override
    public void rejected(long version, String reason) {
        status.rejected(version, reason);
        synchronizeSoon();
    }

    private void synchronizeSoon() {
        try {
            worker.execute(this::synchronize);
        } catch (RejectedExecutionException e) {
            LOG.debug("The etcd store is closed", e);
        }
    }

    private synchronized void synchronize() {
        try {
            if (listener != null) {
                follow(listener);
            }
            status.publish(session);
            if (failures > 0) {
                LOG.info("etcd answers again");
                failures = 0;
                reachable = true;
            }
        } catch (IOException | RuntimeException e) {
            if (!worker.isShutdown()) {
                failed(e);
            }
        }
    }

    private void follow(Consumer<RulesDocument> changes) throws IOException {
        GetResponse stat = session.stat(keys.rules());
        long revision = stat.getKvs().isEmpty() ? 0 : stat.getKvs().get(0).getModRevision();
        if (revision != deliveredRevision) {
            changes.accept(deliver(session.get(keys.rules())));
        }
        if (watcher == null || watchBroken) {
            closeWatch();
            watchBroken = false;
            watcher = session.watch(
                    keys.rules(), stat.getHeader().getRevision() + 1, this::synchronizeSoon, () -> watchBroken = true);
        }
    }

    private void failed(Exception cause) {
        reachable = false;
        if (failures++ == 0) {
            LOG.warn("Cannot reach etcd at {}; the rules in force stay: {}", endpoints, cause.getMessage());
        }
        closeWatch();
        if (failures % FAILURES_PER_CLIENT == 0) {
            session.close();
            session = new EtcdSession(endpoints);
        }
    }

    private void closeWatch() {
        if (watcher != null) {
            watcher.close();
            watcher = null;
        }
    }

    @Override
    public void close() {
        if (worker.isShutdown()) {
            return;
        }
        Daemons.stop(worker);
        synchronized (this) {
            closeWatch();
            try {
                if (failures == 0) {
                    status.publish(session);
                    status.unregister(session);
                }
            } catch (IOException e) {
                LOG.debug("The registration is left to expire", e);
            }
            session.close();
        }
    }
}
