package io.shardline.migration.cutover;

import io.shardline.catalog.Jdbc;
import io.shardline.catalog.move.Attendance;
import io.shardline.catalog.move.Attendance.Report;
import io.shardline.catalog.move.MoveBook;
import io.shardline.config.RulesException;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The proxies as the runner sees them: those that answer, and those that are connected but silent. */
final class Proxies {
    private static final Logger LOG = LoggerFactory.getLogger(Proxies.class);

    private static final String IDLE_TRANSACTIONS = """
            SELECT p.ID FROM information_schema.INNODB_TRX t
            JOIN information_schema.PROCESSLIST p ON p.ID = t.trx_mysql_thread_id
            WHERE p.COMMAND = 'Sleep' AND p.TIME >= ? AND p.USER = SUBSTRING_INDEX(USER(), '@', 1)""";

    /** Well above the age at which a proxy that answers claims a transaction. */
    private static final int SILENT_SECONDS = 4;

    /** A server closes the catalog connection of a proxy that has been frozen for about this long. */
    private static final int LAPSED_SECONDS = 55;

    record Roll(List<Report> reports, long expected) {
        boolean isComplete() {
            return reports.size() >= expected;
        }
    }

    private final MoveBook book;
    private final Attendance attendance;

    /** How many did not answer the last call. They are not given the whole wait again. */
    private long silent;

    Proxies(MoveBook book) {
        this.book = book;
        this.attendance = new Attendance(book);
    }

    /** Waits until all comply with a revision, or time is up. Throws {@link RulesException} if one cannot. */
    Roll await(long revision, Duration limit) throws SQLException, InterruptedException {
        Deadline deadline = Deadline.after(limit);
        Deadline forSilent = Deadline.after(limit.dividedBy(5));
        deadline.sees(() -> {
            Roll roll = call(revision);
            return roll.isComplete() || (forSilent.isOver() && roll.reports().size() + silent >= roll.expected());
        });
        Roll roll = call(revision);
        silent = Math.max(0, roll.expected() - roll.reports().size());
        return roll;
    }

    private Roll call(long revision) throws SQLException {
        List<Report> reports = attendance.reportsSince(revision);
        for (Report report : reports) {
            if (report.fault() != null) {
                throw new RulesException("a proxy cannot run the new rules: " + report.fault());
            }
        }
        return new Roll(reports, attendance.expected());
    }

    boolean await(long revision, int count, Deadline deadline) throws SQLException, InterruptedException {
        return deadline.sees(() -> attendance.reportsSince(revision).size() >= count);
    }

    /** Gives what still stands in the way when time is up. */
    Optional<String> awaitNoObstacle(long revision, Duration limit) throws SQLException, InterruptedException {
        return Deadline.after(limit).sees(() -> obstacle(revision).isEmpty()) ? Optional.empty() : obstacle(revision);
    }

    private Optional<String> obstacle(long revision) throws SQLException {
        return attendance.reportsSince(revision).stream()
                .map(Report::obstacle)
                .filter(Objects::nonNull)
                .findFirst();
    }

    /**
     * If a proxy is silent, closes the idle transactions of the proxies' account that no other proxy claims. Nobody has
     * been told that they were committed, and their locks would keep the fence out for as long as it stays frozen.
     */
    void evictSilent(Roll roll) throws SQLException {
        if (roll.isComplete() && !attendance.hasLapsed()) {
            return;
        }
        Set<String> claimed = roll.reports().stream()
                .flatMap(report -> report.threads().stream())
                .collect(Collectors.toSet());
        int seconds = roll.isComplete() ? LAPSED_SECONDS : SILENT_SECONDS;
        for (String server : book.servers()) {
            book.on(server, jdbc -> evict(jdbc, server, seconds, claimed));
        }
    }

    private static int evict(Jdbc jdbc, String server, int seconds, Set<String> claimed) throws SQLException {
        List<Long> unclaimed = jdbc.list(IDLE_TRANSACTIONS, row -> row.getLong(1), seconds).stream()
                .filter(thread -> !claimed.contains(Attendance.thread(server, thread)))
                .toList();
        for (long thread : unclaimed) {
            LOG.warn(
                    "Closing connection {} of server {}, a transaction of a proxy that does not answer",
                    thread,
                    server);
            jdbc.disconnect(thread);
        }
        return unclaimed.size();
    }
}
