package io.shardline.server.execute;

import io.shardline.protocol.ErrorCode;
import io.shardline.protocol.OkPacket;
import io.shardline.protocol.SqlException;
import io.shardline.routing.lex.Tokens;
import io.shardline.routing.plan.Changed;
import io.shardline.routing.plan.Route;
import io.shardline.routing.plan.StoredRows;
import io.shardline.server.backend.Failures;
import io.shardline.server.session.Session;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Carries out a statement whose route has several steps, and the steps of those steps. */
@SuppressWarnings("FutureReturnValueIgnored") // Each step reports to the future of the whole.
final class StepsRun {
    private final StatementExecutor executor;
    private final Services services;
    private final Session session;
    private final StepResults results;
    private @Nullable AtomicRun atomic;
    private @Nullable Runnable restartClock;

    StepsRun(StatementExecutor executor, Services services) {
        this.executor = executor;
        this.services = services;
        this.session = executor.session();
        this.results = new StepResults(services, session, executor.activity());
    }

    /** Runs the client's own statement, and cleans up after it. */
    CompletableFuture<OkPacket> runWhole(Route route, Call call) {
        return Failures.attempt(() -> run(route, call))
                .thenApply(results::withWarnings)
                .whenComplete((ok, failure) -> {
                    results.close();
                    if (restartClock != null) {
                        restartClock.run();
                    }
                });
    }

    CompletableFuture<OkPacket> run(Route route, Call call) {
        return advance(route, call).thenCompose(last -> finish(last, call));
    }

    /** Runs steps up to the one that gives the reply. */
    private CompletableFuture<Route> advance(Route first, Call call) {
        CompletableFuture<Route> last = new CompletableFuture<>();
        advance(first, call, last);
        return last;
    }

    private void advance(Route route, Call call, CompletableFuture<Route> last) {
        try {
            CompletableFuture<Route> next = step(route, call);
            if (next == null) {
                last.complete(route);
                return;
            }
            next.whenComplete((following, failure) -> {
                if (failure == null) {
                    advance(following, call, last);
                } else {
                    last.completeExceptionally(failure);
                }
            });
        } catch (RuntimeException e) {
            last.completeExceptionally(e);
        }
    }

    /** Gives the step that follows; null if this one is the last. */
    private @Nullable CompletableFuture<Route> step(Route route, Call call) {
        if (route instanceof Route.Fetch fetch) {
            return executor.reads().fetch(fetch);
        } else if (route instanceof Route.NeedsIds insert) {
            return results.then(executor.takeIds(insert), insert.withFirstId()::apply);
        } else if (route instanceof Route.Query query) {
            return results.then(query(query.statement(), query.unbounded(), call), query.next());
        } else if (route instanceof Route.Queries queries) {
            return results.then(queries(queries.statements(), call), queries.next());
        } else if (route instanceof Route.Aside aside) {
            return results.then(results.store(false, rows -> AsideRun.run(executor, aside, rows)), aside.next());
        } else if (route instanceof Route.Stored stored) {
            return results.then(
                    store(false, rows -> run(stored.source(), call.step(call.statement(), rows))), stored.next());
        } else if (route instanceof Route.Load load) {
            stopClock();
            return Objects.requireNonNull(atomic)
                    .mark()
                    .thenCompose(marked -> new LoadRun(executor, services, results, load, call).run());
        } else if (route instanceof Route.Change change) {
            Call write = call.step(change.statement(), call.out());
            return results.then(write(change.reported(), () -> executor.route(write)), change.next());
        } else if (route instanceof Route.Applied applied) {
            return results.then(write(applied.reported(), () -> run(applied.write(), call)), applied.next());
        }
        return null;
    }

    private CompletableFuture<Changed> write(boolean reported, Supplier<CompletableFuture<OkPacket>> write) {
        stopClock();
        results.startBatch();
        return Objects.requireNonNull(atomic).mark().thenCompose(marked -> results.unseen(reported, write));
    }

    private CompletableFuture<StoredRows> query(Tokens statement, boolean unbounded, Call call) {
        return store(unbounded, rows -> executor.route(call.step(statement, rows)));
    }

    private CompletableFuture<StoredRows> store(
            boolean unbounded, Function<RowStore, CompletableFuture<OkPacket>> query) {
        if (atomic != null) {
            stopClock();
        }
        return results.store(unbounded, query);
    }

