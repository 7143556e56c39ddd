package io.shardline.server.gather;

import com.google.common.collect.Iterators;
import com.google.common.collect.MapMaker;
import com.google.common.primitives.Bytes;
import io.shardline.protocol.ErrorCode;
import io.shardline.protocol.OkPacket;
import io.shardline.protocol.SqlException;
import io.shardline.routing.plan.Evaluation;
import io.shardline.server.backend.BackendConnection;
import io.shardline.server.backend.Failures;
import io.shardline.server.backend.Settings;
import io.shardline.server.control.ServerProfile;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** The temporary tables of one evaluation. */
@SuppressWarnings("FutureReturnValueIgnored") // Each statement reports its failure to the owner.
public final class Stage {
    /** The statement that the tables are for. */
    public interface Owner {
        boolean hasFailed();

        void fail(SqlException error);
    }

    /** Rows of this size are in memory, and too few to be worth another thread. */
    private static final int FEW_BYTES = 64 << 10;

    /** Room for a packet's header and command. */
    private static final int PACKET_OVERHEAD = 64;

    private static final String TIME_ZONE = "time_zone";
    private static final CompletableFuture<Void> DONE = CompletableFuture.completedFuture(null);

    /**
     * Under binlog_format=MIXED, its default, MariaDB logs temporary tables. A statement with UUID() switches a session to
     * row format, which logs none, for as long as it has any; so each connection keeps this one.
     */
    private static final String ANCHOR = "CREATE TEMPORARY TABLE IF NOT EXISTS " + Evaluation.SCHEMA
            + ".staged_anchor ENGINE = MEMORY SELECT UUID() AS id LIMIT 0";

    private static final int MAX_KEPT_TABLES = 32;

    /** The names of the empty tables that each connection has kept, the least recently used first. */
    private static final Map<BackendConnection, Set<String>> KEPT =
            new MapMaker().weakKeys().makeMap();

    private static final Map<String, String> FOR_LOADING = Map.of(
            Settings.CLIENT_CHARSET,
            Settings.literal("utf8mb4"),
            Settings.COLLATION,
            Settings.literal("utf8mb4_bin"),
            Settings.SQL_MODE,
            Settings.literal(Evaluation.LOAD_MODE),
            TIME_ZONE,
            Settings.literal("+00:00"),
            "max_heap_table_size",
            Long.toString(4 * Evaluation.MAX_MEMORY_BYTES));

    /** By default a server groups on disk beyond 16 MB, which takes several times as long. */
    private static final Map<String, String> FOR_MANY_ROWS = Map.of(
            "tmp_table_size", Long.toString(Evaluation.MAX_MEMORY_BYTES),
            "max_heap_table_size", Long.toString(Evaluation.MAX_MEMORY_BYTES));

    private final List<Evaluation.Table> tables;
    /** A stored function must not write here, where no commit or replica's position would know of it. */
    private final boolean readOnly;

    private final boolean few;
    private final boolean readsVariables;
    private final ServerProfile profile;
    private final BackendConnection connection;
    private final Owner owner;

    public Stage(Evaluation evaluation, ServerProfile profile, BackendConnection connection, Owner owner) {
        this.tables = evaluation.tables();
        this.readOnly = evaluation.needsSchema();
        this.profile = profile;
        this.few = tables.stream().mapToLong(Evaluation.Table::bytes).sum() <= FEW_BYTES;
        this.readsVariables = Bytes.indexOf(evaluation.sql(), new byte[] {'@', '@'}) >= 0;
        this.connection = connection;
        this.owner = owner;
    }

    /** The settings that the connection must have at first. */
    public static Settings forLoading(Settings session, ServerProfile profile) {
        Settings loading = session.with(FOR_LOADING);
        // MariaDB declares JSON by a constraint, which the rows need not pass again, and frets about their width.
        return profile.version().mariaDb()
                ? loading.with(Map.of("check_constraint_checks", "0", "innodb_strict_mode", "0"))
                : loading;
    }

