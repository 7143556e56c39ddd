package io.shardline.server.execute;

import io.shardline.protocol.ErrorCode;
import io.shardline.protocol.OkPacket;
import io.shardline.protocol.SqlException;
import io.shardline.routing.control.Isolation;
import io.shardline.routing.plan.Route;
import io.shardline.server.backend.Failures;
import io.shardline.server.backend.Settings;
import java.util.Map;
import java.util.concurrent.CompletableFuture;

/** Carries out a {@link Route.Aside}, on reserved connections, since its statement may hold all the others. */
final class AsideRun {
    /** A schema change may be waiting for the session's own transaction, and no server could see that cycle. */
    private static final String METADATA_WAIT_SECONDS = "1";

    private AsideRun() {}

    static CompletableFuture<OkPacket> run(StatementExecutor executor, Route.Aside route, RowStore rows) {
        return rows.fill(true, () -> read(executor.newExecution(false), route, rows));
    }

    private static CompletableFuture<OkPacket> read(Execution execution, Route.Aside route, RowStore rows) {
        Isolation isolation = route.uncommitted() ? Isolation.READ_UNCOMMITTED : Isolation.READ_COMMITTED;
        Settings settings = execution
                .session()
                .settings()
                .with(Map.of(
                        execution.generation().flavor().isolationVariable(),
                        Settings.literal(isolation.variableValue()),
                        "lock_wait_timeout",
                        METADATA_WAIT_SECONDS));
        ReadRun read = new ReadRun(execution, route.read(), rows);
        execution.settleOnReservedPrimaries();
        return execution
                .withConnections(read.pieces(), Demand.plain(settings), read::read)
                .handle((done, failure) -> {
                    if (failure == null) {
                        return OkPacket.EMPTY;
                    }
                    SqlException error = Failures.toError(failure);
                    throw error.is(ErrorCode.INTERRUPTED)
                            ? error
                            : ErrorCode.UNSUPPORTED_ACROSS_SHARDS.exception(
                                    "a read outside its transaction failed: " + error.getMessage());
                });
    }
}