    private CompletableFuture<List<StoredRows>> queries(List<Tokens> statements, Call call) {
        List<StoredRows> all = new ArrayList<>();
        CompletableFuture<Void> done = CompletableFuture.completedFuture(null);
        for (Tokens statement : statements) {
            done = done.thenCompose(previous -> query(statement, false, call)).thenAccept(all::add);
        }
        return done.thenApply(last -> all);
    }

    private CompletableFuture<OkPacket> finish(Route last, Call call) {
        if (last instanceof Route.Instead instead) {
            return executor.route(call.answeredBy(instead.statement()));
        } else if (last instanceof Route.Attempt attempt) {
            return attempt(attempt, call);
        } else if (last instanceof Route.UnlessEmpty query) {
            return FirstRow.awaited(
                    call,
                    waiting -> run(query.first(), waiting),
                    () -> run(query.otherwise().get(), call));
        } else if (last instanceof Route.Together together) {
            return atomic == null ? inTime(together(together, call)) : together(together, call);
        } else if (last instanceof Route.Atomic steps) {
            return atomically(steps, call);
        } else if (last instanceof Route.Done done) {
            session.history().affected(done.affectedRows());
            if (done.generatedId() != 0) {
                session.history().generated(done.generatedId());
            }
            return CompletableFuture.completedFuture(new OkPacket(
                    done.affectedRows(),
                    done.insertId(),
                    0,
                    0,
                    done.info().apply(results.warnings()).getBytes(StandardCharsets.ISO_8859_1)));
        }
        return executor.run(last, call);
    }

    private CompletableFuture<OkPacket> attempt(Route.Attempt route, Call call) {
        Runnable forgetWarnings = results.markWarnings();
        return Failures.attempt(() -> run(route.first(), call)).exceptionallyCompose(failure -> {
            SqlException error = Failures.toError(failure);
            if (!error.is(ErrorCode.UNSUPPORTED_ACROSS_SHARDS)
                    || executor.reads().failedMidResult()) {
                throw error;
            }
            forgetWarnings.run();
            return run(route.otherwise().get(), call);
        });
    }

    private CompletableFuture<OkPacket> atomically(Route.Atomic route, Call call) {
        AtomicRun enclosing = atomic;
        AtomicRun steps = new AtomicRun(session.transactions(), enclosing);
        atomic = steps;
        executor.startsWriteInSteps();
        return steps.around(() -> run(route.first(), call)).whenComplete((ok, failure) -> atomic = enclosing);
    }

    /** A server would time each step of a query by itself. */
    private CompletableFuture<OkPacket> inTime(CompletableFuture<OkPacket> query) {
        boolean mariaDb = session.generation().profile().version().mariaDb();
        String limit = session.settings().text(mariaDb ? "max_statement_time" : "max_execution_time");
        long nanos = limit.isEmpty() ? 0 : (long) (Double.parseDouble(limit) * (mariaDb ? 1e9 : 1e6));
        return executor.activity()
                .within(
                        Duration.ofNanos(nanos),
                        mariaDb ? ErrorCode.STATEMENT_TIMEOUT : ErrorCode.QUERY_TIMEOUT,
                        query);
    }

    private CompletableFuture<OkPacket> together(Route.Together route, Call call) {
        if (route.usesClock()) {
            stopClock();
        }
        Activity activity = executor.activity();
        if (activity.readsFromSnapshots()) {
            return run(route.first(), call);
        }
        return session.transactions().around(route.locking(), () -> {
            if (session.transactions().current() != null) {
                return run(route.first(), call);
            }
            Snapshots snapshots = new Snapshots();
            Runnable release = () -> {
                activity.readFrom(null);
                snapshots.release();
            };
            return snapshots
                    .take(executor, route.tables(), route.reads())
                    .thenCompose(taken -> {
                        activity.readFrom(snapshots);
                        return advance(route.first(), call);
                    })
                    .thenCompose(last -> {
                        if (last instanceof Route.Evaluate) {
                            release.run();
                        }
                        return finish(last, call);
                    })
                    .whenComplete((ok, failure) -> release.run());
        });
    }

    private void stopClock() {
        if (restartClock == null) {
            restartClock = session.override(session.stoppedClock());
        }
    }
}
