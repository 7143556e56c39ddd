package io.shardline.server.catalog;

import io.shardline.routing.schema.ColumnSchema;
import io.shardline.routing.schema.TableSchema;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Reads the definitions of all tables in some schemas with two queries. */
final class Definitions {
    /** A physical table within one server. */
    record Key(String schema, String table) {}

    private static final String COLUMNS = "SELECT table_schema, table_name, column_name, data_type, column_type,"
            + " character_set_name, collation_name, is_nullable, column_default, extra"
            + " FROM information_schema.columns WHERE table_schema IN %s ORDER BY ordinal_position";
    private static final String UNIQUE_KEYS =
            "SELECT table_schema, table_name, index_name, IF(sub_part IS NULL, column_name, NULL)"
                    + " FROM information_schema.statistics WHERE table_schema IN %s AND non_unique = 0"
                    + " ORDER BY index_name <> 'PRIMARY', index_name, seq_in_index";

    private Definitions() {}

    /** MariaDB leaves out the columns of a table that is being altered; such a table keeps its earlier definition. */
    static Map<Key, TableSchema> read(Jdbc jdbc, Map<String, SchemaListing> listings, Map<Key, TableSchema> earlier)
            throws SQLException {
        if (listings.isEmpty()) {
            return Map.of();
        }
        Object[] schemas = listings.keySet().toArray();
        String among = Jdbc.placeholders(schemas.length);
        boolean mariaDb = jdbc.version().mariaDb();
        Map<Key, List<ColumnSchema>> columns = new HashMap<>();
        jdbc.forEach(
                COLUMNS.formatted(among),
                row -> columns.computeIfAbsent(key(row), table -> new ArrayList<>())
                        .add(column(row, mariaDb)),
                schemas);
        Map<Key, Map<String, List<String>>> keys = new HashMap<>();
        jdbc.forEach(
                UNIQUE_KEYS.formatted(among),
                // A prefix or an expression gets the empty name, which keeps the rest from passing for a key.
                row -> keys.computeIfAbsent(key(row), table -> new LinkedHashMap<>())
                        .computeIfAbsent(row.getString(3), index -> new ArrayList<>())
                        .add(Objects.requireNonNullElse(row.getString(4), "")),
                schemas);

        Map<Key, TableSchema> definitions = new HashMap<>();
        Map<TableSchema, TableSchema> shared = new HashMap<>();
        listings.forEach((schema, listing) -> listing.viewsByName().forEach((table, view) -> {
            Key key = new Key(schema, table);
            TableSchema definition = view || columns.containsKey(key)
                    ? new TableSchema(
                            columns.getOrDefault(key, List.of()),
                            List.copyOf(keys.getOrDefault(key, Map.of()).values()),
                            List.copyOf(keys.getOrDefault(key, Map.of()).keySet()),
                            view)
                    : earlier.get(key);
            if (definition != null) {
                definitions.put(key, shared.computeIfAbsent(definition, first -> first));
            }
        }));
        return definitions;
    }

    private static Key key(ResultSet row) throws SQLException {
        return new Key(row.getString(1), row.getString(2));
    }

    private static ColumnSchema column(ResultSet row, boolean mariaDb) throws SQLException {
        String dataType = row.getString(4).toLowerCase(Locale.ROOT);
        boolean nullable = row.getString(8).equals("YES");
        String extra = Objects.requireNonNullElse(row.getString(10), "").toUpperCase(Locale.ROOT);
        String given = row.getString(9);
        return new ColumnSchema(
                row.getString(3),
                dataType,
                row.getString(5),
                row.getString(6),
                row.getString(7),
                nullable,
                mariaDb ? given : mySqlDefault(given, dataType, nullable, extra.contains("DEFAULT_GENERATED")),
                extra.contains("AUTO_INCREMENT"),
                extra.contains("INVISIBLE"),
                extra.contains("VIRTUAL GENERATED") || extra.contains("STORED GENERATED"),
                extra.contains("ON UPDATE"));
    }

    /** MariaDB gives a default as SQL text. MySQL gives the bare value, and SQL NULL for both NULL and none. */
    static @Nullable String mySqlDefault(
            @Nullable String given, String dataType, boolean nullable, boolean expression) {
        if (given == null) {
            return nullable ? "NULL" : null;
        }
        if (expression) {
            return given.startsWith("CURRENT_TIMESTAMP") ? given : "(" + given.replace("\\'", "'") + ")";
        }
        boolean literal = dataType.matches("(tiny|small|medium|big)?int|decimal|float|double|bit")
                || (dataType.endsWith("binary") && given.matches("0x\\p{XDigit}+"));
        return literal ? given : "'" + given.replace("\\", "\\\\").replace("'", "''") + "'";
    }
}
