package io.shardline.migration.reshard;

import io.shardline.catalog.UnreachableException;
import io.shardline.catalog.move.MoveBook;
import io.shardline.config.Rules;
import io.shardline.config.RulesEditor;
import io.shardline.config.RulesParser;
import io.shardline.migration.table.ConnectionGuard;
import io.shardline.migration.table.ServerPools;
import java.lang.management.ManagementFactory;
import java.sql.SQLException;
import java.sql.SQLNonTransientConnectionException;
import java.sql.SQLTransientException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Stream;

/** This process as the one that works on the servers. Once it has taken up a move, it outlasts their outages. */
final class Runner {
    private static final Duration LONGEST_OUTAGE = Duration.ofMinutes(5);
    private static final Duration RETRY_PAUSE = Duration.ofSeconds(2);

    /** The server is read-only or shutting down; a lock wait; a deadlock; a killed statement or connection. */
    private static final Set<Integer> PASSING_ERRORS = Set.of(1290, 1053, 1205, 1213, 1317, 1927);

    /**
     * What a runner has while it holds the lease.
     *
     * @param repeated whether the work is being done again, after an outage
     */
    record Post(
            Runner runner, Situation situation, Lease lease, ServerPools servers, Console console, boolean repeated) {
        Situation.Open requireOpen() {
            Situation.Open open = situation.open();
            if (open == null) {
                throw new ReshardException(
                        "another command has just ended the reshard; see '" + console.command("status") + "'");
            }
            return open;
        }

        Post seeing(Situation later) {
            return new Post(runner, later, lease, servers, console, repeated);
        }
    }

    interface Work<T> {
        T at(Post post) throws SQLException, InterruptedException;
    }

    private final String name = ManagementFactory.getRuntimeMXBean().getName() + " ("
            + UUID.randomUUID().toString().substring(0, 8) + ")";
    private final RulesEditor editor;
    private final Map<String, String> environment;
    private final Console console;
    private boolean engaged;

    Runner(RulesEditor editor, Map<String, String> environment, Console console) {
        this.editor = editor;
        this.environment = environment;
        this.console = console;
    }

    Situation look() throws SQLException {
        return Situation.read(editor, environment);
    }

    RulesEditor editor() {
        return editor;
    }

    Rules parse(String text) {
        return RulesParser.parse(text, environment);
    }

    void takeUp(MoveBook book) throws SQLException {
        book.takeUp(name);
        engaged = true;
    }

    /** Returns once no runner is at work, or the time is up. */
    void awaitIdle(Duration limit) throws SQLException, InterruptedException {
        long started = System.nanoTime();
        Situation.Open open = look().open();
        if (open == null || !open.busy()) {
            return;
        }
        console.say("Waiting for process " + open.move().runner());
        try (ServerPools servers = ServerPools.of(ConnectionGuard.NONE, open.from(), open.to())) {
            while (servers.with(open.move().plan().home(), Lease::isTaken)
                    && Duration.ofNanos(System.nanoTime() - started).compareTo(limit) < 0) {
                Thread.sleep(Oversight.TICK.toMillis());
            }
        }
    }

    /** @param further rules whose servers the work needs too */
    <T> T exclusively(List<Rules> further, Work<T> work) throws SQLException, InterruptedException {
        engaged = false;
        long outageBegan = System.nanoTime();
        for (boolean repeated = false; ; repeated = true) {
            long attempted = System.nanoTime();
            try {
                return attempt(further, work, repeated);
            } catch (SQLException | UnreachableException e) {
                // An attempt that lasted has done work, so this outage is a new one.
                if (!repeated
                        || System.nanoTime() - attempted
                                > Lease.LAPSE.multipliedBy(4).toNanos()) {
                    outageBegan = System.nanoTime();
                }
                if (!engaged || !mayPass(e) || System.nanoTime() - outageBegan > LONGEST_OUTAGE.toNanos()) {
                    throw e;
                }
                console.say("Trying again after a failure: " + e.getMessage());
                Thread.sleep(RETRY_PAUSE.toMillis());
            } finally {
                console.clear();
            }
        }
    }

    private <T> T attempt(List<Rules> further, Work<T> work, boolean repeated)
            throws SQLException, InterruptedException {
        Situation seen = look();
        Rules[] rules =
                Stream.concat(further.stream(), seen.allRules().stream()).toArray(Rules[]::new);
        if (repeated) {
            requireNotReplaced(seen);
        }
        try (Lease lease = Lease.take(rules).orElseThrow(() -> busy(seen));
                ServerPools servers = ServerPools.of(lease, rules)) {
            Situation now = look();
            if (repeated) {
                requireNotReplaced(now);
            } else if (!now.allRules().equals(seen.allRules())) {
                throw new ReshardException(
                        "the rules or the move have just been changed by another command; try again");
            }
            try {
                return work.at(new Post(this, now, lease, servers, console, repeated));
            } catch (SQLException e) {
                lease.require();
                throw e;
            }
        }
    }

    private void requireNotReplaced(Situation situation) {
        Situation.Open open = situation.open();
        if (open == null || !open.move().runner().equals(name)) {
            throw new ReshardException("this runner was replaced while it was frozen or cut off, so it stops; see '"
                    + console.command("status") + "'");
        }
    }

    private ReshardException busy(Situation situation) {
        Situation.Open open = situation.open();
        String who = open == null || open.move().runner().isEmpty()
                ? ""
                : ": process " + open.move().runner();
        return new ReshardException("another runner is at work" + who + ". See '" + console.command("status")
                + "'. One that is frozen or cut off gives way after " + Lease.LAPSE.toSeconds() + " s");
    }

    static boolean mayPass(Exception failure) {
        return !(failure instanceof SQLException sql)
                || sql instanceof SQLTransientException
                || String.valueOf(sql.getSQLState()).startsWith("08")
                || sql instanceof SQLNonTransientConnectionException
                || PASSING_ERRORS.contains(sql.getErrorCode());
    }
}
