package io.shardline.catalog;

import com.google.common.base.Strings;
import io.shardline.routing.lex.SqlText;
import io.shardline.routing.schema.BuildMark;
import io.shardline.routing.schema.ColumnSchema;
import io.shardline.routing.schema.ConstraintNames;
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
import java.util.StringJoiner;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The columns, indexes and constraints of some tables, read with a few queries. */
final class TableReading {
    private static final String COLUMNS = "SELECT table_schema, table_name, column_name, data_type, column_type,"
            + " character_set_name, collation_name, is_nullable, column_default, extra, generation_expression"
            + " FROM information_schema.columns WHERE table_schema IN %s ORDER BY ordinal_position";
    private static final String OPTIONS =
            "SELECT table_schema, table_name, table_collation, engine, table_comment FROM information_schema.tables WHERE table_schema IN %s";
    private static final String INDEXES =
            "SELECT table_schema, table_name, index_name, column_name, sub_part, non_unique"
                    + " FROM information_schema.statistics WHERE table_schema IN %s"
                    + " ORDER BY index_name <> 'PRIMARY', index_name, seq_in_index";
    private static final String FOREIGN_KEYS =
            "SELECT table_schema, table_name, column_name, referenced_column_name, constraint_name"
                    + " FROM information_schema.key_column_usage WHERE table_schema IN %s AND referenced_column_name IS NOT NULL";
    private static final String CASCADES = "SELECT constraint_schema, table_name"
            + " FROM information_schema.referential_constraints WHERE constraint_schema IN %s"
            + " AND (update_rule NOT IN ('RESTRICT', 'NO ACTION') OR delete_rule NOT IN ('RESTRICT', 'NO ACTION'))";
    private static final String MARIADB_CHECKS = "SELECT constraint_schema, table_name, check_clause, constraint_name"
            + " FROM information_schema.check_constraints WHERE constraint_schema IN %s";
    private static final String MYSQL_CHECKS = "SELECT table_schema, table_name, check_clause, constraint_name"
            + " FROM information_schema.table_constraints JOIN information_schema.check_constraints"
            + " USING (constraint_schema, constraint_name) WHERE constraint_type = 'CHECK' AND table_schema IN %s";

    private static final String FOREIGN_KEY = "foreign key ";
    private static final String TO = " to ";

    private static final class Table {
        final List<ColumnSchema> columns = new ArrayList<>();
        final List<String> columnLines = new ArrayList<>();
        final Map<String, List<String>> uniqueKeys = new LinkedHashMap<>();
        final Map<String, StringJoiner> indexes = new LinkedHashMap<>();
        final List<String> constraints = new ArrayList<>();
        final Map<ConstraintNames.Marked, String> marked = new HashMap<>();

        @Nullable
        String collation;

        @Nullable
        BuildMark mark;

        boolean cascades;

        void addConstraint(String line, String name) {
            constraints.add(line);
            ConstraintNames.Marked.of(name, false).ifPresent(found -> marked.put(found, name));
        }
    }

    private final Map<Definitions.Key, Table> tables = new HashMap<>();
    private final boolean mariaDb;

    TableReading(Jdbc jdbc, Selection selection) throws SQLException {
        // Not by the greeting, in which a proxy announces another product.
        mariaDb = jdbc.number("SELECT VERSION() LIKE '%MariaDB%'") == 1;
        selection.forEach(
                jdbc,
                mariaDb ? MARIADB_CHECKS : MYSQL_CHECKS,
                row -> table(row).addConstraint(check(row.getString(3)), row.getString(4)));
        selection.forEach(
                jdbc,
                FOREIGN_KEYS,
                row -> table(row)
                        .addConstraint(FOREIGN_KEY + row.getString(3) + TO + row.getString(4), row.getString(5)));
        if (tables.values().stream()
                .flatMap(table -> table.constraints.stream())
                .anyMatch(TableReading::isForeignKey)) {
            selection.forEach(jdbc, CASCADES, row -> table(row).cascades = true);
        }
        selection.forEach(jdbc, COLUMNS, this::addColumn);
        selection.forEach(jdbc, INDEXES, this::addIndexPart);
        selection.forEach(jdbc, OPTIONS, this::addOptions);
    }

    static boolean isIndex(String outlineLine) {
        return outlineLine.startsWith("index ") || outlineLine.startsWith("unique index ");
    }

