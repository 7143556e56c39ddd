package io.shardline.server.control;

import com.google.common.collect.Maps;
import com.google.common.collect.Sets;
import io.shardline.catalog.Audience;
import io.shardline.catalog.CatalogKeeper;
import io.shardline.catalog.Depth;
import io.shardline.catalog.Jdbc;
import io.shardline.catalog.PeriodKeeper;
import io.shardline.catalog.UnreachableException;
import io.shardline.protocol.ErrorCode;
import io.shardline.routing.placement.MissingPeriods;
import io.shardline.routing.schema.LogicalDatabase;
import io.shardline.routing.schema.LogicalTable;
import io.shardline.routing.schema.Slices;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The control thread's work on tables that are split by date. Its public methods are thread-safe. */
public final class PeriodService {
    private static final Logger LOG = LoggerFactory.getLogger(PeriodService.class);
    private static final Duration RETRY = Duration.ofSeconds(5);
    private static final Duration BLOCKED_RETRY = Duration.ofSeconds(1);

    /** The keeper has announced which tables it touched. */
    private static final Depth ANNOUNCED = new Depth.Tables(Set.of());

    private record Failure(String reason, long retryNanos) {}

    private final CatalogKeeper keeper;
    private final PeriodKeeper periods;
    private final RulesInForce inForce;
    private final MoveFollower moves;
    private final PeriodNews news;
    private final Function<Runnable, CompletableFuture<Void>> controlThread;
    private final Audience audience = new Audience(PeriodNews.TRUST);
    private final Map<String, Failure> failures = new HashMap<>();

    PeriodService(
            CatalogKeeper keeper,
            RulesInForce inForce,
            MoveFollower moves,
            Function<Runnable, CompletableFuture<Void>> controlThread) {
        this.keeper = keeper;
        this.periods = keeper.periodKeeper(inForce::rules);
        this.inForce = inForce;
        this.moves = moves;
        this.news = inForce.periodNews();
        this.controlThread = controlThread;
    }

    public PeriodNews news() {
        return news;
    }

    /** Takes one round towards a snapshot that has these periods. Fails if a period cannot be had. */
    public CompletableFuture<PeriodKeeper.Progress> provide(MissingPeriods missing) {
        CompletableFuture<PeriodKeeper.Progress> progress = new CompletableFuture<>();
        return controlThread.apply(() -> progress.complete(provideNow(missing))).thenCompose(done -> progress);
    }

    private PeriodKeeper.Progress provideNow(MissingPeriods missing) {
        moves.follow(true);
        LogicalDatabase database = inForce.snapshot().topology().database(missing.database());
        LogicalTable table = database == null ? null : database.tableToDrop(missing.table());
        Slices slices = table == null ? null : table.slices();
        if (table == null || slices == null || slices.live().containsAll(missing.periods())) {
            return PeriodKeeper.Progress.DONE;
        }
        try {
            // The rule may have changed since the statement was routed.
            return periods.provide(
                    table,
                    missing.periods().stream()
                            .map(slices.rule()::periodOf)
                            .distinct()
                            .toList());
        } finally {
            catchUp(ANNOUNCED);
        }
    }

    /** For a session that has locked split tables: completes once the listener has the periods that they will keep. */
    public CompletableFuture<Void> settle() {
        return controlThread.apply(() -> {
            periods.awaitRounds();
            catchUp(Depth.Whole.CHANGES);
        });
    }

    /** Completes once the listener has every period that these tables had at the call. */
    public CompletableFuture<Void> confirm(List<LogicalTable> tables) {
        long called = System.nanoTime();
        return controlThread.apply(() -> {
            if (news.isCurrent(called)) {
                return;
            }
            moves.follow(true);
            if (!canConfirm(tables)) {
                // A proxy that was frozen for long has lost its connections.
                keeper.links().reconnect(inForce.rules());
                if (!canConfirm(tables)) {
                    throw ErrorCode.SERVER_UNAVAILABLE.exception(
                            "the record of the periods of " + tables, "no primary that has it answers");
                }
            }
        });
    }

