package io.shardline.server.derived;

import static java.util.concurrent.TimeUnit.SECONDS;

import io.shardline.catalog.Jdbc;
import io.shardline.catalog.derived.Status;
import io.shardline.catalog.derived.StatusBook;
import io.shardline.config.Daemons;
import io.shardline.config.ServerRule;
import io.shardline.routing.derived.Reading;
import io.shardline.routing.schema.DerivedTable;
import io.shardline.routing.schema.LogicalDatabase;
import io.shardline.routing.schema.Topology;
import io.shardline.server.control.ControlPools;
import io.shardline.server.metrics.ProxyMetrics;
import io.shardline.server.session.Generation;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ScheduledExecutorService;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Reads what the maintainer says of each derived table, once a second. */
public final class DerivedWatch implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(DerivedWatch.class);

    /** While samples come, ages are as of the last one. Once they stop, ages grow. */
    private static final Duration SAMPLE_LIFE = Duration.ofSeconds(3);

    private record Sample(Map<String, Status> statuses, Instant taken) {}

    private record Known(Reading reading, Instant since) {}

    private final Supplier<Generation> generation;
    private final ControlPools pools;
    private final ProxyMetrics metrics;
    private final ScheduledExecutorService thread = Daemons.scheduler("shardline-derived-status");
    private final Map<String, Sample> samples = new ConcurrentHashMap<>();

    private @Nullable Generation readUnder;
    private Map<String, Known> known = Map.of();

    @SuppressWarnings("FutureReturnValueIgnored") // Runs until close().
    public DerivedWatch(Supplier<Generation> generation, ControlPools pools, ProxyMetrics metrics) {
        this.generation = generation;
        this.pools = pools;
        this.metrics = metrics;
        metrics.register(new DerivedCollector(this::standings));
        thread.scheduleWithFixedDelay(this::sample, 0, 1, SECONDS);
    }

    /** Completes after a new sample, or after a second. */
    public CompletableFuture<Void> refresh() {
        return CompletableFuture.runAsync(this::sample, thread).completeOnTimeout(null, 1, SECONDS);
    }

    private void sample() {
        Topology topology = generation.get().topology();
        for (LogicalDatabase database : topology.databases()) {
            ServerRule server = topology.rules().server(StatusBook.serverOf(database.rule()));
            if (database.derivedTables().isEmpty() || !metrics.serversUp().contains(server.name())) {
                continue;
            }
            try (Connection primary = pools.source(server, server.primary()).getConnection()) {
                samples.put(
                        database.name(),
                        new Sample(StatusBook.read(new Jdbc(primary), database.name()), Instant.now()));
            } catch (SQLException | RuntimeException e) {
                LOG.debug("Cannot read the status of the derived tables of {}", database.name(), e);
            }
        }
    }

    /** Parses the definitions after each change of the rules or tables, so not for an event loop. */
    public synchronized List<Standing> standings() {
        Generation now = generation.get();
        if (readUnder == null || !readUnder.isSameAs(now)) {
            Map<String, Known> next = new HashMap<>();
            for (DerivedTable table : now.topology().derivedTables()) {
                Known before = known.get(table.toString());
                next.put(
                        table.toString(),
                        new Known(
                                Reading.of(now.topology(), table, now.profile().dialect()),
                                before == null ? Instant.now() : before.since()));
            }
            known = next;
            readUnder = now;
        }
        return now.topology().derivedTables().stream()
                .map(table -> standing(table, Objects.requireNonNull(known.get(table.toString()))))
                .toList();
    }

    private Standing standing(DerivedTable table, Known known) {
        Instant now = Instant.now();
        Sample sample = samples.getOrDefault(table.database(), new Sample(Map.of(), now));
        Status status = sample.statuses().getOrDefault(table.name(), Status.NONE);
        Instant freshAsOf = table.serving() == null ? null : status.freshAsOf();
        Duration age = Duration.between(
                Objects.requireNonNullElse(freshAsOf, known.since()),
                sample.taken().plus(SAMPLE_LIFE).isAfter(now) ? sample.taken() : now);
        return new Standing(table, known.reading(), status, age.isNegative() ? Duration.ZERO : age);
    }

    @Override
    public void close() {
        thread.shutdownNow();
    }
}
