package io.shardline.server.execute;

import io.shardline.protocol.OkPacket;
import io.shardline.protocol.SqlException;
import io.shardline.routing.plan.Route;
import io.shardline.server.backend.Failures;
import io.shardline.server.session.Session;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/** Runs one session's reads: on a lane where they may share one, and again on the primary where a replica has failed. */
final class Reads {
    private final Services services;
    private final Session session;
    private final Activity activity;
    private final Reruns reruns;
    private boolean failedMidResult;

    Reads(Services services, Session session, Activity activity, Reruns reruns) {
        this.services = services;
        this.session = session;
        this.activity = activity;
        this.reruns = reruns;
    }

    void startStatement() {
        failedMidResult = false;
    }

    /** Whether the last read that failed had passed on its columns. */
    boolean failedMidResult() {
        return failedMidResult;
    }

    CompletableFuture<OkPacket> run(Route.Read read, Call call) {
        session.history().willSkip(call.skipped());
        Execution execution = activity.newExecution(services, false);
        return SharedRead.run(
                execution,
                read,
                call.out(),
                rows -> {
                    session.history().returned(rows);
                    session.history().warned(List.of(), 0);
                },
                () -> read(execution, read, false, call.out()).thenApply(ReadRun::summary));
    }

    /** Runs a query of the proxy's own, and returns the step that its rows lead to. */
    CompletableFuture<Route> fetch(Route.Fetch fetch) {
        FetchedRows rows = new FetchedRows();
        Route.Read read = fetch.read();
        Execution execution = activity.newExecution(services, false);
        return SharedRead.run(
                        execution,
                        read,
                        rows,
                        count -> session.trace().sent(read.statements().get(0)),
                        () -> read(execution, read, false, rows).thenApply(done -> OkPacket.EMPTY))
                .thenApply(ok -> fetch.next().apply(rows.all()));
    }

    private CompletableFuture<ReadRun> read(Execution execution, Route.Read route, boolean retry, ResultStream out) {
        ReadRun read = new ReadRun(execution, route, out);
        return read.run(retry || !route.assignedVariables().isEmpty()).exceptionallyCompose(failure -> {
            SqlException error = Failures.toError(failure);
            failedMidResult = read.hasBegun();
            if (!failedMidResult) {
                reruns.failedBeforeReply(error);
            }
            return !retry && route.assignedVariables().isEmpty() && read.mayRetryOnPrimary(error)
                    ? read(activity.newExecution(services, false), route, true, out)
                    : CompletableFuture.failedFuture(error);
        });
    }
}
