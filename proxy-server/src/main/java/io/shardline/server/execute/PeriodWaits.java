package io.shardline.server.execute;

import com.google.common.primitives.Longs;
import io.shardline.catalog.PeriodKeeper;
import io.shardline.protocol.ErrorCode;
import io.shardline.routing.lex.Tokens;
import io.shardline.routing.placement.MissingPeriods;
import io.shardline.routing.schema.LogicalDatabase;
import io.shardline.routing.schema.LogicalTable;
import io.shardline.routing.schema.Topology;
import io.shardline.routing.session.LockedTables;
import io.shardline.server.control.PeriodService;
import io.shardline.server.session.Generation;
import io.shardline.server.session.Session;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;

/** Has a session's statement wait for the periods of split tables: to learn which exist, or for new ones. */
final class PeriodWaits {
    private static final long SHORTEST_LOOK_MILLIS = 25;
    private static final long LONGEST_LOOK_MILLIS = 500;

    /** A schema change or LOCK TABLES may be waiting for the very transaction that waits for it. */
    private static final Duration LONGEST_IN_TRANSACTION = Duration.ofSeconds(10);

    private final Services services;
    private final Session session;
    private final Activity activity;
    private final StatementExecutor executor;
    private boolean current;

    /** Whether the statement began under LOCK TABLES, in a transaction that had done something. */
    private boolean uncommitted;

    PeriodWaits(Services services, StatementExecutor executor) {
        this.services = services;
        this.executor = executor;
        this.session = executor.session();
        this.activity = executor.activity();
    }

    /** Call before the session takes the statement's generation. */
    void startStatement() {
        current = service().news().isCurrent(activity.arrivedNanos());
        uncommitted = session.lockedTables() != null && session.transactions().isActive();
    }

    /** The split tables that a statement may use, if this proxy may not know all their periods. Nearly always none. */
    List<LogicalTable> doubted(Tokens statement) {
        if (current) {
            return List.of();
        }
        Topology topology = session.generation().topology();
        List<String> names = IntStream.range(0, statement.count())
                .filter(token -> statement.kind(token).isName())
                .mapToObj(statement::name)
                .toList();
        boolean usesView = topology.databases().stream()
                .anyMatch(database -> names.stream().anyMatch(name -> database.view(name) != null));
        return topology.splitTables().stream()
                .filter(table -> usesView || names.stream().anyMatch(table.name()::equalsIgnoreCase))
                .toList();
    }

    CompletableFuture<Void> confirm(List<LogicalTable> tables) {
        return following(service().confirm(tables));
    }

    /** For a session that has just locked split tables: has it learn the periods that they will keep. */
    CompletableFuture<Void> settle() {
        return following(service().settle());
    }

    private CompletableFuture<Void> following(CompletableFuture<Void> news) {
        return news.whenCompleteAsync((done, failure) -> {}, loop())
                .thenRun(() -> session.follow(services.newest().get()));
    }

    /** Completes once the newest generation has these periods. */
    CompletableFuture<Void> provide(MissingPeriods missing) {
        LockedTables locked = session.lockedTables();
        if (locked == null) {
            return provide(missing, System.nanoTime());
        }
        Optional<String> objection = activity.isRepeatable()
                ? locked.objectionToRelocking(uncommitted)
                : Optional.of("this statement cannot start over");
        if (objection.isPresent()) {
            throw unavailable(
                    missing,
                    "the locks of LOCK TABLES would have to be taken anew, and " + objection.get()
                            + "; write the row first, or without the locks");
        }
        return TableLocking.releasedFor(locked, executor, () -> following(provide(missing, System.nanoTime())));
    }

    private CompletableFuture<Void> provide(MissingPeriods missing, long blockedSince) {
        return service()
                .provide(missing)
                .whenCompleteAsync((progress, failure) -> {}, loop())
                .thenCompose(progress -> {
                    activity.requireNotInterrupted();
                    if (progress != PeriodKeeper.Progress.BLOCKED) {
                        return progress == PeriodKeeper.Progress.DONE
                                ? CompletableFuture.completedFuture(null)
                                : provide(missing);
                    }
                    if (session.transactions().current() != null
                            && System.nanoTime() - blockedSince > LONGEST_IN_TRANSACTION.toNanos()) {
                        throw unavailable(
                                missing, "a schema change or LOCK TABLES holds it; end the transaction, and repeat it");
                    }
                    // A dump can hold its locks for hours, and each look takes the control thread.
                    long waited = TimeUnit.NANOSECONDS.toMillis(System.nanoTime() - blockedSince);
                    long pause = Longs.constrainToRange(waited / 4, SHORTEST_LOOK_MILLIS, LONGEST_LOOK_MILLIS);
                    return CompletableFuture.runAsync(
                                    () -> {}, CompletableFuture.delayedExecutor(pause, TimeUnit.MILLISECONDS, loop()))
                            .thenCompose(paused -> provide(missing, blockedSince));
                });
    }

    /** The same for one step of a statement, whose earlier steps must still be right. */
    CompletableFuture<Void> provideForStep(MissingPeriods missing) {
        return provide(missing).thenRun(() -> {
            Generation newest = services.newest().get();
            LogicalDatabase database =
                    Objects.requireNonNull(session.generation().topology().database(missing.database()));
            if (!newest.agreesWith(
                    session.generation(),
                    database.tableToDrop(missing.table()).physicalTables().get(0))) {
                throw Execution.STALE_ROUTE;
            }
            session.follow(newest);
        });
    }

    private static RuntimeException unavailable(MissingPeriods missing, String reason) {
        return ErrorCode.PERIOD_UNAVAILABLE.exception(
                missing.table(), missing.periods().get(0), reason);
    }

    private PeriodService service() {
        return services.control().periods();
    }

    private Executor loop() {
        return session.client().loop();
    }
}
