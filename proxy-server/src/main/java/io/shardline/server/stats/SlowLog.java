package io.shardline.server.stats;

import com.google.common.util.concurrent.MoreExecutors;
import io.shardline.config.Daemons;
import io.shardline.config.RulesException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.SeekableByteChannel;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.FileAttribute;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Duration;
import java.util.Set;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Supplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Appends entries to a file on a thread of its own, and drops those that a stalled or full disk leaves no room for.
 * The file is opened for each entry, so logrotate may rename or truncate it without telling anyone.
 */
final class SlowLog implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(SlowLog.class);
    private static final int MAX_WAITING = 2048;
    private static final Duration CLOSE_WAIT = Duration.ofSeconds(2);
    private static final Set<StandardOpenOption> APPEND = Set.of(StandardOpenOption.CREATE, StandardOpenOption.APPEND);
    private static final FileAttribute<?> NOT_FOR_OTHERS =
            PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rw-r-----"));

    private final AtomicLong dropped = new AtomicLong();
    private final ExecutorService writer = new ThreadPoolExecutor(
            1,
            1,
            0,
            TimeUnit.SECONDS,
            new ArrayBlockingQueue<>(MAX_WAITING),
            work -> Daemons.thread("shardline-slow-log", work),
            (work, full) -> dropped.incrementAndGet());

    /** Used only by the writer. */
    private boolean failing;

    static void check(Path file) {
        Path whole = file.toAbsolutePath();
        Path directory = whole.getParent();
        boolean writable = Files.exists(whole)
                ? !Files.isDirectory(whole) && Files.isWritable(whole)
                : directory != null && Files.isDirectory(directory) && Files.isWritable(directory);
        if (!writable) {
            throw new RulesException("proxy.slow-log: cannot write " + whole
                    + "; name a file in a directory that exists and that the proxy may write to");
        }
    }

    /** Does not wait. */
    void append(Path file, Supplier<String> entry) {
        writer.execute(() -> write(file, entry.get()));
    }

    private void write(Path file, String entry) {
        ByteBuffer bytes = StandardCharsets.UTF_8.encode(entry);
        try (SeekableByteChannel out = Files.newByteChannel(file, APPEND, NOT_FOR_OTHERS)) {
            while (bytes.hasRemaining()) {
                out.write(bytes);
            }
            failing = false;
        } catch (IOException e) {
            dropped.incrementAndGet();
            if (!failing) {
                LOG.warn("Cannot write the slow log {}: {}", file, e.toString());
            }
            failing = true;
        }
    }

    long dropped() {
        return dropped.get();
    }

    @Override
    public void close() {
        MoreExecutors.shutdownAndAwaitTermination(writer, CLOSE_WAIT);
    }
}
