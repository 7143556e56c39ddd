package io.shardline.server.id;

import io.shardline.catalog.Jdbc;
import io.shardline.config.ServerRule;
import io.shardline.routing.schema.LogicalDatabase;
import io.shardline.routing.schema.Topology;
import io.shardline.server.control.ControlPlane;
import io.shardline.server.control.ControlPools;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import org.jspecify.annotations.Nullable;

/** Connections to the primaries of the rules in force. Thread-safe. */
final class Primaries {
    private static final CompletableFuture<Void> DONE = CompletableFuture.completedFuture(null);

    private final ControlPools pools;
    private volatile @Nullable Topology topology;
    private volatile @Nullable ControlPlane control;

    Primaries(ControlPools pools) {
        this.pools = pools;
    }

    void reconfigure(Topology next) {
        topology = next;
    }

    /** Throws unless the database's ids are still kept there once this proxy has heard of every cutover. */
    void confirm(String database, IdHome home) throws SQLException {
        ControlPlane plane = control;
        await(plane == null ? DONE : plane.confirmRules());
        Topology current = Objects.requireNonNull(topology);
        LogicalDatabase found = current.database(database);
        if (found == null || !IdHome.of(found, current).equals(home)) {
            throw new SQLException("a resharding has taken them from server " + home.server());
        }
    }

    void follow(ControlPlane plane) {
        control = plane;
    }

    /** Has a server probed after a failure. Completes, never failing, once it has a primary or is given up on. */
    CompletableFuture<Void> recheck(String server) {
        ControlPlane plane = control;
        return plane == null
                ? DONE
                : plane.suspect(server).thenCompose(probed -> usable(server)).exceptionally(givenUp -> null);
    }

    private CompletableFuture<Void> usable(String server) {
        ControlPlane plane = control;
        return Objects.requireNonNullElse(plane == null ? null : plane.awaitPrimary(server, true), DONE);
    }

    Connection connect(String server) throws SQLException {
        hold(server);
        return open(rule(server));
    }

    /** Refuses a node that has been replaced or demoted, since what it says of ids may be out of date. */
    Connection connect(IdHome home) throws SQLException {
        hold(home.server());
        ServerRule rule = rule(home.server());
        if (!rule.primary().equals(home.primary())) {
            throw new SQLException("the primary of server " + home.server() + " has changed");
        }
        Connection connection = open(rule);
        try {
            if (new Jdbc(connection).isReadOnly()) {
                throw new SQLException("its primary is read-only");
            }
            return connection;
        } catch (SQLException e) {
            connection.close();
            throw new SQLException("server " + home.server() + ": " + e.getMessage(), e);
        }
    }

    private Connection open(ServerRule rule) throws SQLException {
        try {
            return pools.source(rule, rule.primary()).getConnection();
        } catch (SQLException e) {
            // The pool reports only its own timeout, with the reason as the cause.
            throw new SQLException(
                    "cannot reach server " + rule.name() + ": "
                            + Objects.requireNonNullElse(e.getCause(), e).getMessage(),
                    e);
        }
    }

    /** Waits while the server has no usable primary. */
    private void hold(String server) throws SQLException {
        await(usable(server));
    }

    private static void await(CompletableFuture<Void> event) throws SQLException {
        try {
            event.get();
        } catch (ExecutionException | InterruptedException e) {
            throw new SQLException(Objects.requireNonNullElse(e.getCause(), e).getMessage(), e);
        }
    }

    private ServerRule rule(String server) throws SQLException {
        ServerRule rule = Objects.requireNonNull(topology).rules().servers().get(server);
        if (rule == null) {
            throw new SQLException("server " + server + " is no longer in the rules");
        }
        return rule;
    }
}
