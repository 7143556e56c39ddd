package io.shardline.routing.transfer;

import com.google.common.base.CharMatcher;
import com.google.common.collect.Lists;
import io.shardline.protocol.ErrorCode;
import io.shardline.protocol.SqlException;
import io.shardline.routing.lex.Dialect;
import io.shardline.routing.lex.SqlMode;
import io.shardline.routing.lex.SqlText;
import io.shardline.routing.plan.Route;
import io.shardline.routing.plan.StoredRows;
import io.shardline.routing.scan.Splice;
import io.shardline.routing.schema.ColumnSchema;
import io.shardline.routing.schema.LogicalTable;
import io.shardline.routing.schema.TableSchema;
import io.shardline.routing.stage.StagedColumn;
import io.shardline.routing.stage.StagedTable;
import io.shardline.routing.stage.Staging;
import io.shardline.routing.stage.ValueType;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * A temporary table with the columns of a logical one. A server runs a write on it, and so tells which rows the write
 * makes, with its own conversions, defaults, warnings and errors, before the proxy puts them where they belong.
 * Generated columns are plain ones here; they, the checks and the foreign keys are left to the real tables.
 */
public final class TableCopy {
    /** A further column of loaded rows, for the caller's own use. */
    public static final String POSITION = "_shardline_position";

    private static final String ROW = "_shardline_row";

    private final LogicalTable table;
    private final TableSchema schema;
    private final List<ValueType> types;

    public TableCopy(LogicalTable table) {
        this.table = table;
        this.schema = Objects.requireNonNull(table.schema());
        this.types = schema.columns().stream().map(ValueType::of).toList();
    }

    /** Selects every column exactly, from the copy or from a real table. */
    public String selectList() {
        return IntStream.range(0, types.size())
                .mapToObj(i -> types.get(i)
                        .fetch(SqlText.quoteName(schema.columns().get(i).name())))
                .collect(Collectors.joining(", "));
    }

    /** A column's value in a row that starts with the {@link #selectList}. */
    public String literal(List<byte @Nullable []> row, ColumnSchema column) {
        int index = schema.columns().indexOf(column);
        return literal(row, index);
    }

    public String literal(List<byte @Nullable []> row, int column) {
        return types.get(column).literal(row.get(column));
    }

    /** For each unique key in turn, the condition for a row to conflict with this one; empty where it has a NULL. */
    public List<String> conflicts(List<byte @Nullable []> row) {
        List<String> conditions = new ArrayList<>();
        for (List<String> key : schema.uniqueKeys()) {
            List<String> equalities = new ArrayList<>();
            for (String name : key) {
                ColumnSchema column = schema.column(name);
                if (column == null || column.generated()) {
                    throw ErrorCode.UNSUPPORTED.exception("resolving these conflicts in '" + table.name()
                            + "', which has a unique key on a prefix, an expression or a generated column");
                }
                if (row.get(schema.columns().indexOf(column)) != null) {
                    equalities.add(SqlText.quoteName(name) + " = " + literal(row, column));
                }
            }
            conditions.add(equalities.size() == key.size() ? String.join(" AND ", equalities) : "");
        }
        return conditions;
    }

    /** The logical table, as a step's statement names it. */
    public String logicalName() {
        return SqlText.quoteName(table.database()) + "." + SqlText.quoteName(table.name());
    }

    /** Whether the catalog may have lost part of a column's default, so that only a real table can give it. */
    public static boolean hasDoubtfulDefault(ColumnSchema column) {
        String text = column.defaultValue();
        // information_schema shows a question mark for what utf8mb3 lacks, and MySQL's cuts binary strings at a zero.
        return text != null && (text.contains("?") || text.startsWith("0x"));
    }

    public static SqlException doubted(ColumnSchema column) {
        return ErrorCode.UNSUPPORTED.exception("the default of '" + column.name()
                + "' here, since information_schema may show it inexactly; give the value");
    }

