package io.shardline.migration.derived;

import com.google.common.collect.Maps;
import com.google.common.util.concurrent.Uninterruptibles;
import io.shardline.catalog.Jdbc;
import io.shardline.config.Daemons;
import io.shardline.config.Maintainer;
import io.shardline.routing.lex.SqlText;
import io.shardline.routing.schema.DerivedTable;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Clears away old builds, and the transactions of a frozen predecessor. Either may wait, so it has its own thread. */
final class Janitor implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(Janitor.class);
    private static final Duration ROUND = Duration.ofMillis(500);
    private static final Duration FIRST_LOOK = Duration.ofSeconds(2);
    private static final String MARKED =
            "SELECT id FROM information_schema.processlist WHERE IS_USED_LOCK(CONCAT(?, id)) = id";

    private final Office office;
    private final Clients clients;
    private final ScheduledExecutorService rounds = Daemons.scheduler("shardline-derived-janitor");

    /** The servers that may still have a transaction of a predecessor. */
    private final Set<String> suspected;

    private Janitor(Office office) {
        this.office = office;
        this.clients = new Clients(office);
        this.suspected = new HashSet<>(office.topology().rules().servers().keySet());
    }

    /** To be called before any keeper starts, whose transactions look like a predecessor's. */
    @SuppressWarnings("FutureReturnValueIgnored") // The rounds run until close().
    static Janitor start(Office office) {
        Janitor janitor = new Janitor(office);
        CountDownLatch looked = new CountDownLatch(1);
        janitor.rounds.execute(() -> {
            janitor.suspected.removeIf(janitor::isCleared);
            looked.countDown();
        });
        // A server that is slow to answer costs a keeper one transaction at most.
        var unused = Uninterruptibles.awaitUninterruptibly(looked, FIRST_LOOK);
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

    /** A frozen maintainer would keep the rows and tables of its last batch locked for as long as it is frozen. */
    private boolean isCleared(String server) {
        try (Connection connection = office.servers().connectBriefly(server)) {
            Jdbc jdbc = new Jdbc(connection);
            for (long id : jdbc.list(MARKED, row -> row.getLong(1), Maintainer.markOf(office.database()))) {
                LOG.info("Ending connection {} on server {}, which has a former maintainer's transaction", id, server);
                jdbc.execute("KILL CONNECTION " + id);
            }
            return true;
        } catch (SQLException e) {
            LOG.debug("Cannot end the old transactions on server {}", server, e);
            return false;
        }
    }

    @Override
    public void close() {
        clients.close();
        Daemons.stop(rounds);
    }
}
