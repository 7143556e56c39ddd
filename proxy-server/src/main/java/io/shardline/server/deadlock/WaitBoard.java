package io.shardline.server.deadlock;

import static java.util.stream.Collectors.joining;

import io.shardline.catalog.Jdbc;
import io.shardline.server.deadlock.Party.Spanning;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * The table on each primary in which a proxy tells the others which of its connections there belong to which blocked
 * transaction. A proxy has a row only while one of its transactions waits for a lock.
 */
final class WaitBoard {
    private static final String TABLE = "_shardline.waits_v1";
    private static final String CREATE = "CREATE TABLE IF NOT EXISTS " + TABLE
            + " (proxy CHAR(36) CHARACTER SET ascii NOT NULL PRIMARY KEY, round BIGINT NOT NULL,"
            + " posted_at DATETIME(3) NOT NULL, threads MEDIUMTEXT CHARACTER SET ascii NOT NULL) ENGINE = InnoDB";

    /**
     * One proxy's row. Stored, {@code threads} has a line for each: {@code thread client statement start-millis}.
     *
     * @param round changes with every posting, and so shows that these statements are still blocked
     */
    record Notice(String proxy, long round, Map<Long, Spanning> threads) {}

    private WaitBoard() {}

    static void post(Jdbc jdbc, Notice notice) throws SQLException {
        String threads = notice.threads.entrySet().stream()
                .map(thread -> thread.getKey() + " " + thread.getValue().clientId() + " "
                        + thread.getValue().statementNumber() + " "
                        + thread.getValue().startMillis())
                .collect(joining("\n"));
        String post = "INSERT INTO " + TABLE + " VALUES (?, ?, UTC_TIMESTAMP(3), ?) ON DUPLICATE KEY UPDATE"
                + " round = ?, posted_at = UTC_TIMESTAMP(3), threads = ?";
        Object[] values = {notice.proxy, notice.round, threads, notice.round, threads};
        try {
            jdbc.execute(post, values);
        } catch (SQLException e) {
            if (!Jdbc.isMissingTable(e)) {
                throw e;
            }
            jdbc.execute(CREATE);
            jdbc.execute(post, values);
        }
    }

    /** Removes this proxy's row, and any that a dead one left. */
    static void withdraw(Jdbc jdbc, String proxy) throws SQLException {
        String spent =
                "SELECT proxy FROM " + TABLE + " WHERE proxy = ? OR posted_at < UTC_TIMESTAMP(3) - INTERVAL 1 MINUTE";
        for (String each : jdbc.list(spent, row -> row.getString(1), proxy)) {
            jdbc.execute("DELETE FROM " + TABLE + " WHERE proxy = ?", each);
        }
    }

    /** The recent notices of other proxies. */
    static List<Notice> others(Jdbc jdbc, String proxy) throws SQLException {
        return jdbc.listIfExists(
                "SELECT proxy, round, threads FROM " + TABLE
                        + " WHERE proxy <> ? AND posted_at > UTC_TIMESTAMP(3) - INTERVAL 2 SECOND",
                row -> parse(row.getString(1), row.getLong(2), row.getString(3)),
                proxy);
    }

    private static Notice parse(String proxy, long round, String lines) {
        Map<Long, Spanning> threads = new HashMap<>();
        lines.lines()
                .map(line -> line.split(" ", -1))
                .forEach(fields -> threads.put(
                        Long.parseLong(fields[0]),
                        new Spanning(
                                proxy,
                                Long.parseLong(fields[1]),
                                Long.parseLong(fields[2]),
                                Long.parseLong(fields[3]))));
        return new Notice(proxy, round, threads);
    }
}
