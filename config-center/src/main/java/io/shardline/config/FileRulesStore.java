package io.shardline.config;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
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
    private final Path acceptedFile;
    private final ScheduledExecutorService poller = Daemons.scheduler("shardline-rules-file");

    /** Contents are compared under version 0, and numbered when they are handed out. */
    private @Nullable RulesDocument delivered;

    private @Nullable RulesDocument lastSeen;
    private int unchangedPolls;
    private long version;

    public FileRulesStore(Path file) {
        this.file = file;
        this.acceptedFile = file.toAbsolutePath().resolveSibling("." + file.getFileName() + ".accepted");
    }

    @Override
    public String location() {
        return file.toString();
    }

    @Override
    public synchronized RulesDocument read() {
        if (delivered == null) {
            lastAccepted().ifPresent(text -> {
                delivered = new RulesDocument.Text(0, text.yaml());
                version = text.version();
            });
        }
        return deliver(content());
    }

    @Override
    @SuppressWarnings("FutureReturnValueIgnored") // Runs until close().
    public void watch(Consumer<RulesDocument> listener) {
        poller.scheduleWithFixedDelay(() -> poll().ifPresent(listener), 0, POLL_MILLIS, TimeUnit.MILLISECONDS);
    }

    /** One look at the file: its content, if that is new and has settled. */
    synchronized Optional<RulesDocument> poll() {
        RulesDocument content = content();
        unchangedPolls = content.equals(lastSeen) ? Math.min(unchangedPolls + 1, POLLS_TO_SETTLE) : 0;
        lastSeen = content;
        return unchangedPolls == POLLS_TO_SETTLE && !content.equals(delivered)
                ? Optional.of(deliver(content))
                : Optional.empty();
    }

    private RulesDocument deliver(RulesDocument content) {
        if (!content.equals(delivered)) {
            delivered = content;
            version++;
        }
        return content instanceof RulesDocument.Text text
                ? new RulesDocument.Text(version, text.yaml())
                : new RulesDocument.Unreadable(version, ((RulesDocument.Unreadable) content).reason());
    }

    private RulesDocument content() {
        try (InputStream in = Files.newInputStream(file)) {
            return RulesDocument.decode(0, in.readNBytes(RulesDocument.MAX_BYTES + 1));
        } catch (NoSuchFileException e) {
            return new RulesDocument.Unreadable(0, "the file " + file + " does not exist");
        } catch (AccessDeniedException e) {
            return new RulesDocument.Unreadable(0, "this user may not read the file " + file);
        } catch (IOException e) {
            return new RulesDocument.Unreadable(0, "cannot read the file " + file + ": " + e.getMessage());
        }
    }

    @Override
    public Optional<RulesDocument.Text> lastAccepted() {
        try {
            return Files.exists(acceptedFile)
                    ? AcceptedText.decode(Files.readAllBytes(acceptedFile))
                    : Optional.empty();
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
    public void accepted(RulesDocument.Text text) {
        if (lastAccepted().equals(Optional.of(text))) {
            return;
        }
        try {
            // Only its owner can read a temporary file, which suits a text that may hold passwords.
            Path draft = Files.createTempFile(acceptedFile.getParent(), ".shardline", ".tmp");
            try {
                Files.write(draft, AcceptedText.encode(text));
                Files.move(draft, acceptedFile, StandardCopyOption.ATOMIC_MOVE);
            } finally {
                Files.deleteIfExists(draft);
            }
        } catch (IOException e) {
            LOG.warn(
                    "Cannot keep the accepted rules in {}, so the proxy will not start while {} is faulty: {}",
                    acceptedFile,
                    file,
                    e.toString());
        }
    }

    @Override
    public void rejected(long rejectedVersion, String reason) {
        // A file has no place for the verdict; the proxy's log and metrics carry it.
    }

    @Override
    public void close() {
        Daemons.stop(poller);
    }
}
