package io.shardline.it.harness;

import io.shardline.local.DatabaseServer;
import io.shardline.local.Product;
import io.shardline.local.Wait;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;

/** Makes a shared server as good as new: no sessions, branches, schemas, extra accounts, replication or binary log. */
final class ServerReset {
    private static final int NO_SUCH_THREAD = 1094;
    private static final int BRANCH_ROLLED_BACK = 1402;
    private static final String OTHER_SESSIONS = "SELECT id FROM information_schema.processlist"
            + " WHERE id <> CONNECTION_ID() AND user NOT IN ('system user', 'event_scheduler')";
    private static final String DROP_SCHEMAS = "SELECT CONCAT('DROP SCHEMA `', REPLACE(schema_name, '`', '``'), '`')"
            + " FROM information_schema.schemata"
            + " WHERE schema_name NOT IN ('mysql', 'sys', 'information_schema', 'performance_schema')";
    private static final String DROP_ACCOUNTS = "SELECT CONCAT('DROP USER ', QUOTE(user), '@', QUOTE(host))"
            + " FROM mysql.user WHERE host <> '' AND user NOT LIKE '%.%' AND user NOT IN ('root', 'mysql',"
            + " 'healthcheck', '" + DatabaseServer.ADMIN.user() + "', '" + DatabaseServer.PROXY.user() + "')";

    private ServerReset() {}

    static void reset(DatabaseServer server) throws SQLException {
        server.start();
        try (Connection connection = server.connect()) {
            Sql.execute(connection, "STOP REPLICA", "RESET REPLICA ALL", "SET GLOBAL read_only = OFF");
            killOtherSessions(connection);
            for (String xid : preparedBranches(connection)) {
                rollBack(connection, xid);
            }
            Sql.execute(connection, "SET sql_log_bin = 0, foreign_key_checks = 0, lock_wait_timeout = 30");
            for (String query : List.of(DROP_SCHEMAS, DROP_ACCOUNTS)) {
                Sql.execute(connection, Sql.column(connection, query).toArray(String[]::new));
            }
            if (server.product() == Product.MARIADB) {
                Sql.execute(connection, "RESET MASTER", "SET GLOBAL gtid_slave_pos = ''");
            } else {
                boolean before84 = Sql.value(connection, "SELECT VERSION()").startsWith("8.0.");
                Sql.execute(connection, before84 ? "RESET MASTER" : "RESET BINARY LOGS AND GTIDS");
            }
        }
    }

    private static void killOtherSessions(Connection connection) {
        Wait.until("the server's other sessions have ended", () -> {
            List<String> sessions = Sql.column(connection, OTHER_SESSIONS);
            for (String id : sessions) {
                executeIgnoring(NO_SUCH_THREAD, connection, "KILL " + id);
            }
            return sessions.isEmpty();
        });
    }

    private static List<String> preparedBranches(Connection connection) throws SQLException {
        List<String> xids = new ArrayList<>();
        try (Statement statement = connection.createStatement();
                ResultSet branch = statement.executeQuery("XA RECOVER")) {
            while (branch.next()) {
                String data = HexFormat.of().formatHex(branch.getBytes("data"));
                int split = 2 * branch.getInt("gtrid_length");
                xids.add("x'%s', x'%s', %d"
                        .formatted(data.substring(0, split), data.substring(split), branch.getLong("formatID")));
            }
        }
        return xids;
    }

    private static void rollBack(Connection connection, String xid) throws SQLException {
        // MariaDB answers "rolled back" with an error for a branch that changed nothing.
        executeIgnoring(BRANCH_ROLLED_BACK, connection, "XA ROLLBACK " + xid);
    }

    private static void executeIgnoring(int errorCode, Connection connection, String sql) throws SQLException {
        try {
            Sql.execute(connection, sql);
        } catch (SQLException e) {
            if (e.getErrorCode() != errorCode) {
                throw e;
            }
        }
    }
}
