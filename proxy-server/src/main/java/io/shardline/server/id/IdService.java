package io.shardline.server.id;

import static java.util.concurrent.TimeUnit.SECONDS;

import io.shardline.catalog.IdSchema;
import io.shardline.config.Daemons;
import io.shardline.config.IdKind;
import io.shardline.config.RedisRule;
import io.shardline.protocol.ErrorCode;
import io.shardline.routing.plan.Route;
import io.shardline.routing.schema.LogicalDatabase;
import io.shardline.routing.schema.LogicalTable;
import io.shardline.routing.schema.Topology;
import io.shardline.server.control.ControlPlane;
import io.shardline.server.control.ControlPools;
import io.shardline.server.id.SegmentSequence.Definition;
import java.sql.SQLException;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Ids for the AUTO_INCREMENT columns that the proxy fills. What the proxies share about a database's ids is
 * kept on the server of its default shard.
 */
public final class IdService implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(IdService.class);
    private static final CompletableFuture<Void> DONE = CompletableFuture.completedFuture(null);

    /** When a database's ids move to another node, other proxies may use the old one until they hear of it. */
    private static final long MOVE_WAIT_SECONDS = 2;

    private record TableName(String database, String table) {
        static TableName of(LogicalTable table) {
            return new TableName(table.database(), table.name());
        }
    }

    /** A database's home. It is settled once no proxy should still be using another. */
    private record Residence(IdHome home, Snowflake snowflake, CompletableFuture<Void> settled) {}

    private record State(
            Map<String, Residence> byDatabase,
            Map<TableName, SegmentSequence> sequences,
            Map<IdHome, Snowflake> snowflakes,
            Map<TableName, SnowflakeLead> leads,
            @Nullable RedisScripts redis) {
        static final State EMPTY = new State(Map.of(), Map.of(), Map.of(), Map.of(), null);
    }

    @FunctionalInterface
    private interface Release {
        void run() throws SQLException;
    }

    private final Primaries primaries;
    private final InstantSource clock;

    /** Bounded by the rules: each sequence and each worker lease has one task that waits for a server. */
    private final ExecutorService executor =
            Executors.newCachedThreadPool(work -> Daemons.thread("shardline-ids", work));

    private volatile State state = State.EMPTY;

    public IdService(ControlPools pools) {
        this(pools, InstantSource.system());
    }

    /** The clock gives the timestamps of snowflake ids. */
    public IdService(ControlPools pools, InstantSource clock) {
        this.primaries = new Primaries(pools);
        this.clock = clock;
    }

    /** Lets a statement that needs ids wait out a promotion, and fail at once on a server that is known to be dead. */
    public void follow(ControlPlane control) {
        primaries.follow(control);
    }

    /**
     * Call before statements run under the topology. Does not wait for any server.
     *
     * @param handedOver whether a cutover has closed the old homes, so that nobody need wait for them to fall quiet
     */
    public synchronized void reconfigure(Topology topology, boolean handedOver) {
        if (executor.isShutdown()) {
            return;
        }
        State old = state;
        State next = new State(
                new HashMap<>(),
                new HashMap<>(),
                new HashMap<>(),
                new HashMap<>(),
                redis(old.redis(), topology.rules().redis()));
        for (LogicalDatabase database : topology.databases()) {
            IdHome home = IdHome.of(database, topology);
            Snowflake snowflake = next.snowflakes().computeIfAbsent(home, key -> snowflake(old, key));
            CompletableFuture<Void> settled =
                    handedOver ? DONE : settled(old.byDatabase().get(database.name()), home);
            next.byDatabase().put(database.name(), new Residence(home, snowflake, settled));
            for (LogicalTable table : database.tables()) {
                TableName name = TableName.of(table);
                lead(old.leads().get(name), table, home)
                        .ifPresent(lead -> next.leads().put(name, lead));
                definition(table, home, next.redis())
                        .ifPresent(definition -> next.sequences()
                                .put(name, sequence(old.sequences().get(name), definition, handedOver)));
            }
        }
        primaries.reconfigure(topology);
        state = next;
        CompletableFuture<Void> unused = releaseUnused(old, next);
    }

    private static @Nullable RedisScripts redis(@Nullable RedisScripts old, @Nullable RedisRule rule) {
        if (rule == null) {
            return null;
        }
        return old != null && old.rule().equals(rule) ? old : new RedisScripts(rule);
    }

    private static CompletableFuture<Void> settled(@Nullable Residence old, IdHome home) {
        if (old == null) {
            return DONE;
        }
        return old.home().equals(home)
                ? old.settled()
                : new CompletableFuture<Void>().completeOnTimeout(null, MOVE_WAIT_SECONDS, SECONDS);
    }

    private Snowflake snowflake(State old, IdHome home) {
        Snowflake kept = old.snowflakes().get(home);
        return kept != null ? kept : new Snowflake(new WorkerTable(primaries, home), clock, executor);
    }

    private static Optional<Definition> definition(LogicalTable table, IdHome home, @Nullable RedisScripts redis) {
        IdKind kind = table.rule().ids();
        if (!IdSchema.usesSequence(table)) {
            return Optional.empty();
        }
        return IdColumn.of(table)
                .map(column -> new Definition(
                        table.database(),
                        table.name(),
                        home,
                        kind == IdKind.REDIS ? redis : null,
                        column,
                        table.physicalTables()));
    }

    private Optional<SnowflakeLead> lead(@Nullable SnowflakeLead old, LogicalTable table, IdHome home) {
        return IdColumn.of(table)
                .filter(column -> table.rule().ids() == IdKind.SNOWFLAKE && column.limit() == IdColumn.BIGINT_LIMIT)
                .map(column -> new SnowflakeLead.Definition(
                        table.database(), table.name(), home, column, table.physicalTables()))
                .map(definition -> old != null && old.definition().equals(definition)
                        ? old
                        : new SnowflakeLead(definition, primaries, clock, executor));
    }

    private SegmentSequence sequence(@Nullable SegmentSequence old, Definition definition, boolean handedOver) {
        if (old != null && old.definition().equals(definition)) {
            return old;
        }
        SegmentSequence sequence = new SegmentSequence(definition, primaries, executor);
        if (old != null && handedOver) {
            sequence.succeed(old);
        }
        return sequence;
    }

    /** The first of {@code count} consecutive ids. Usually complete already; fails with a {@code SqlException}. */
    public CompletableFuture<Long> take(LogicalTable table, int count) {
        return atHome(table, current -> {
            Residence residence = current.byDatabase().get(table.database());
            if (table.rule().ids() == IdKind.SNOWFLAKE && residence != null) {
                SnowflakeLead lead = current.leads().get(TableName.of(table));
                return lead == null
                        ? refused(table, "snowflake ids need a BIGINT column")
                        : residence.snowflake().take(table.name(), count).thenCompose(lead::shift);
            }
            SegmentSequence sequence = current.sequences().get(TableName.of(table));
            return sequence != null
                    ? sequence.take(count)
                    : refused(table, "the table or its rule changed during the statement");
        });
    }

    private static CompletableFuture<Long> refused(LogicalTable table, String reason) {
        return CompletableFuture.failedFuture(ErrorCode.IDS_UNAVAILABLE.exception(table.name(), reason));
    }

    /**
     * Call before a write that stores ids of its own; once it completes, no proxy generates an id up to the highest of
     * them. Usually complete already; fails with a {@code SqlException}.
     */
    public CompletableFuture<Void> observe(LogicalTable table, long highestExplicitId) {
        return atHome(table, current -> {
            SegmentSequence sequence = current.sequences().get(TableName.of(table));
            SnowflakeLead lead = current.leads().get(TableName.of(table));
            if (lead != null) {
                return lead.observe(highestExplicitId);
            }
            return sequence == null ? DONE : sequence.observe(highestExplicitId);
        });
    }

    /** Makes a request once the table's home has settled, and again if it fails while the home or its rules change. */
    private <T> CompletableFuture<T> atHome(LogicalTable table, Function<State, CompletableFuture<T>> request) {
        State current = state;
        Residence residence = current.byDatabase().get(table.database());
        if (residence != null && !residence.settled().isDone()) {
            return residence.settled().thenCompose(settled -> atHome(table, request));
        }
        CompletableFuture<T> answer = request.apply(current);
        if (residence == null || answer.isDone()) {
            return answer;
        }
        return answer.exceptionallyCompose(failure -> primaries
                .recheck(residence.home().server())
                .thenCompose(checked -> state.equals(current) ? answer : atHome(table, request)));
    }

    /** Call once the topology shows the change: ids then restart in an emptied table, and obey AUTO_INCREMENT=n. */
    public CompletableFuture<Void> afterDdl(Route.Ddl ddl) {
        List<CompletableFuture<Void>> updates = new ArrayList<>();
        for (String table : ddl.tables()) {
            SegmentSequence sequence = state.sequences().get(new TableName(ddl.database(), table));
            if (sequence != null && !ddl.statements().isEmpty()) {
                updates.add(sequence.afterDdl().exceptionally(e -> {
                    LOG.warn("The ids of {}.{} continue as before its DDL: {}", ddl.database(), table, e.getMessage());
                    return null;
                }));
            }
        }
        return CompletableFuture.allOf(updates.toArray(CompletableFuture[]::new));
    }

    private CompletableFuture<Void> releaseUnused(State old, State next) {
        List<CompletableFuture<Void>> releases = new ArrayList<>();
        old.sequences().forEach((name, sequence) -> {
            if (!sequence.equals(next.sequences().get(name))) {
                releases.add(inBackground(sequence::release));
            }
        });
        old.snowflakes().forEach((home, snowflake) -> {
            if (!next.snowflakes().containsKey(home)) {
                releases.add(inBackground(snowflake::release));
            }
        });
        CompletableFuture<Void> released = CompletableFuture.allOf(releases.toArray(CompletableFuture[]::new));
        RedisScripts redis = old.redis();
        return redis == null || Objects.equals(redis, next.redis()) ? released : released.thenRun(redis::close);
    }

    private CompletableFuture<Void> inBackground(Release release) {
        return CompletableFuture.runAsync(
                () -> {
                    try {
                        release.run();
                    } catch (SQLException | RuntimeException e) {
                        LOG.debug("Cannot give back unused ids, which leaves a gap", e);
                    }
                },
                executor);
    }

    /** Gives back unused ids and worker leases. Call once no statement runs. */
    @Override
    public synchronized void close() {
        if (!executor.isShutdown()) {
            releaseUnused(state, State.EMPTY)
                    .completeOnTimeout(null, 2, SECONDS)
                    .join();
            executor.shutdownNow();
        }
    }
}
