package io.shardline.server.id;

import static java.util.concurrent.TimeUnit.SECONDS;

import io.shardline.config.Daemons;
import io.shardline.config.IdKind;
import io.shardline.config.ServerRule;
import io.shardline.protocol.ErrorCode;
import io.shardline.routing.plan.Route;
import io.shardline.routing.schema.LogicalDatabase;
import io.shardline.routing.schema.LogicalTable;
import io.shardline.routing.schema.Topology;
import io.shardline.server.control.ControlPools;
import io.shardline.server.id.SegmentSequence.Definition;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Ids for the AUTO_INCREMENT columns of sharded and broadcast tables. What the proxies share about a database's ids is
 * kept on the server of its default shard.
 */
public final class IdService implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(IdService.class);
    private static final CompletableFuture<Void> DONE = CompletableFuture.completedFuture(null);

    /** When a database's ids move to another server, other proxies may use the old one until they hear of the edit. */
    private static final long MOVE_WAIT_SECONDS = 2;

    private record TableName(String database, String table) {}

    /** Where a database's ids are kept. It is settled once no proxy should still be using another server. */
    private record Home(String server, CompletableFuture<Void> settled) {}

    private record State(
            Map<String, ServerRule> servers,
            Map<String, Home> homes,
            Map<TableName, SegmentSequence> sequences,
            Map<String, Snowflake> snowflakesByServer) {
        static final State EMPTY = new State(Map.of(), Map.of(), Map.of(), Map.of());
    }

    @FunctionalInterface
    private interface Release {
        void run() throws SQLException;
    }

    private final ControlPools pools;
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
        this.pools = pools;
        this.clock = clock;
    }

    /** Call before statements run under the topology. Does not wait for any server. */
    public synchronized void reconfigure(Topology topology) {
        if (executor.isShutdown()) {
            return;
        }
        State old = state;
        State next = new State(topology.rules().servers(), new HashMap<>(), new HashMap<>(), new HashMap<>());
        for (LogicalDatabase database : topology.databases()) {
            String server = database.defaultShard().server();
            next.homes().put(database.name(), home(old.homes().get(database.name()), server));
            next.snowflakesByServer().computeIfAbsent(server, key -> snowflake(old, key));
            for (LogicalTable table : database.tables()) {
                definition(table, server).ifPresent(definition -> {
                    TableName name = new TableName(table.database(), table.name());
                    next.sequences().put(name, sequence(old.sequences().get(name), definition));
                });
            }
        }
        state = next;
        CompletableFuture<Void> unused = releaseUnused(old, next);
    }

    private static Home home(@Nullable Home old, String server) {
        if (old == null) {
            return new Home(server, DONE);
        }
        return old.server().equals(server)
                ? old
                : new Home(server, new CompletableFuture<Void>().completeOnTimeout(null, MOVE_WAIT_SECONDS, SECONDS));
    }

    private Snowflake snowflake(State old, String server) {
        Snowflake kept = old.snowflakesByServer().get(server);
        return kept != null ? kept : new Snowflake(new WorkerTable(this::connect, server), clock, executor);
    }

    private static Optional<Definition> definition(LogicalTable table, String server) {
        if (table.isUnsharded() || table.rule().ids() != IdKind.SEGMENT) {
            return Optional.empty();
        }
        return IdColumn.of(table)
                .map(column -> new Definition(table.database(), table.name(), server, column, table.physicalTables()));
    }

    private SegmentSequence sequence(@Nullable SegmentSequence old, Definition definition) {
        return old != null && old.definition().equals(definition)
                ? old
                : new SegmentSequence(definition, this::connect, executor);
    }

    private Connection connect(String server) throws SQLException {
        ServerRule rule = state.servers().get(server);
        if (rule == null) {
            throw new SQLException("server " + server + " is no longer in the rules");
        }
        return pools.source(rule, rule.primary()).getConnection();
    }

    /** The first of {@code count} consecutive ids. Usually complete already; fails with a {@code SqlException}. */
    public CompletableFuture<Long> take(LogicalTable table, int count) {
        State current = state;
        Home home = current.homes().get(table.database());
        if (home != null && !home.settled().isDone()) {
            return home.settled().thenCompose(ignored -> take(table, count));
        }
        if (table.rule().ids() == IdKind.SNOWFLAKE && home != null) {
            return takeSnowflake(current.snowflakesByServer().get(home.server()), table, count);
        }
        SegmentSequence sequence = current.sequences().get(new TableName(table.database(), table.name()));
        return sequence != null ? sequence.take(count) : changedMeanwhile(table);
    }

    private static CompletableFuture<Long> takeSnowflake(@Nullable Snowflake snowflake, LogicalTable table, int count) {
        Optional<IdColumn> column = IdColumn.of(table);
        if (snowflake == null || column.isEmpty()) {
            return changedMeanwhile(table);
        }
        if (column.get().limit() != IdColumn.BIGINT_LIMIT) {
            return refused(
                    table,
                    "snowflake ids need a BIGINT column, and " + column.get().name() + " is "
                            + column.get().type());
        }
        return snowflake.take(table.name(), count);
    }

    private static CompletableFuture<Long> changedMeanwhile(LogicalTable table) {
        return refused(table, "the table or its rule changed during the statement");
    }

    private static CompletableFuture<Long> refused(LogicalTable table, String reason) {
        return CompletableFuture.failedFuture(ErrorCode.IDS_UNAVAILABLE.exception(table.name(), reason));
    }

    /**
     * Call before a write that stores ids of its own; once it completes, no proxy generates an id up to the highest of
     * them. Usually complete already; fails with a {@code SqlException}. Snowflake ids follow the clock instead.
     */
    public CompletableFuture<Void> observe(LogicalTable table, long highestExplicitId) {
        SegmentSequence sequence = state.sequences().get(new TableName(table.database(), table.name()));
        return sequence == null ? DONE : sequence.observe(highestExplicitId);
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
        old.snowflakesByServer().forEach((server, snowflake) -> {
            if (!next.snowflakesByServer().containsKey(server)) {
                releases.add(inBackground(snowflake::release));
            }
        });
        return CompletableFuture.allOf(releases.toArray(CompletableFuture[]::new));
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
