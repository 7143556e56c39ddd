package io.shardline.server.admin;

import io.shardline.catalog.Jdbc;
import io.shardline.server.metrics.RulesStatus;
import java.sql.SQLException;
import java.time.Instant;
import java.util.List;
import java.util.Objects;

/** The table in which proxies say which rules they run. It only informs operators. */
final class ProxyTable {
    private static final String TABLE = "_shardline.proxy_status_v1";
    private static final int SILENT_AFTER_SECONDS = 15;
    private static final int FORGOTTEN_AFTER_SECONDS = 300;
    private static final int MAX_REJECTION = 2000;

    /** Held by a connection of the named proxy. The connections of a frozen process stay open, unlike a dead one's. */
    private static final String LOCK = "CONCAT('shardline proxy ', RIGHT(%s, 40))";

    /** A proxy that restarts takes over its earlier row. */
    record Identity(String name, String host, String listen, String http, Instant started) {
        String key() {
            return host + " " + listen;
        }
    }

    enum State {
        /** The proxy that was asked. */
        SELF,
        UP,
        /** It is frozen, or cut off from the servers. */
        SILENT,
        /** It was killed, or has lost its connections to the servers. */
        GONE
    }

    record Entry(Identity identity, RulesStatus rules, State state) {}

    private ProxyTable() {}

    static void write(Jdbc jdbc, Identity proxy, RulesStatus rules) throws SQLException {
        // The pool may have closed the connection that held it.
        jdbc.number("SELECT GET_LOCK(" + LOCK.formatted("?") + ", 0)", proxy.name());
        try {
            replace(jdbc, proxy, rules);
        } catch (SQLException e) {
            if (!Jdbc.isMissingTable(e)) {
                throw e;
            }
            jdbc.execute(
                    "CREATE TABLE IF NOT EXISTS " + TABLE + " (name VARCHAR(300) NOT NULL, host VARCHAR(255) NOT NULL,"
                            + " listen VARCHAR(100) NOT NULL, http VARCHAR(100) NOT NULL, started BIGINT NOT NULL,"
                            + " version BIGINT NOT NULL, checksum BIGINT NOT NULL, rejection TEXT NULL, seen BIGINT NOT NULL,"
                            + " PRIMARY KEY (host, listen)) ENGINE = InnoDB CHARACTER SET utf8mb4 COLLATE utf8mb4_bin");
            replace(jdbc, proxy, rules);
        }
    }

    private static void replace(Jdbc jdbc, Identity proxy, RulesStatus rules) throws SQLException {
        String rejection = Objects.requireNonNullElse(rules.rejection(), "");
        jdbc.execute(
                "REPLACE INTO " + TABLE + " (name, host, listen, http, started, version, checksum, rejection, seen)"
                        + " VALUES (?, ?, ?, ?, ?, ?, ?, NULLIF(LEFT(?, " + MAX_REJECTION + "), ''), UNIX_TIMESTAMP())",
                proxy.name(),
                proxy.host(),
                proxy.listen(),
                proxy.http(),
                proxy.started().getEpochSecond(),
                rules.version(),
                rules.checksum(),
                rejection);
    }

    static void remove(Jdbc jdbc, Identity proxy) throws SQLException {
        jdbc.execute("DELETE FROM " + TABLE + " WHERE host = ? AND listen = ?", proxy.host(), proxy.listen());
    }

    static void removeForgotten(Jdbc jdbc) throws SQLException {
        jdbc.execute("DELETE FROM " + TABLE + " WHERE seen < UNIX_TIMESTAMP() - ?", FORGOTTEN_AFTER_SECONDS);
    }

    static List<Entry> read(Jdbc jdbc) throws SQLException {
        return jdbc.list(
                "SELECT name, host, listen, http, started, version, checksum, rejection, CASE"
                        + " WHEN seen >= UNIX_TIMESTAMP() - ? THEN 'UP'"
                        + " WHEN IS_USED_LOCK(" + LOCK.formatted("name") + ") IS NULL THEN 'GONE' ELSE 'SILENT' END"
                        + " FROM " + TABLE + " WHERE seen >= UNIX_TIMESTAMP() - ?",
                row -> new Entry(
                        new Identity(
                                row.getString(1),
                                row.getString(2),
                                row.getString(3),
                                row.getString(4),
                                Instant.ofEpochSecond(row.getLong(5))),
                        new RulesStatus(row.getLong(6), row.getLong(7), row.getString(8)),
                        State.valueOf(row.getString(9))),
                SILENT_AFTER_SECONDS,
                FORGOTTEN_AFTER_SECONDS);
    }
}
