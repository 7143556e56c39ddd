package io.shardline.it.random;

import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * A logical table and the rows that every episode finds in it.
 *
 * @param rule its entry under {@code tables:}, or empty if it is unsharded
 * @param uniqueKeys the primary key first, if {@code hasPrimaryKey}
 * @param lookups the sets of columns by which the proxy finds a row without asking every shard
 * @param rows each as it stands in VALUES
 */
record Table(
        String name,
        String rule,
        List<Column> columns,
        boolean hasPrimaryKey,
        List<List<String>> uniqueKeys,
        List<String> plainKeys,
        List<List<String>> lookups,
        List<String> rows) {
    static final String BROADCAST = "{broadcast: true}";

    /** @param options what follows NULL or NOT NULL in its definition */
    record Column(String name, Domain domain, boolean nullable, String options) {
        boolean mayBeOmitted() {
            return nullable || options.contains("DEFAULT");
        }
    }

    Table withRows(List<String> otherRows) {
        return new Table(name, rule, columns, hasPrimaryKey, uniqueKeys, plainKeys, lookups, otherRows);
    }

    /** The same rows in a table that gives a server no index to plan with. */
    Table withoutKeys() {
        List<Column> bare = columns.stream()
                .map(column -> new Column(column.name, column.domain, column.nullable, ""))
                .toList();
        return new Table(name, rule, bare, false, List.of(), List.of(), lookups, rows);
    }

    boolean isUnique(Column column) {
        return uniqueKeys.stream().anyMatch(key -> key.contains(column.name));
    }

    Relation relation() {
        List<Value> values = columns.stream()
                .map(column -> new Value(
                        column.name, column.domain, lookups.stream().anyMatch(key -> key.contains(column.name))))
                .toList();
        List<Value> identity = hasPrimaryKey
                ? values.stream()
                        .filter(value -> uniqueKeys.get(0).contains(value.sql()))
                        .toList()
                : values.stream().map(Value::exact).toList();
        return new Relation(name, values, identity, rows.size());
    }

    /** The query that finds a row, as a text reply gave it, by some of its columns. */
    String lookup(List<String> by, List<String> row) {
        return IntStream.range(0, columns.size())
                .filter(i -> by.contains(columns.get(i).name))
                .mapToObj(i -> columns.get(i).name
                        + (row.get(i) == null ? " IS NULL" : " = " + literal(columns.get(i), row.get(i))))
                .collect(Collectors.joining(" AND ", "SELECT * FROM " + name + " WHERE ", ""));
    }

    private static String literal(Column column, String value) {
        byte[] bytes = value.getBytes(StandardCharsets.ISO_8859_1);
        return switch (column.domain.family()) {
            case NUMBER, WIDE -> value;
            case BINARY -> "x'" + HexFormat.of().formatHex(bytes) + "'";
            default ->
                "'"
                        + new String(bytes, StandardCharsets.UTF_8)
                                .replace("\\", "\\\\")
                                .replace("'", "''") + "'";
        };
    }

    String create() {
        List<String> parts = new ArrayList<>();
        for (Column column : columns) {
            parts.add(column.name + " " + column.domain.type() + (column.nullable ? " NULL" : " NOT NULL")
                    + column.options);
        }
        for (int i = 0; i < uniqueKeys.size(); i++) {
            parts.add((i == 0 && hasPrimaryKey ? "PRIMARY KEY (" : "UNIQUE (") + String.join(", ", uniqueKeys.get(i))
                    + ")");
        }
        plainKeys.forEach(column -> parts.add("KEY (" + column + ")"));
        return "CREATE TABLE " + name + " (" + String.join(", ", parts) + ") COLLATE utf8mb4_general_ci";
    }

    List<String> fill() {
        return rows.isEmpty() ? List.of() : List.of("INSERT INTO " + name + " VALUES " + String.join(", ", rows));
    }
}