    /**
     * Inserts into an empty copy without unique keys, and gives the rows in their order.
     *
     * @param optional the columns that need no value here
     * @param insert makes the statement, given the copy's name
     * @param rowsBefore what is added to the number of a row in a warning or an error
     */
    public Route inserted(
            Predicate<ColumnSchema> optional, Function<String, byte[]> insert, long rowsBefore, Dialect dialect) {
        List<String> definitions = new ArrayList<>();
        for (ColumnSchema column : schema.columns()) {
            if (column.autoIncrement()) {
                // A later value of the row that reads the id sees 0, since ids are generated last.
                definitions.add(
                        typed(column) + (dialect.has(SqlMode.NO_AUTO_VALUE_ON_ZERO) ? " NULL" : " NULL DEFAULT 0"));
            } else {
                definitions.add(optional.test(column) ? typed(column) + " NULL" : declared(column));
            }
        }
        definitions.add("PRIMARY KEY (" + ROW + ")");
        return trial(List.of(), definitions, insert, selectList(), rowsBefore, dialect);
    }

    /**
     * Updates a copy of some rows in the order of their positions, and gives them in the order in which they came.
     *
     * @param rows each the {@link #selectList} and then a {@link #POSITION}
     * @param update makes the statement up to its WHERE, given the copy's name
     * @param alsoSelected what follows the select list in each row of the result
     */
    public Route updated(StoredRows rows, Function<String, Splice> update, String alsoSelected, Dialect dialect) {
        List<String> definitions = new ArrayList<>(Lists.transform(schema.columns(), TableCopy::declared));
        boolean primary = false;
        for (List<String> key : schema.uniqueKeys()) {
            if (key.stream().map(schema::column).allMatch(TableCopy::fitsKey)) {
                primary |= schema.isPrimary(key);
                String name = schema.isPrimary(key)
                        ? "PRIMARY KEY"
                        : "UNIQUE KEY "
                                + SqlText.quoteName(schema.uniqueKeyNames()
                                        .get(schema.uniqueKeys().indexOf(key)));
                definitions.add(
                        key.stream().map(SqlText::quoteName).collect(Collectors.joining(", ", name + " (", ")")));
            }
        }
        definitions.add((primary ? "UNIQUE KEY (" : "PRIMARY KEY (") + ROW + ")");
        return trial(
                List.of(rows),
                definitions,
                // The key and the LIMIT satisfy sql_safe_updates.
                name -> update.apply(name)
                        .text(" WHERE " + ROW + " > 0 ORDER BY " + POSITION + " LIMIT " + Long.MAX_VALUE)
                        .toBytes(),
                alsoSelected.isEmpty() ? selectList() : selectList() + ", " + alsoSelected,
                0,
                dialect);
    }

    private static boolean fitsKey(@Nullable ColumnSchema column) {
        return column != null && !column.generated() && !column.dataType().matches(".*(text|blob|json)");
    }

    private Route trial(
            List<StoredRows> rows,
            List<String> definitions,
            Function<String, byte[]> write,
            String selected,
            long rowsBefore,
            Dialect dialect) {
        List<StagedColumn> columns =
                new ArrayList<>(Lists.transform(schema.columns(), each -> StagedColumn.of(table, each)));
        columns.add(StagedColumn.computed(
                POSITION,
                ValueType.of(
                        new ColumnSchema(POSITION, "int", "int", null, null, true, null, false, false, false, false))));
        Staging staging = new Staging(dialect, 0);
        String name = staging.declared(
                new StagedTable(columns, List.of(), List.of(), rows),
                ROW + " bigint NOT NULL AUTO_INCREMENT, " + POSITION + " int, " + String.join(", ", definitions));
        byte[] query = ("SELECT " + selected + " FROM " + name + " ORDER BY " + ROW)
                .getBytes(dialect.charset().java());
        return new Route.Evaluate(staging.trial(
                write.apply(name), query, table.physicalTables().get(0).shard(), rowsBefore));
    }

    private static String typed(ColumnSchema column) {
        String collation = column.collation();
        return SqlText.quoteName(column.name()) + " " + column.columnType()
                + (collation == null ? "" : " COLLATE " + SqlText.quoteName(collation));
    }

    private static String declared(ColumnSchema column) {
        if (column.generated()) {
            return typed(column) + " NULL";
        }
        String fraction = "(" + CharMatcher.inRange('0', '9').retainFrom(column.columnType()) + ")";
        return typed(column)
                + (column.nullable() ? " NULL" : " NOT NULL")
                + (column.defaultValue() == null ? "" : " DEFAULT " + column.defaultValue())
                + (column.onUpdate() ? " ON UPDATE CURRENT_TIMESTAMP" + fraction : "");
    }
}
