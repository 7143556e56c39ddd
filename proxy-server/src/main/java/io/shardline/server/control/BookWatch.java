package io.shardline.server.control;

import static java.util.concurrent.TimeUnit.SECONDS;

import io.shardline.catalog.Jdbc;
import io.shardline.catalog.derived.StatusBook;
import io.shardline.config.Daemons;
import io.shardline.config.DatabaseRule;
import io.shardline.config.Rules;
import io.shardline.config.ServerRule;
import io.shardline.server.metrics.ProxyMetrics;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Instant;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ScheduledExecutorService;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Reads one of the books that each database's maintainer keeps, once a second, on a thread of its own. Thread-safe. */
public final class BookWatch<K, V> implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(BookWatch.class);

    public interface Reader<K, V> {
        Map<K, V> read(Jdbc primary, String database) throws SQLException;
    }

    /** A table in {@code _shardline}, which is read for the databases in which it is {@code kept}. */
    public record Book<K, V>(String name, Predicate<DatabaseRule> kept, Reader<K, V> reader) {}

    public record Sample<K, V>(Map<K, V> entries, Instant taken) {}

    private final Book<K, V> book;
    private final Supplier<Rules> rules;
    private final ControlPools pools;
    private final ProxyMetrics metrics;
    private final ScheduledExecutorService thread;
    private final Map<String, Sample<K, V>> samples = new ConcurrentHashMap<>();

    @SuppressWarnings("FutureReturnValueIgnored") // Runs until close().
    public BookWatch(Book<K, V> book, Supplier<Rules> rules, ControlPools pools, ProxyMetrics metrics) {
        this.book = book;
        this.rules = rules;
        this.pools = pools;
        this.metrics = metrics;
        this.thread = Daemons.scheduler("shardline-" + book.name() + "-status");
        thread.scheduleWithFixedDelay(this::sample, 0, 1, SECONDS);
    }

    /** Completes after a new sample, or after a second. */
    public CompletableFuture<Void> refresh() {
        return CompletableFuture.runAsync(this::sample, thread).completeOnTimeout(null, 1, SECONDS);
    }

    /** Empty until the book has been read. */
    public Sample<K, V> latest(String database) {
        return samples.getOrDefault(database, new Sample<>(Map.of(), Instant.now()));
    }

    private void sample() {
        Rules now = rules.get();
        for (DatabaseRule database : now.databases().values()) {
            ServerRule server = now.server(StatusBook.serverOf(database));
            if (!book.kept().test(database) || !metrics.serversUp().contains(server.name())) {
                continue;
            }
            try (Connection primary = pools.source(server, server.primary()).getConnection()) {
                samples.put(
                        database.name(),
                        new Sample<>(book.reader().read(new Jdbc(primary), database.name()), Instant.now()));
            } catch (SQLException | RuntimeException e) {
                LOG.debug("Cannot read the {} status of {}", book.name(), database.name(), e);
            }
        }
    }

    @Override
    public void close() {
        thread.shutdownNow();
    }
}
