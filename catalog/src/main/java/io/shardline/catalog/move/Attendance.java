package io.shardline.catalog.move;

import io.shardline.catalog.Jdbc;
import java.sql.SQLException;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * {@code _shardline.move_proxies_v1}, on a move's home: what each proxy has done about the move. It only spares clients
 * errors and waits. No row's safety rests on it, since a frozen proxy writes nothing here.
 */
public final class Attendance {
    private static final String TABLE = "_shardline.move_proxies_v1";

    /**
     * One proxy's word.
     *
     * @param revision the last state that it complies with
     * @param fault why it cannot run the new rules
     * @param obstacle a client's work that would outlast a pause
     * @param threads the connections of its clients' older transactions, each as {@link #thread}
     */
    public record Report(
            long revision, @Nullable String fault, @Nullable String obstacle, Set<String> threads) {}

    /** A proxy's request to be told once the shadows hold everything that was committed before it. */
    public record Request(String proxy, long ticket) {}

    private final MoveBook book;

    public Attendance(MoveBook book) {
        this.book = book;
    }

    static void createTable(Jdbc jdbc) throws SQLException {
        MoveRows.createTable(jdbc, TABLE, """
                (generation BIGINT NOT NULL, proxy VARCHAR(64) NOT NULL, revision BIGINT NOT NULL DEFAULT 0,
                 fault TEXT NULL, obstacle TEXT NULL, threads MEDIUMTEXT NULL,
                 asked BIGINT NOT NULL DEFAULT 0, granted BIGINT NOT NULL DEFAULT 0,
                 PRIMARY KEY (generation, proxy))""");
    }

    public static String thread(String server, long threadId) {
        return threadId + "@" + server;
    }

    public void report(String proxy, Report report) throws SQLException {
        String threads = String.join("\n", report.threads());
        String fault = report.fault() == null ? "" : report.fault();
        String obstacle = report.obstacle() == null ? "" : report.obstacle();
        book.atHome(home -> home.execute(
                "INSERT INTO " + TABLE + " (generation, proxy, revision, fault, obstacle, threads)"
                        + " VALUES (?, ?, ?, NULLIF(?, ''), NULLIF(?, ''), ?) ON DUPLICATE KEY UPDATE"
                        + " revision = VALUES(revision), fault = VALUES(fault), obstacle = VALUES(obstacle),"
                        + " threads = VALUES(threads)",
                generation(),
                proxy,
                report.revision(),
                fault,
                obstacle,
                threads));
    }

    /** Of the proxies that comply with this revision or a later one. */
    public List<Report> reportsSince(long revision) throws SQLException {
        return book.atHome(home -> home.list(
                "SELECT revision, fault, obstacle, threads FROM " + TABLE + " WHERE generation = ? AND revision >= ?",
                row -> new Report(
                        row.getLong(1),
                        row.getString(2),
                        row.getString(3),
                        row.getString(4).lines().collect(Collectors.toSet())),
                generation(),
                revision));
    }

    /** How many proxies are connected to the home, the frozen ones included. */
    public long expected() throws SQLException {
        return book.atHome(home -> home.number("SELECT COUNT(*) FROM _shardline.readers WHERE NOT IS_FREE_LOCK(id)"));
    }

    /** Whether a proxy has lost its connection to the home: it is gone, or has been frozen for long. */
    public boolean hasLapsed() throws SQLException {
        return book.atHome(home -> home.number("SELECT COUNT(*) FROM _shardline.readers WHERE IS_FREE_LOCK(id)")) > 0;
    }

    public void ask(Request request) throws SQLException {
        book.atHome(home -> home.execute(
                "INSERT INTO " + TABLE
                        + " (generation, proxy, asked) VALUES (?, ?, ?) ON DUPLICATE KEY UPDATE asked = ?",
                generation(),
                request.proxy(),
                request.ticket(),
                request.ticket()));
    }

    public boolean isGranted(Request request) throws SQLException {
        return book.atHome(home -> home.number(
                        "SELECT granted FROM " + TABLE + " WHERE generation = ? AND proxy = ?",
                        generation(),
                        request.proxy()))
                >= request.ticket();
    }

    public List<Request> openRequests() throws SQLException {
        return book.atHome(home -> home.list(
                "SELECT proxy, asked FROM " + TABLE + " WHERE generation = ? AND asked > granted",
                row -> new Request(row.getString(1), row.getLong(2)),
                generation()));
    }

    public void grant(Request request) throws SQLException {
        book.atHome(home -> home.execute(
                "UPDATE " + TABLE + " SET granted = ? WHERE generation = ? AND proxy = ?",
                request.ticket(),
                generation(),
                request.proxy()));
    }

    private long generation() {
        return book.plan().generation();
    }
}