    private boolean canConfirm(List<LogicalTable> tables) {
        Set<String> asked = catchUp(Depth.Whole.CHANGES);
        return tables.stream().noneMatch(table -> Collections.disjoint(asked, PeriodNews.serversOf(table)));
    }

    /** Gives the servers that have answered. */
    private Set<String> catchUp(Depth depth) {
        long began = System.nanoTime();
        keeper.poll(inForce.rules());
        Set<String> polled = answering();
        inForce.reload(depth);
        if (inForce.isBehind()) {
            return Set.of();
        }
        keeper.acknowledge();
        return afterPoll(polled, began);
    }

    Set<String> answering() {
        return keeper.links().connected(inForce.rules()).keySet();
    }

    /** Follows a poll of these servers, once what it found has been read and acknowledged. */
    private Set<String> afterPoll(Set<String> polled, long beganNanos) {
        if (news.tables().isEmpty()) {
            return Set.of();
        }
        Map<String, Jdbc> connected = keeper.links().connected(inForce.rules());
        Set<String> asked = Sets.intersection(polled, connected.keySet());
        news.asked(asked, beganNanos);
        Set<String> holders = news.tables().stream()
                .flatMap(table -> PeriodNews.serversOf(table).stream())
                .collect(Collectors.toSet());
        try {
            if (audience.isInformed(
                            Maps.filterKeys(connected, holders::contains).values())
                    && asked.containsAll(holders)) {
                news.allHaveHeard();
            }
        } catch (SQLException e) {
            LOG.debug("Cannot tell what the other proxies have read", e);
        }
        return asked;
    }

    /** Follows the control thread's own poll. A cutover that is near must not wait for periods. */
    void tick(Set<String> polled, long beganNanos) {
        afterPoll(polled, beganNanos);
        if (!moves.isNear()) {
            tend();
        }
    }

    /** Creates, retires and drops the periods whose time has come. */
    private void tend() {
        for (LogicalTable table : news.tables()) {
            Failure last = failures.get(table.toString());
            if (table.schema() == null
                    || table.problem() != null
                    || (last != null && System.nanoTime() - last.retryNanos() < 0)
                    || !(PeriodKeeper.isDue(Objects.requireNonNull(table.slices()), Instant.now())
                            || hasDrifted(table))) {
                continue;
            }
            String reason = "";
            try {
                PeriodKeeper.Progress progress = periods.tend(table);
                if (progress == PeriodKeeper.Progress.BLOCKED) {
                    failures.put(table.toString(), new Failure("", System.nanoTime() + BLOCKED_RETRY.toNanos()));
                }
                if (progress != PeriodKeeper.Progress.DONE) {
                    continue;
                }
            } catch (SQLException | UnreachableException e) {
                reason = String.valueOf(e.getMessage());
                if (last == null || !last.reason().equals(reason)) {
                    LOG.warn("Cannot bring the periods of {} up to date: {}", table, reason);
                }
            } finally {
                catchUp(ANNOUNCED);
            }
            // What is still due after a whole round is so only by this proxy's clock, waits for a move, or is drift of
            // another kind.
            LogicalTable now = databaseOf(table).tableToDrop(table.name());
            if (PeriodKeeper.isDue(Objects.requireNonNull(now.slices()), Instant.now()) || hasDrifted(now)) {
                failures.put(table.toString(), new Failure(reason, System.nanoTime() + RETRY.toNanos()));
            } else {
                failures.remove(table.toString());
            }
        }
    }

    /** As after a renaming that was interrupted. */
    private boolean hasDrifted(LogicalTable table) {
        return databaseOf(table).drift().containsKey(table.name());
    }

    private LogicalDatabase databaseOf(LogicalTable table) {
        return Objects.requireNonNull(inForce.snapshot().topology().database(table.database()));
    }
}
