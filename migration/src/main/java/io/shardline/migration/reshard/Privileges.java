package io.shardline.migration.reshard;

import io.shardline.catalog.Jdbc;
import io.shardline.migration.copy.Preflight;
import io.shardline.routing.lex.SqlText;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.SQLNonTransientConnectionException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;

/**
 * Finds the privileges that a move lacks. A server checks them before it looks for a table, so a statement on a table that
 * does not exist shows what the account may do, through whichever roles and wildcards, and changes nothing.
 */
final class Privileges {
    /** Access denied: to a schema, to a table, to a column, for want of a global privilege; and XA RECOVER's own way. */
    private static final Set<Integer> DENIED = Set.of(1044, 1142, 1143, 1227, 1401);

    private record Probe(String privilege, String statement) {}

    private static final List<Probe> ON_A_SCHEMA = List.of(
            new Probe("SELECT", "SELECT 1 FROM %s"),
            new Probe("INSERT", "INSERT INTO %s VALUES ()"),
            new Probe("UPDATE", "UPDATE %s SET a = 1"),
            new Probe("DELETE", "DELETE FROM %s"),
            new Probe("CREATE", "CREATE TABLE %s LIKE %1$s"),
            new Probe("ALTER", "ALTER TABLE %s COMMENT ''"),
            new Probe("DROP", "TRUNCATE TABLE %s"));

    private static final List<Probe> GLOBAL = List.of(
            new Probe("PROCESS", "SELECT COUNT(*) FROM information_schema.innodb_trx"),
            new Probe("XA_RECOVER_ADMIN", "XA RECOVER"));

    private Privileges() {}

    static List<Preflight.Problem> missing(String server, Connection connection, Set<String> schemas)
            throws SQLException {
        String account = new Jdbc(connection)
                .list("SELECT CURRENT_USER()", row -> row.getString(1))
                .get(0);
        int at = account.lastIndexOf('@');
        String grantee =
                SqlText.quoteName(account.substring(0, at)) + "@" + SqlText.quoteName(account.substring(at + 1));
        Map<String, List<String>> lacking = new LinkedHashMap<>();
        lacking.put("*.*", denied(connection, GLOBAL, ""));
        for (String schema : schemas) {
            String quoted = SqlText.quoteName(schema);
            lacking.put(
                    quoted + ".*",
                    denied(
                            connection,
                            ON_A_SCHEMA,
                            quoted + "." + SqlText.quoteName(UUID.randomUUID().toString())));
        }
        lacking.values().removeIf(List::isEmpty);
        return lacking.entrySet().stream()
                .map(scope -> {
                    String what = String.join(", ", scope.getValue()) + " ON " + scope.getKey();
                    return new Preflight.Problem(
                            "the account on server " + server + " lacks " + what, "GRANT " + what + " TO " + grantee);
                })
                .toList();
    }

    private static List<String> denied(Connection connection, List<Probe> probes, String absentTable)
            throws SQLException {
        List<String> denied = new ArrayList<>();
        try (Statement statement = connection.createStatement()) {
            statement.setEscapeProcessing(false);
            for (Probe probe : probes) {
                try {
                    statement.execute(probe.statement().formatted(absentTable));
                } catch (SQLException e) {
                    if (DENIED.contains(e.getErrorCode())) {
                        denied.add(probe.privilege());
                    } else if (e instanceof SQLNonTransientConnectionException) {
                        throw e;
                    }
                }
            }
        }
        return denied;
    }
}
