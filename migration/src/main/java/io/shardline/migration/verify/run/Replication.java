package io.shardline.migration.verify.run;

import io.shardline.catalog.flavor.BinaryLog;
import io.shardline.catalog.flavor.Flavor;
import io.shardline.catalog.flavor.LogPosition;
import io.shardline.migration.table.ServerPools;
import io.shardline.migration.verify.Settle;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Optional;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One endpoint that is a running replica of another, and so can be waited for, however far it lags. */
record Replication(ServerPools servers, String primary, String replica, BinaryLog log) implements Settle {
    private static final Logger LOG = LoggerFactory.getLogger(Replication.class);
    private static final Duration LONGEST_WAIT = Duration.ofMinutes(1);
    private static final long POLL_MILLIS = 10;

    static Optional<Replication> between(ServerPools servers, String primary, String replica) {
        try {
            BinaryLog log =
                    servers.with(primary, connection -> Flavor.of(connection).binaryLog(connection));
            return servers.with(replica, connection -> Flavor.of(connection).channels(connection)).stream()
                    .filter(channel -> channel.running() && channel.sourceServerId() == log.serverId())
                    .findAny()
                    .map(channel -> new Replication(servers, primary, replica, log));
        } catch (SQLException e) {
            LOG.debug(
                    "No replication is seen from {} to {}: a proxy, no binary log or no privilege",
                    primary,
                    replica,
                    e);
            return Optional.empty();
        }
    }

    @Override
    public void await() throws SQLException, InterruptedException {
        long start = System.nanoTime();
        LogPosition logged =
                servers.with(primary, connection -> Flavor.of(connection).loggedPosition(connection, log));
        while (!servers.with(replica, connection -> Flavor.of(connection).appliedPosition(connection, log))
                .covers(logged)) {
            if (System.nanoTime() - start > LONGEST_WAIT.toNanos()) {
                throw new SQLException(replica + " is a replica of " + primary + " and has not caught up within "
                        + LONGEST_WAIT.toSeconds() + " s, so differences cannot be told from lag");
            }
            Thread.sleep(POLL_MILLIS);
        }
    }
}
