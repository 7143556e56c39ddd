package io.shardline.config;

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

    private final EtcdStorage storage;
    private final EtcdStatus status;
    private final ScheduledExecutorService worker = Daemons.scheduler("shardline-rules-etcd");
    private volatile boolean watchBroken;
    private volatile boolean reachable = true;

    private Watch.@Nullable Watcher watcher;
    private @Nullable Consumer<RulesDocument> listener;
    private long deliveredRevision = -1;

    public EtcdRulesStore(List<URI> endpoints, String prefix) {
        this(EtcdAccess.of(endpoints), prefix);
    }

    public EtcdRulesStore(EtcdAccess access, String prefix) {
        this.storage = new EtcdStorage(access, prefix);
        this.status = new EtcdStatus(storage);
    }

    @Override
    public String location() {
        return storage.location();
    }

    @Override
    public String proxyName() {
        return status.proxyName();
    }

    @Override
    public synchronized RulesDocument read() {
        return deliver(storage.patiently(storage::read));
    }

    @Override
    public Optional<RulesDocument.Text> lastAccepted() {
        return storage.patiently(storage::accepted);
    }

    private RulesDocument deliver(RulesDocument document) {
        deliveredRevision = document.version();
        return document;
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
            status.publish();
            if (!reachable) {
                LOG.info("etcd answers again");
                reachable = true;
            }
        } catch (IOException | RuntimeException e) {
            if (!worker.isShutdown()) {
                failed(e);
            }
        }
    }

    private void follow(Consumer<RulesDocument> changes) throws IOException {
        String key = storage.keys().rules();
        GetResponse stat = storage.session().stat(key);
        long revision = stat.getKvs().isEmpty() ? 0 : stat.getKvs().get(0).getModRevision();
        if (revision != deliveredRevision) {
            changes.accept(deliver(storage.read()));
        }
        if (watcher == null || watchBroken) {
            closeWatch();
            watchBroken = false;
            watcher = storage.session()
                    .watch(key, stat.getHeader().getRevision() + 1, this::synchronizeSoon, () -> watchBroken = true);
        }
    }

    private void failed(Exception cause) {
        if (reachable) {
            LOG.warn("Cannot reach etcd; the rules in force stay: {}", cause.getMessage());
        }
        reachable = false;
        closeWatch();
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
                if (reachable) {
                    status.publish();
                    status.unregister();
                }
            } catch (IOException e) {
                LOG.debug("The registration is left to expire", e);
            }
            storage.close();
        }
    }
}