    /**
     * Completes when a query can be queued: the last rows may be on their way, and if they fail, the owner hears of it
     * before any reply to that query.
     */
    public CompletableFuture<Void> fill(Settings session, Executor workers, Executor loop) {
        if (profile.version().mariaDb() && !KEPT.containsKey(connection)) {
            watch(connection.queue(ANCHOR));
        }
        Set<String> kept = kept();
        for (Evaluation.Table table : tables) {
            if (!kept.remove(table.name())) {
                watch(connection.query(table.create(), null));
            }
        }
        int maxBytes = (int) profile.maxAllowedPacket() - PACKET_OVERHEAD;
        String zone =
                session.text(TIME_ZONE).isEmpty() ? "@@global.time_zone" : Settings.literal(session.text(TIME_ZONE));
        Iterator<Evaluation.Load> loads =
                Iterators.concat(Iterators.transform(tables.iterator(), table -> table.loads(maxBytes, zone)));
        CompletableFuture<Void> sent = new CompletableFuture<>();
        if (few) {
            loads.forEachRemaining(this::send);
            sent.complete(null);
        } else {
            stream(loads, DONE, sent, workers, loop);
        }
        return sent.thenRun(() -> {
            CompletableFuture<OkPacket> adopted =
                    connection.adopt(few || readsVariables ? session : session.with(FOR_MANY_ROWS));
            if (adopted != null) {
                watch(adopted);
            }
            if (readOnly) {
                watch(connection.queue("START TRANSACTION READ ONLY"));
            }
        });
    }

    private Set<String> kept() {
        return KEPT.computeIfAbsent(connection, first -> new LinkedHashSet<>());
    }

    /** While the server runs one statement, the next is on its way and a third is being written. */
    private void stream(
            Iterator<Evaluation.Load> loads,
            CompletableFuture<?> running,
            CompletableFuture<Void> sent,
            Executor workers,
            Executor loop) {
        CompletableFuture.<Evaluation.@Nullable Load>supplyAsync(() -> Iterators.getNext(loads, null), workers)
                .whenCompleteAsync(
                        (load, failure) -> {
                            if (failure != null) {
                                sent.completeExceptionally(failure);
                            } else if (load == null || owner.hasFailed()) {
                                sent.complete(null);
                            } else {
                                CompletableFuture<?> next = send(load);
                                connection.flush();
                                running.thenRun(() -> stream(loads, next, sent, workers, loop));
                            }
                        },
                        loop);
    }

    /** A server stores what does not fit as something else, with a warning. */
    private CompletableFuture<?> send(Evaluation.Load load) {
        return watch(connection.query(load.sql(), null).thenAccept(ok -> {
            if (ok.warnings() != load.warnings()) {
                throw ErrorCode.UNSUPPORTED_ACROSS_SHARDS.exception(load.objection());
            }
        }));
    }

    /** The future never fails. */
    private CompletableFuture<?> watch(CompletableFuture<?> statement) {
        return statement.exceptionally(failure -> {
            owner.fail(Failures.toError(failure));
            return null;
        });
    }

    /** Sees to it that the connection goes back to its pool without the rows, or not at all. */
    public void clear() {
        List<CompletableFuture<?>> commands = new ArrayList<>();
        if (readOnly) {
            commands.add(connection.queue("ROLLBACK"));
        }
        Set<String> kept = kept();
        List<String> dropped = new ArrayList<>();
        for (Evaluation.Table table : tables) {
            // After a failure, it may not have been made.
            if (table.isReusable() && !owner.hasFailed()) {
                // DELETE could leave a list of free places, from which the next rows would be read in another order.
                commands.add(connection.queue("TRUNCATE " + qualified(table.name())));
                kept.add(table.name());
            } else {
                kept.remove(table.name());
                dropped.add(table.name());
            }
        }
        for (Iterator<String> oldest = kept.iterator(); kept.size() > MAX_KEPT_TABLES; oldest.remove()) {
            dropped.add(oldest.next());
        }
        if (!dropped.isEmpty()) {
            commands.add(connection.queue(dropped.stream()
                    .map(Stage::qualified)
                    .collect(Collectors.joining(", ", "DROP TEMPORARY TABLE IF EXISTS ", ""))));
        }
        connection.flush();
        connection.tidyUp(CompletableFuture.allOf(commands.toArray(CompletableFuture<?>[]::new))
                .exceptionally(failure -> {
                    connection.close();
                    return null;
                }));
    }

    private static String qualified(String table) {
        return Evaluation.SCHEMA + "." + table;
    }
}
