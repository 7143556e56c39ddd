package io.shardline.server.execute;

import io.shardline.protocol.ColumnDefinition;
import io.shardline.routing.plan.ShardStatement;
import io.shardline.routing.session.LockAliases;
import io.shardline.server.backend.BackendConnection;
import io.shardline.server.backend.Failures;
import io.shardline.server.session.Session;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/** Asks a server for the columns of a statement, without running it. */
final class Describing {
    private Describing() {}

    static CompletableFuture<List<ColumnDefinition>> on(
            BackendConnection connection, ShardStatement sample, Session session) {
        CompletableFuture<?> ready = sample.needsSchema()
                ? connection.use(sample.shard().schema())
                : CompletableFuture.completedFuture(null);
        byte[] sql = TableLocking.aliased(sample, session).sql();
        return ready.thenCompose(done -> connection.describe(sql)).handle((columns, failure) -> {
            if (failure != null) {
                throw LogicalNames.in(TableLocking.unaliased(Failures.toError(failure), session), sample);
            }
            return LogicalNames.in(
                    session.lockedTables() == null ? columns : LockAliases.removed(columns),
                    sample,
                    session.resultEncoding());
        });
    }
}
