package io.shardline.config;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Rules in a file. Its content is polled, which sees rename-saves, swapped symbolic links and network mounts alike,
 * and counts only once it has stopped changing, so that a save in progress is not taken for an edit.
 */
public final class FileRulesStore implements RulesStore {
    private static final Logger LOG = LoggerFactory.getLogger(FileRulesStore.class);
    private static final long POLL_MILLIS = 100;
    private static final int POLLS_TO_SETTLE = 2;

    private final Path file;
    private final FileStorage storage;
    private final ScheduledExecutorService poller = Daemons.scheduler("shardline-rules-file");

    private Verdicts verdicts = Verdicts.ofNewProxy();
    private boolean registered;
    private @Nullable RulesDocument delivered;

    /** Contents are compared under version 0, and numbered when they are handed out. */
    private @Nullable RulesDocument lastSeen;

    private int unchangedPolls;

    public FileRulesStore(Path file) {
        this.file = file;
        this.storage = new FileStorage(file);
    }

    @Override
    public String location() {
        return storage.location();
    }

    @Override
    public synchronized String proxyName() {
        return verdicts.proxy();
    }

    @Override
    public synchronized RulesDocument read() {
        return deliver(RulesDocument.read(file));
    }

    @Override
    @SuppressWarnings("FutureReturnValueIgnored") // They run until close().
    public void watch(Consumer<RulesDocument> listener) {
        poller.scheduleWithFixedDelay(() -> poll().ifPresent(listener), 0, POLL_MILLIS, TimeUnit.MILLISECONDS);
        poller.scheduleWithFixedDelay(this::renew, 1, 1, TimeUnit.SECONDS);
    }

    /** One look at the file: its content, if that is new and has settled. */
    synchronized Optional<RulesDocument> poll() {
        RulesDocument content = RulesDocument.read(file);
        unchangedPolls = content.equals(lastSeen) ? Math.min(unchangedPolls + 1, POLLS_TO_SETTLE) : 0;
        lastSeen = content;
        if (unchangedPolls < POLLS_TO_SETTLE) {
            return Optional.empty();
        }
        RulesDocument before = delivered;
        return Optional.of(deliver(content)).filter(document -> !document.equals(before));
    }

    private RulesDocument deliver(RulesDocument content) {
        if (delivered == null || !content.equals(delivered.withVersion(0))) {
            delivered = content.withVersion(number(content, delivered == null ? 0 : delivered.version()));
        }
        return delivered;
    }

    private long number(RulesDocument content, long least) {
        try {
            return storage.number(content, least);
        } catch (IOException e) {
            LOG.debug("The versions on record cannot be read", e);
            return least + 1;
        }
    }

    @Override
    public Optional<RulesDocument.Text> lastAccepted() {
        try {
            return storage.accepted();
        } catch (IOException e) {
            LOG.warn("Cannot read the last accepted rules: {}", e.toString());
            return Optional.empty();
        }
    }

    @Override
    public boolean isReachable() {
        return Files.isReadable(file);
    }

    @Override
    public synchronized void accepted(RulesDocument.Text text) {
        verdicts = verdicts.accepting(text);
        try {
            if (!lastAccepted().equals(Optional.of(text))) {
                storage.keepAccepted(text);
            }
        } catch (IOException e) {
            LOG.warn(
                    "Cannot keep the accepted rules beside {}, so the proxy will not start while it is faulty: {}",
                    file,
                    e.toString());
        }
        publish();
    }

    @Override
    public synchronized void rejected(long version, String reason) {
        verdicts = verdicts.rejecting(version, reason);
        // A proxy that cannot start leaves nothing behind, least of all beside a mistyped path.
        if (verdicts.running() != null) {
            publish();
        }
    }

    private void publish() {
        try {
            if (delivered != null) {
                new History(storage).note(verdicts, delivered);
            }
            storage.sweep();
            storage.report(verdicts.report());
            registered = true;
        } catch (IOException e) {
            LOG.warn("Cannot keep the history and this proxy's report beside {}: {}", file, e.toString());
        }
    }

    private synchronized void renew() {
        try {
            if (registered && !storage.renew(verdicts.proxy())) {
                storage.report(verdicts.report());
            }
        } catch (IOException e) {
            LOG.debug("The proxy's report cannot be renewed", e);
        }
    }

    @Override
    public void close() {
        Daemons.stop(poller);
        synchronized (this) {
            try {
                storage.delete(ProxyReport.FOLDER, verdicts.proxy());
            } catch (IOException e) {
                LOG.debug("The proxy's report is left to expire", e);
            }
        }
    }
}
