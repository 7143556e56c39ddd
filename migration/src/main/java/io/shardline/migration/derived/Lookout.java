package io.shardline.migration.derived;

import io.shardline.catalog.Endpoint;
import io.shardline.catalog.Jdbc;
import io.shardline.config.Daemons;
import io.shardline.config.Rules;
import io.shardline.routing.schema.LogicalTable;
import io.shardline.routing.schema.PhysicalTable;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Ends the sessions of a long check when another statement waits for its table. A schema change waits for every reader,
 * on a replica too, and all later statements queue behind it.
 */
final class Lookout implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(Lookout.class);
    private static final Duration ROUND = Duration.ofMillis(500);

    /** The check itself may be waiting. */
    private static final String WAITING = "SELECT info FROM information_schema.processlist"
            + " WHERE state = 'Waiting for table metadata lock' AND info NOT LIKE '%COUNT(*)%'";

    private final Rules rules;
    private final List<PhysicalTable> tables;
    private final Clients sessions;
    private final ScheduledExecutorService rounds = Daemons.scheduler("shardline-quality-lookout");
    private volatile boolean gaveWay;

    private Lookout(Rules rules, LogicalTable table, Clients sessions) {
        this.rules = rules;
        this.tables = table.physicalTables();
        this.sessions = sessions;
    }

    @SuppressWarnings("FutureReturnValueIgnored") // The rounds run until close().
    static Lookout post(Rules rules, LogicalTable table, Clients sessions) {
        Lookout lookout = new Lookout(rules, table, sessions);
        lookout.rounds.scheduleWithFixedDelay(
                lookout::round, ROUND.toMillis(), ROUND.toMillis(), TimeUnit.MILLISECONDS);
        return lookout;
    }

    /** Why a statement of those sessions has failed. */
    String explain(SQLException failure) {
        return gaveWay ? "it gave way to a statement that was waiting for the table" : Clients.reasonOf(failure);
    }

    private void round() {
        if (tables.stream()
                .map(table -> table.shard().server())
                .distinct()
                .flatMap(server -> Endpoint.allOf(rules.server(server)).stream())
                .anyMatch(this::hasWaiter)) {
            gaveWay = true;
            sessions.close();
        }
    }

    private boolean hasWaiter(Endpoint node) {
        try (Connection connection = DriverManager.getConnection(node.url(), node.properties())) {
            return new Jdbc(connection)
                    .list(WAITING, row -> row.getString(1)).stream()
                            .anyMatch(statement -> tables.stream().anyMatch(table -> statement.contains(table.name())));
        } catch (SQLException e) {
            LOG.debug("Cannot look for waiting statements at {}", node.address(), e);
            return false;
        }
    }

    @Override
    public void close() {
        rounds.shutdownNow();
    }
}