    static boolean isForeignKey(String outlineLine) {
        return outlineLine.startsWith(FOREIGN_KEY);
    }

    /** Whether a line of an outline may be that of a foreign key to a column of this name. */
    static boolean refersTo(String line, String column) {
        return isForeignKey(line) && line.toLowerCase(Locale.ROOT).endsWith(TO + column.toLowerCase(Locale.ROOT));
    }

    private void addOptions(ResultSet row) throws SQLException {
        Table table = table(row);
        table.collation = row.getString(3);
        table.mark = BuildMark.parse(row.getString(5));
        table.constraints.add("engine " + row.getString(4) + " and default collation " + table.collation);
    }

    private static String check(String clause) {
        return "check " + clause;
    }

    private Table table(ResultSet row) throws SQLException {
        return table(Definitions.Key.of(row));
    }

    private Table table(Definitions.Key key) {
        return tables.computeIfAbsent(key, first -> new Table());
    }

    /** MySQL puts a backslash before each quote. */
    private @Nullable String expression(@Nullable String given) {
        return given == null || mariaDb ? given : Strings.emptyToNull(given.replaceAll("\\\\(['\\\\])", "$1"));
    }

    private void addColumn(ResultSet row) throws SQLException {
        Table table = table(row);
        String name = row.getString(3);
        String dataType = row.getString(4).toLowerCase(Locale.ROOT);
        boolean json = dataType.equals("longtext")
                && table.constraints.contains(check("json_valid(" + SqlText.quoteName(name) + ")"));
        boolean nullable = row.getString(8).equals("YES");
        String extra = Objects.requireNonNullElse(row.getString(10), "").toUpperCase(Locale.ROOT);
        String given = row.getString(9);
        ColumnSchema column = new ColumnSchema(
                name,
                json ? "json" : dataType,
                row.getString(5),
                row.getString(6),
                row.getString(7),
                nullable,
                mariaDb
                        ? given
                        : ColumnSchema.mySqlDefault(given, dataType, nullable, extra.contains("DEFAULT_GENERATED")),
                extra.contains("AUTO_INCREMENT"),
                extra.contains("INVISIBLE"),
                extra.contains("VIRTUAL GENERATED") || extra.contains("STORED GENERATED"),
                extra.contains("ON UPDATE"),
                expression(row.getString(11)));
        table.columns.add(column);
        table.columnLines.add(Stream.of(
                        "column",
                        name,
                        column.columnType(),
                        column.collation(),
                        nullable ? null : "NOT NULL",
                        given == null ? null : "DEFAULT " + given,
                        extra,
                        row.getString(11))
                .filter(part -> !Strings.isNullOrEmpty(part))
                .collect(Collectors.joining(" ")));
    }

    private void addIndexPart(ResultSet row) throws SQLException {
        Table table = table(row);
        String index = row.getString(3);
        String column = Objects.requireNonNullElse(row.getString(4), "");
        String prefix = row.getString(5);
        boolean unique = row.getInt(6) == 0;
        if (unique) {
            // A prefix or an expression gets the empty name, which keeps the rest from passing for a key.
            table.uniqueKeys.computeIfAbsent(index, first -> new ArrayList<>()).add(prefix == null ? column : "");
        }
        ConstraintNames.Marked.of(index, true).ifPresent(found -> table.marked.put(found, index));
        String start = (unique ? "unique index " : "index ") + ConstraintNames.withoutCopyMark(index) + " (";
        table.indexes
                .computeIfAbsent(index, first -> new StringJoiner(", ", start, ")"))
                .add(prefix == null ? column : column + "(" + prefix + ")");
    }

    boolean has(Definitions.Key key) {
        return !table(key).columns.isEmpty();
    }

    TableSchema schema(Definitions.Key key, boolean view) {
        Table table = table(key);
        return new TableSchema(
                table.columns,
                List.copyOf(table.uniqueKeys.values()),
                List.copyOf(table.uniqueKeys.keySet()),
                view,
                table.collation,
                table.cascades,
                table.mark);
    }

    Map<ConstraintNames.Marked, String> markedNames(Definitions.Key key) {
        return Map.copyOf(table(key).marked);
    }

    List<String> outline(Definitions.Key key) {
        Table table = table(key);
        Stream<String> unordered =
                Stream.concat(table.indexes.values().stream().map(StringJoiner::toString), table.constraints.stream());
        return Stream.concat(table.columnLines.stream(), unordered.sorted()).toList();
    }
}
