package io.shardline.server.execute;

import io.shardline.config.ServerRule;
import io.shardline.server.backend.BackendConnection;
import io.shardline.server.control.ControlPools;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.Executor;

/** Stops what a backend connection is running, from a control connection, since the pool may have none free. */
public final class QueryKiller {
    private final ControlPools pools;
    private final Executor workers;

    public QueryKiller(ControlPools pools, Executor workers) {
        this.pools = pools;
        this.workers = workers;
    }

    /** Until this completes, on a worker thread, the victim must not be given to anyone else. */
    CompletableFuture<Void> kill(ServerRule server, BackendConnection victim) {
        return CompletableFuture.runAsync(
                () -> {
                    try (Connection connection = pools.source(
                                            server, victim.endpoint().address())
                                    .getConnection();
                            Statement statement = connection.createStatement()) {
                        statement.execute("KILL QUERY " + victim.threadId());
                    } catch (SQLException e) {
                        throw new CompletionException(e);
                    }
                },
                workers);
    }
}
