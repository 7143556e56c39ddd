package io.shardline.catalog;

import io.shardline.config.Daemons;
import java.sql.SQLException;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Decides whether tables that have no record may be given one. Rows are read in the background, and waited for only
 * briefly, so that a large table holds up nothing but itself.
 */
final class Adoptions implements AutoCloseable {
    /** @param pending whether it only has yet to be checked */
    record Doubt(String reason, boolean pending) {}

    private static final Logger LOG = LoggerFactory.getLogger(Adoptions.class);
    private static final Duration PATIENCE = Duration.ofSeconds(3);

    /** A fault stands for this many times as long as it took to find, which bounds the load of trying again. */
    private static final int REST = 10;

    private final Map<TablePlacement, Check> checks = new HashMap<>();
    private long patienceEnds;

    /** One reading of a table's rows. Its fields are read once the thread has ended. */
    private static final class Check {
        final Thread thread;

        /** What the check before it found, which stands meanwhile. */
        final Optional<String> earlierFault;

        Optional<String> fault = Optional.of("its rows could not be checked");

        @Nullable
        SQLException failure;

        long standsUntil;
        boolean awaited;
        boolean reported;

        Check(FoundTable table, Optional<String> earlierFault) {
            this.earlierFault = earlierFault;
            this.thread = Daemons.thread("shardline-adopt", () -> run(table));
        }

        private void run(FoundTable table) {
            long start = System.nanoTime();
            try {
                fault = table.faultOfRows();
            } catch (SQLException e) {
                failure = e;
            } finally {
                standsUntil = System.nanoTime() + REST * (System.nanoTime() - start);
            }
        }
    }

    /** Empty if the table may be recorded now. */
    Optional<Doubt> doubt(Finding.Unrecorded unrecorded, Survey survey, Servers servers) throws SQLException {
        TablePlacement placement = unrecorded.wanted();
        Ledger ledger = new Ledger(servers, survey);
        if (!unrecorded.displaced().isEmpty()
                && ledger.firstWithRows(placement.locations().stream()
                                .filter(part -> survey.holdings().owner(part).isEmpty())
                                .toList())
                        .isEmpty()) {
            // Nothing shows that it is more than the table that is being served.
            return Optional.of(new Doubt(
                    unrecorded.displaced().get(0).locations().get(0)
                            + " is served as an unsharded table, and its other physical tables are empty; drop those first",
                    false));
        }
        if (ledger.mayRecord(placement)) {
            return Optional.empty();
        }
        FoundTable table = new FoundTable(placement.name(), survey, servers);
        Optional<String> fault = table.faultOfTables();
        if (fault.isPresent()) {
            return Optional.of(new Doubt(fault.get(), false));
        }
        Check check = checks.get(placement);
        if (check == null || (check.reported && System.nanoTime() - check.standsUntil > 0)) {
            check = start(placement, new Check(table, check == null ? Optional.empty() : check.fault));
        }
        if (!ended(check)) {
            return Optional.of(new Doubt(
                    check.earlierFault.orElse(
                            "it has rows but no recorded placement, and is served once they have all been checked"),
                    check.earlierFault.isEmpty()));
        }
        if (check.failure != null || check.fault.isEmpty()) {
            checks.remove(placement);
        }
        if (check.failure != null) {
            throw check.failure;
        }
        check.reported = true;
        return check.fault.map(reason -> new Doubt(reason, false));
    }

    private Check start(TablePlacement placement, Check check) {
        if (checks.values().stream().noneMatch(other -> other.thread.isAlive())) {
            patienceEnds = System.nanoTime() + PATIENCE.toNanos();
        }
        if (check.earlierFault.isEmpty()) {
            LOG.info("Checking that the rows of {} lie where its rule says", placement.name());
        }
        checks.put(placement, check);
        check.thread.start();
        return check;
    }

    private boolean ended(Check check) throws SQLException {
        try {
            TimeUnit.NANOSECONDS.timedJoin(check.thread, patienceEnds - System.nanoTime());
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new SQLException("the proxy is stopping", e);
        }
        check.awaited = check.thread.isAlive();
        return !check.awaited;
    }

    /** Whether a check that was left running has ended since the last call. */
    boolean takeNews() {
        List<Check> ended = checks.values().stream()
                .filter(check -> check.awaited && !check.thread.isAlive())
                .toList();
        ended.forEach(check -> check.awaited = false);
        return !ended.isEmpty();
    }

    @Override
    public void close() {
        checks.values().forEach(check -> check.thread.interrupt());
    }
}
