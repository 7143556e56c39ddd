package io.shardline.catalog;

import io.shardline.routing.lex.SqlText;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Collectors;

/**
 * A foreign key of one physical table.
 *
 * @param actions its ON DELETE and ON UPDATE clauses, where they are not the server's default
 */
record ForeignKeyPart(
        Location child,
        String name,
        List<String> columns,
        Location parent,
        List<String> parentColumns,
        String actions) {
    private static final String COLUMNS =
            "SELECT table_schema, table_name, constraint_name, column_name, referenced_table_schema,"
                    + " referenced_table_name, referenced_column_name FROM information_schema.key_column_usage"
                    + " WHERE referenced_table_name IS NOT NULL AND %s ORDER BY 1, 2, 3, ordinal_position";
    private static final String RULES =
            "SELECT constraint_schema, table_name, constraint_name, delete_rule, update_rule"
                    + " FROM information_schema.referential_constraints WHERE %s";

    /** Those of the tables in one schema, which is given by any table in it. */
    static List<ForeignKeyPart> in(Jdbc jdbc, Location place) throws SQLException {
        return read(jdbc, place, "table_schema = ?", "constraint_schema = ?", place.schema());
    }

    /** Those of the server that a table lies on. MariaDB opens every table for this. */
    static List<ForeignKeyPart> onServerOf(Jdbc jdbc, Location place) throws SQLException {
        return read(jdbc, place, "TRUE", "TRUE");
    }

    private static List<ForeignKeyPart> read(
            Jdbc jdbc, Location place, String ofColumns, String ofRules, Object... parameters) throws SQLException {
        String usual = jdbc.version().mariaDb() ? "RESTRICT" : "NO ACTION";
        Map<List<String>, String> actions = new HashMap<>();
        jdbc.forEach(
                RULES.formatted(ofRules),
                row -> actions.put(
                        identity(row),
                        (row.getString(4).equals(usual) ? "" : " ON DELETE " + row.getString(4))
                                + (row.getString(5).equals(usual) ? "" : " ON UPDATE " + row.getString(5))),
                parameters);
        Map<List<String>, ForeignKeyPart> keys = new LinkedHashMap<>();
        if (!actions.isEmpty()) {
            jdbc.forEach(
                    COLUMNS.formatted(ofColumns),
                    row -> {
                        List<String> identity = identity(row);
                        keys.putIfAbsent(
                                identity,
                                new ForeignKeyPart(
                                        new Location(
                                                place.server(), place.serverId(), row.getString(1), row.getString(2)),
                                        row.getString(3),
                                        new ArrayList<>(),
                                        new Location(
                                                place.server(), place.serverId(), row.getString(5), row.getString(6)),
                                        new ArrayList<>(),
                                        actions.getOrDefault(identity, "")));
                        ForeignKeyPart key = Objects.requireNonNull(keys.get(identity));
                        key.columns.add(row.getString(4));
                        key.parentColumns.add(row.getString(7));
                    },
                    parameters);
        }
        return List.copyOf(keys.values());
    }

    private static List<String> identity(ResultSet row) throws SQLException {
        return List.of(row.getString(1), row.getString(2), row.getString(3));
    }

    boolean cascades() {
        return actions.contains("CASCADE") || actions.contains("SET");
    }

    /** The same key between other tables. */
    ForeignKeyPart between(Location otherChild, Location otherParent) {
        return new ForeignKeyPart(
                otherChild, ConstraintNamer.on(otherChild, name, child), columns, otherParent, parentColumns, actions);
    }

    String definition(String givenName) {
        return "CONSTRAINT " + SqlText.quoteName(givenName) + " FOREIGN KEY " + quoted(columns) + " REFERENCES "
                + parent.sql() + " " + quoted(parentColumns) + actions;
    }

    private static String quoted(List<String> names) {
        return names.stream().map(SqlText::quoteName).collect(Collectors.joining(", ", "(", ")"));
    }
}
