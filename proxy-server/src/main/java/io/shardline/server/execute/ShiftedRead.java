package io.shardline.server.execute;

import io.shardline.config.ReadMode;
import io.shardline.protocol.OkPacket;
import io.shardline.routing.plan.Route;
import io.shardline.server.backend.Failures;
import io.shardline.server.move.Shift;
import io.shardline.server.session.Generation;
import io.shardline.server.session.Session;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;

/** Tries a read on a move's new layout. Unless that provably gives a right answer, the old layout gives it. */
final class ShiftedRead {
    private static final CompletableFuture<Optional<OkPacket>> DECLINED =
            CompletableFuture.completedFuture(Optional.empty());

    private ShiftedRead() {}

    static CompletableFuture<OkPacket> run(StatementExecutor executor, Shift shift, Call call) {
        Session session = executor.session();
        Generation current = session.generation();
        session.follow(shift.generation());
        return Failures.attempt(() -> executor.plan(call.statement()))
                .thenCompose(plan -> plan.bind(call.statement(), session) instanceof Route.Read read
                                && shift.canAnswer(read)
                                && !NamedLockRun.isNeededFor(read)
                        ? onceFresh(executor, shift, read, call)
                        : DECLINED)
                .handle((answer, failure) -> {
                    session.follow(current);
                    if (failure != null && executor.reads().failedMidResult()) {
                        throw Failures.toError(failure);
                    }
                    shift.count(failure == null && answer.isPresent());
                    return failure == null ? answer : Optional.<OkPacket>empty();
                })
                .thenCompose(
                        answer -> answer.map(CompletableFuture::completedFuture).orElseGet(() -> executor.route(call)));
    }

    /** A replica may not have what the stream has applied. */
    private static CompletableFuture<Optional<OkPacket>> onceFresh(
            StatementExecutor executor, Shift shift, Route.Read read, Call call) {
        Route.Read onPrimary = new Route.Read(
                read.statements(),
                read.merge(),
                ReadMode.PRIMARY,
                false,
                read.usesClock(),
                read.assignedVariables(),
                read.countsFoundRows(),
                read.byUniqueKey());
        return shift.prove()
                .thenComposeAsync(
                        fresh -> fresh ? executor.run(onPrimary, call).thenApply(Optional::of) : DECLINED,
                        executor.session().client().loop());
    }
}
