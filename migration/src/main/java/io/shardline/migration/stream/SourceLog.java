package io.shardline.migration.stream;

import io.shardline.catalog.Jdbc;
import io.shardline.catalog.flavor.Flavor;
import io.shardline.migration.table.ServerPools;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.HashSet;
import java.util.HexFormat;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;

/** What a source server says about its binary log, and about which of the logged changes can be read. */
public final class SourceLog {
    private static final String MARKS = "CREATE TABLE IF NOT EXISTS _shardline.stream_marks_v1"
            + " (only_row TINYINT PRIMARY KEY, marks BIGINT NOT NULL) ENGINE = InnoDB";
    private static final String MARK =
            "INSERT INTO _shardline.stream_marks_v1 VALUES (1, 1) ON DUPLICATE KEY UPDATE marks = marks + 1";
    private static final String PREPARING =
            "SELECT CONCAT(id, ' ', LEFT(info, 400)) FROM information_schema.processlist"
                    + " WHERE info LIKE '%XA PREPARE%' AND id <> CONNECTION_ID() AND info NOT LIKE '%processlist%'";
    private static final long LONGEST_PAUSE_MILLIS = 100;

    private final ServerPools servers;
    private final String server;

    public SourceLog(ServerPools servers, String server) {
        this.servers = servers;
        this.server = server;
    }

    /** Creates what {@link #awaitVisible} writes to. */
    public void prepare() throws SQLException {
        servers.createOwnTable(server, MARKS);
    }

    public boolean isOn() throws SQLException {
        return ask(connection -> new Jdbc(connection).number("SELECT @@log_bin")) != 0;
    }

    /** At or after everything that has been committed, or that a snapshot can see. */
    public Position end() throws SQLException {
        return ask(connection -> {
            Jdbc jdbc = new Jdbc(connection);
            long node = jdbc.number("SELECT IF(CONCAT(@@global.read_only) IN ('0', 'OFF'), @@global.server_id, -1)");
            if (node < 0) {
                throw new SQLException("server " + server + " is read-only, so it is not a primary");
            }
            List<Position> status = jdbc.list(
                    Flavor.of(connection).logStatus(), row -> new Position(node, row.getString(1), row.getLong(2)));
            if (status.isEmpty()) {
                throw new SQLException("the binary log of server " + server + " is off (log_bin)");
            }
            return status.get(0);
        });
    }

    /**
     * Returns once reads see all that has been read from the log. Servers log a transaction before they commit it, but
     * they commit in the order of the log, so it is enough to commit a write of one's own. Only XA COMMIT can lag behind.
     *
     * @param committed the branches whose XA COMMIT has been read
     */
    void awaitVisible(Set<String> committed, Consumer<String> waiting) throws SQLException, InterruptedException {
        ask(connection -> new Jdbc(connection).execute(MARK));
        awaitGone(committed, SourceLog::branches, waiting);
    }

    /**
     * Returns once reads see all that was logged before this call, or it has been rolled back. That includes the rows of
     * prepared branches, which a stream that starts after their XA PREPARE never reports.
     *
     * @param waiting is told what holds it up
     */
    public void awaitEarlierWork(Consumer<String> waiting) throws SQLException, InterruptedException {
        // A branch is in the log a moment before XA RECOVER lists it.
        ServerPools.Work<Set<String>> preparing =
                connection -> Set.copyOf(new Jdbc(connection).list(PREPARING, row -> row.getString(1)));
        awaitGone(ask(preparing), preparing, waiting);
        awaitVisible(preparedBranches(), waiting);
    }

    Set<String> preparedBranches() throws SQLException {
        return ask(SourceLog::branches);
    }

    private void awaitGone(Set<String> awaited, ServerPools.Work<Set<String>> listing, Consumer<String> waiting)
            throws SQLException, InterruptedException {
        Set<String> left = new HashSet<>(awaited);
        for (long pause = 0; !left.isEmpty(); pause = Math.min(LONGEST_PAUSE_MILLIS, pause * 2 + 1)) {
            if (pause == LONGEST_PAUSE_MILLIS) {
                waiting.accept("the prepared XA branch " + left.iterator().next() + " on server " + server
                        + " to be committed or rolled back");
            }
            Thread.sleep(pause);
            left.retainAll(ask(listing));
        }
    }

    private static Set<String> branches(Connection connection) throws SQLException {
        return Set.copyOf(
                new Jdbc(connection).list("XA RECOVER", row -> xid(row.getBytes(4), row.getInt(2), row.getInt(3))));
    }

    /** A branch's name as the log spells it, but in lower case and without its format. */
    static String xid(byte[] data, int globalLength, int branchLength) {
        HexFormat hex = HexFormat.of();
        return "x'" + hex.formatHex(data, 0, globalLength) + "',x'"
                + hex.formatHex(data, globalLength, globalLength + branchLength) + "'";
    }

    /** Throws the server's refusal if the account may not read the log. */
    public void tryReading() throws SQLException {
        try (LogDump dump = dump()) {
            dump.read(end(), (event, position) -> false);
        }
    }

    private <T> T ask(ServerPools.Work<T> work) throws SQLException {
        try (Connection connection = servers.connectBriefly(server)) {
            return work.run(connection);
        }
    }

    LogDump dump() throws SQLException {
        return new LogDump(server, servers.dedicated(server));
    }

    String server() {
        return server;
    }
}
