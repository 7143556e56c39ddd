package io.shardline.server.admin;

import io.shardline.catalog.Jdbc;
import io.shardline.server.metrics.RulesStatus;
import java.sql.SQLException;
import java.time.Instant;
import java.util.List;
import java.util.Objects;

/** The table in which proxies say which rules they run. It only informs operators: no decision rests on it. */
final class ProxyTable {
    private static final String TABLE = "_shardline.proxy_status_v1";
    private static final int SILENT_AFTER_SECONDS = 15;
    private static final int FORGOTTEN_AFTER_SECONDS = 300;
    private static final int MAX_REJECTION = 2000;

    /** A proxy that restarts takes over its earlier row. */
    record Identity(String host, String listen, String http, Instant started) {
        String key() {
            return host + " " + listen;
        }
    }

    enum State {
        /** The proxy that was asked. */
        SELF,
        UP,
        /** It was killed, or cannot reach the servers. */
        SILENT
    }

    record Entry(Identity identity, RulesStatus rules, State state) {}

    private ProxyTable() {}

    static void write(Jdbc jdbc, Identity proxy, RulesStatus rules) throws SQLException {
        try {
            replace(jdbc, proxy, rules);
        } catch (SQLException e) {
            if (!Jdbc.isMissingTable(e)) {
                throw e;
            }
            jdbc.execute("CREATE TABLE IF NOT EXISTS " + TABLE + " (host VARCHAR(255) NOT NULL,"
                    + " listen VARCHAR(100) NOT NULL, http VARCHAR(100) NOT NULL, started BIGINT NOT NULL,"
                    + " version BIGINT NOT NULL, checksum BIGINT NOT NULL, rejection TEXT NULL, seen BIGINT NOT NULL,"
                    + " PRIMARY KEY (host, listen)) ENGINE = InnoDB CHARACTER SET utf8mb4 COLLATE utf8mb4_bin");
            replace(jdbc, proxy, rules);
        }
    }

    private static void replace(Jdbc jdbc, Identity proxy, RulesStatus rules) throws SQLException {
        String rejection = Objects.requireNonNullElse(rules.rejection(), "");
        jdbc.execute(
                "REPLACE INTO " + TABLE + " (host, listen, http, started, version, checksum, rejection, seen)"
                        + " VALUES (?, ?, ?, ?, ?, ?, NULLIF(LEFT(?, " + MAX_REJECTION + "), ''), UNIX_TIMESTAMP())",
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
                "SELECT host, listen, http, started, version, checksum, rejection, seen < UNIX_TIMESTAMP() - ? FROM "
                        + TABLE,
                row -> new Entry(
                        new Identity(
                                row.getString(1),
                                row.getString(2),
                                row.getString(3),
                                Instant.ofEpochSecond(row.getLong(4))),
                        new RulesStatus(row.getLong(5), row.getLong(6), row.getString(7)),
                        row.getBoolean(8) ? State.SILENT : State.UP),
                SILENT_AFTER_SECONDS);
    }
}
