package io.shardline.migration.derived;

import com.google.common.base.Stopwatch;
import com.google.common.collect.Maps;
import io.shardline.catalog.Jdbc;
import io.shardline.catalog.flavor.Flavor;
import io.shardline.config.Daemons;
import io.shardline.routing.lex.SqlText;
import io.shardline.routing.schema.DerivedTable;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Clears away old builds, and the transactions of a frozen predecessor. Either may wait, so it has its own thread. */
final class Janitor implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(Janitor.class);
    private static final Duration ROUND = Duration.ofMillis(500);
    private static final String IDLE_WRITERS = "SELECT CONCAT(trx_id) FROM information_schema.innodb_trx"
            + " WHERE trx_query IS NULL AND trx_rows_modified > 0 AND trx_mysql_thread_id <> 0 AND " + Increments.AGE
            + " >= ?";
    private static final String ON_BUILDS =
            "SELECT trx_mysql_thread_id FROM information_schema.innodb_trx WHERE trx_query LIKE '%$build%'";

    private record Wait(long waiter, long blocker, String transaction) {}

    private final Office office;
    private final Clients clients;
    private final Stopwatch inOffice = Stopwatch.createStarted();
    private final ScheduledExecutorService rounds = Daemons.scheduler("shardline-derived-janitor");

    /** The servers that may still have a transaction of a predecessor. */
    private final Set<String> suspected;

    private Janitor(Office office) {
        this.office = office;
        this.clients = new Clients(office);
        this.suspected = new HashSet<>(office.topology().rules().servers().keySet());
    }

    @SuppressWarnings("FutureReturnValueIgnored") // The rounds run until close().
    static Janitor start(Office office) {
        Janitor janitor = new Janitor(office);
        janitor.rounds.scheduleWithFixedDelay(
                janitor::round, ROUND.toMillis(), ROUND.toMillis(), TimeUnit.MILLISECONDS);
        return janitor;
    }

    private void round() {
        suspected.removeIf(this::isCleared);
        // Before the topology, in which an older build that does not serve then never will.
        Map<String, Integer> chosen = Map.copyOf(Maps.transformValues(office.keepers(), Keeper::build));
        for (DerivedTable table : office.tables()) {
            DerivedTable.Build serving = table.serving();
            int kept = chosen.getOrDefault(table.name(), 0);
            int served = serving == null ? 0 : serving.number();
            for (DerivedTable.Build build : table.builds()) {
                if (build.number() != served && build.number() < Math.max(served, kept)) {
                    drop(office, clients, build);
                }
            }
        }
        clients.release();
    }

    /** Does nothing if it cannot, as while the build's layout is being resharded. */
    static void drop(Office office, Clients clients, DerivedTable.Build build) {
        try {
            office.seat().confirm();
            clients.execute(
                    "DROP TABLE IF EXISTS " + SqlText.quoteName(build.table().name()));
        } catch (SQLException e) {
            LOG.debug("Cannot drop {} yet", build.table(), e);
        }
    }

    /**
     * A frozen maintainer keeps the locks of its last batch. Nothing marks its connections, but its transaction is older
     * than the lapse of its seat, is idle, and stands in the way of a write to a build.
     */
    private boolean isCleared(String server) {
        try (Connection connection = office.servers().connectBriefly(server)) {
            Jdbc jdbc = new Jdbc(connection);
            long age = inOffice.elapsed().plus(Seat.LAPSE.dividedBy(2)).toSeconds();
            List<String> old = jdbc.list(IDLE_WRITERS, row -> row.getString(1), age);
            if (old.isEmpty()) {
                return true;
            }
            List<Long> ours = jdbc.list(ON_BUILDS, row -> row.getLong(1));
            for (Wait wait : jdbc.list(
                    Flavor.of(connection).lockWaitsQuery(connection),
                    row -> new Wait(row.getLong(1), row.getLong(3), row.getString(4)))) {
                if (ours.contains(wait.waiter()) && old.contains(wait.transaction())) {
                    LOG.warn(
                            "Ending connection {} on server {}, which holds rows of a derived table",
                            wait.blocker(),
                            server);
                    jdbc.execute("KILL CONNECTION " + wait.blocker());
                }
            }
        } catch (SQLException e) {
            LOG.debug("Cannot look for old transactions on server {}", server, e);
        }
        return false;
    }

    @Override
    public void close() {
        clients.close();
        Daemons.stop(rounds);
    }
}
