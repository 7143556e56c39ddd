package io.shardline.config;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The side of a rules store that commands use; proxies have {@link RulesStore}. Calls block, and throw
 * {@link RulesException} if the store cannot be reached.
 */
public final class RulesEditor implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(RulesEditor.class);
    private static final long POLL_MILLIS = 50;

    private final Storage storage;
    private final History history;

    private RulesEditor(Storage storage) {
        this.storage = storage;
        this.history = new History(storage);
    }

    public static RulesEditor ofFile(Path file) {
        return new RulesEditor(new FileStorage(file));
    }

    public static RulesEditor ofEtcd(EtcdAccess access, String prefix) {
        return new RulesEditor(new EtcdStorage(access, prefix));
    }

    /** The file or key, for messages. */
    public String location() {
        return storage.location();
    }

    /** What the store holds, which the proxies may have rejected. Its version is 0 if the file or key is missing. */
    public RulesDocument stored() {
        return storage.patiently(storage::read);
    }

    /** The last text that a proxy accepted. */
    public Optional<RulesDocument.Text> accepted() {
        return storage.patiently(storage::accepted);
    }

    /** See {@link #findInForce}; throws {@link RulesException} if there is none. */
    public RulesDocument.Text inForce() {
        return findInForce()
                .orElseThrow(() -> new RulesException(location() + ": "
                        + (stored() instanceof RulesDocument.Unreadable missing ? missing.reason() : "try again")));
    }

    /**
     * The text that proxies run: the last that one accepted. The stored text counts instead if none was ever accepted,
     * or if a command has checked it and it only waits for a proxy to start.
     */
    public Optional<RulesDocument.Text> findInForce() {
        Optional<RulesDocument.Text> accepted = accepted();
        return stored() instanceof RulesDocument.Text text
                        && (accepted.isEmpty() || (!accepted.get().equals(text) && isNextToStart(text)))
                ? Optional.of(text)
                : accepted;
    }

    private boolean isNextToStart(RulesDocument.Text text) {
        return proxies().isEmpty()
                && history().stream().anyMatch(revision -> revision.text().equals(text) && revision.isGood());
    }

    /** Throws {@link RulesException} if the history does not have it. */
    public RulesDocument.Text version(long version) {
        return history().stream()
                .map(Revision::text)
                .filter(text -> text.version() == version)
                .findFirst()
                .orElseThrow(() -> new RulesException(
                        location() + " has no version " + version + " on record; see 'shardline rules history'"));
    }

    /**
     * The last text before a document that differs from it and was not rejected, good ones first. A missing key or file
     * comes after every version.
     */
    public Optional<RulesDocument.Text> predecessor(RulesDocument document) {
        return history().stream()
                .filter(revision -> document.version() == 0 || revision.version() < document.version())
                .filter(revision -> !revision.text().withVersion(0).equals(document.withVersion(0)))
                .filter(revision -> revision.isGood() || revision.rejection() == null)
                .min(Comparator.comparing(revision -> !revision.isGood()))
                .map(Revision::text);
    }

    /** Newest first. */
    public List<Revision> history() {
        return storage.patiently(history::list);
    }

    public List<ProxyReport> proxies() {
        return storage.patiently(storage::proxies);
    }

    /**
     * Replaces the rules by compare-and-swap. It does not check the text.
     *
     * @param expected what {@link #stored} gave
     * @param command for the history, such as {@code reshard}
     * @throws RulesException if the store has changed since; then nothing is written
     */
    public RulesDocument.Text write(RulesDocument expected, String yaml, String command) {
        // UTF-16 text within the limit can pass it as UTF-8.
        RulesDocument.decode(0, yaml.getBytes(StandardCharsets.UTF_8)).text();
        long version = storage.patiently(() -> {
                    history.keep(expected);
                    return storage.swap(expected, yaml);
                })
                .orElseThrow(() -> new RulesException(
                        location() + " has changed since it was read as version " + expected.version()
                                + ", so nothing was written; see 'shardline rules history', and try again"));
        RulesDocument.Text written = new RulesDocument.Text(version, yaml);
        try {
            history.written(written, System.getProperty("user.name") + ", " + command);
        } catch (IOException e) {
            LOG.warn("Version {} is written, but its author is not on record: {}", version, e.getMessage());
        }
        return written;
    }

    /** Waits until each proxy has accepted or rejected the version, or has stopped reporting, or the time is up. */
    public Rollout await(long version, Duration limit) throws InterruptedException {
        long deadline = System.nanoTime() + limit.toNanos();
        Map<String, ProxyReport> seen = new TreeMap<>();
        while (true) {
            List<ProxyReport> alive = proxies();
            alive.forEach(report -> seen.put(report.proxy(), report));
            Rollout rollout = Rollout.of(version, seen.values(), alive);
            if (rollout.silent().isEmpty() || System.nanoTime() - deadline >= 0) {
                return rollout;
            }
            Thread.sleep(POLL_MILLIS);
        }
    }

    @Override
    public void close() {
        storage.close();
    }
}
