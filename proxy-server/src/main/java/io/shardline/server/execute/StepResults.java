package io.shardline.server.execute;

import io.shardline.config.GatherRule;
import io.shardline.protocol.ErrorCode;
import io.shardline.protocol.OkPacket;
import io.shardline.protocol.SqlException;
import io.shardline.routing.plan.Changed;
import io.shardline.routing.plan.Route;
import io.shardline.routing.plan.StoredRows;
import io.shardline.server.backend.Failures;
import io.shardline.server.backend.Settings;
import io.shardline.server.session.Condition;
import io.shardline.server.session.History;
import io.shardline.server.session.Session;
import java.nio.charset.StandardCharsets;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.function.Supplier;

/** Runs a statement's steps out of the client's sight, and keeps their rows and warnings until the statement ends. */
final class StepResults implements AutoCloseable {
    /** Work on this many stored bytes is too little to be worth another thread. */
    private static final int FEW_BYTES = 64 << 10;

    private static final String SELECT_LIMIT = "sql_select_limit";

    private final Services services;
    private final Session session;
    private final Activity activity;
    private final SpillFile file;
    private final List<Condition> conditions = new ArrayList<>();
    /** The warnings of each query that is being stored, its own steps' included. */
    private final Deque<List<SqlException>> listeners = new ArrayDeque<>();

    private long warnings;
    private long storedBytes;
    private long budgetedRows;
    private long budgetedBytes;

    StepResults(Services services, Session session, Activity activity) {
        this.services = services;
        this.session = session;
        this.activity = activity;
        this.file = new SpillFile(services.files(), session.client().loop());
    }

    /** @param unbounded whether the rows are exempt from the gather budget */
    CompletableFuture<StoredRows> store(boolean unbounded, Function<RowStore, CompletableFuture<OkPacket>> query) {
        RowStore rows = new RowStore(file, bytes -> charge(bytes, unbounded), activity::fail);
        Runnable restore = session.override(forStoring(session));
        List<SqlException> given = new ArrayList<>();
        listeners.push(given);
        return unseen(true, () -> query.apply(rows))
                .whenComplete((reply, failure) -> {
                    restore.run();
                    listeners.pop();
                    services.metrics().gathered(rows.count(), rows.bytes());
                })
                .thenCompose(reply -> rows.complete(given));
    }

    /** The changes to a session's settings under which a result is whole and unconverted. */
    static Map<String, String> forStoring(Session session) {
        return session.selectLimit() < 0
                ? Map.of(Settings.RESULTS_CHARSET, Settings.NULL)
                : Map.of(Settings.RESULTS_CHARSET, Settings.NULL, SELECT_LIMIT, Long.toUnsignedString(-1));
    }

    /** A write goes batch by batch, and each has the whole budget. */
    void startBatch() {
        budgetedRows = 0;
        budgetedBytes = 0;
    }

    private void charge(int bytes, boolean unbounded) {
        storedBytes += bytes;
        if (!unbounded) {
            GatherRule budget = session.generation().rules().proxy().gather();
            budgetedBytes += bytes;
            if (++budgetedRows > budget.maxRows()) {
                throw ErrorCode.GATHER_BUDGET.exception(budget.maxRows() + " rows");
            }
            if (budgetedBytes > budget.maxBytes()) {
                throw ErrorCode.GATHER_BUDGET.exception(budget.maxBytes() + " bytes");
            }
        }
    }

    /** @param reported whether the step's warnings are the statement's */
    CompletableFuture<Changed> unseen(boolean reported, Supplier<CompletableFuture<OkPacket>> step) {
        History seen = session.history();
        History own = seen.forStep();
        session.setHistory(own);
        return Failures.attempt(step)
                .whenComplete((ok, failure) -> session.setHistory(seen))
                .thenApply(ok -> {
                    if (reported) {
                        keepWarnings(ok, own);
                    }
                    return new Changed(
                            ok.affectedRows(),
                            ok.insertId(),
                            own.generatedId(),
                            ok.warnings(),
                            new String(ok.info(), StandardCharsets.ISO_8859_1));
                });
    }

    private void keepWarnings(OkPacket ok, History from) {
        if (ok.warnings() > 0) {
            warn(from.conditions(), ok.warnings());
        }
    }

    /** Adds to the statement's warnings; {@code count} may exceed what was kept. */
    void warn(List<Condition> kept, long count) {
        warnings += count;
        for (List<SqlException> given : listeners) {
            kept.stream()
                    .filter(condition -> !condition.level().equals("Note"))
                    .limit(Condition.MAX_KEPT - given.size())
                    .forEach(condition -> given.add(new SqlException(condition.code(), "HY000", condition.message())));
        }
        kept.stream().limit(Condition.MAX_KEPT - conditions.size()).forEach(conditions::add);
    }

    /** Hands a step's outcome to its continuation, off the event loop if that may have much to read. */
    <T> CompletableFuture<Route> then(CompletableFuture<T> step, Function<T, Route> next) {
        return step.thenCompose(outcome -> storedBytes <= FEW_BYTES
                ? CompletableFuture.completedFuture(next.apply(outcome))
                : CompletableFuture.supplyAsync(() -> next.apply(outcome), services.files())
                        .whenCompleteAsync(
                                (route, failure) -> {}, session.client().loop()));
    }

    /** Returns what forgets the warnings that come after now. */
    Runnable markWarnings() {
        long count = warnings;
        int kept = conditions.size();
        return () -> {
            warnings = count;
            conditions.subList(kept, conditions.size()).clear();
        };
    }

    /** The warnings that have been kept so far. */
    List<Condition> conditions() {
        return List.copyOf(conditions);
    }

    long warnings() {
        return warnings;
    }

    /** The last step's reply, with the warnings of all. */
    OkPacket withWarnings(OkPacket last) {
        keepWarnings(last, session.history());
        session.history().warned(List.copyOf(conditions), warnings);
        return new OkPacket(
                last.affectedRows(), last.insertId(), last.status(), (int) Math.min(warnings, 0xffff), last.info());
    }

    @Override
    public void close() {
        file.close();
    }
}
