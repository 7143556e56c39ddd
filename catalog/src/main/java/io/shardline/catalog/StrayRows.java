package io.shardline.catalog;

import com.google.common.base.Ascii;
import com.google.common.base.CharMatcher;
import com.google.common.primitives.Longs;
import io.shardline.protocol.CharacterSet;
import io.shardline.routing.lex.Dialect;
import io.shardline.routing.lex.SqlText;
import io.shardline.routing.placement.Key;
import io.shardline.routing.placement.Literal;
import io.shardline.routing.placement.Placement;
import io.shardline.routing.schema.ColumnSchema;
import io.shardline.routing.schema.LogicalTable;
import io.shardline.routing.schema.TableSchema;
import java.math.BigDecimal;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.StringJoiner;
import java.util.function.IntPredicate;
import java.util.function.ToIntFunction;
import java.util.stream.Collectors;

/** Reads the placing columns of every row of a physical table, and places them as the router would. */
final class StrayRows {
    private static final int FETCH_SIZE = 4096;
    private static final int LONGEST_SHOWN = 80;

    /**
     * A row that is not where it may be.
     *
     * @param row its placing columns with their values
     * @param table the index of the table that it belongs in; -1 for none
     */
    record Stray(String row, int table) {}

    private final Placement placement;
    private final List<ColumnSchema> columns;

    private final ToIntFunction<Key[]> locator;

    StrayRows(LogicalTable table) {
        this(table, Objects.requireNonNull(table.placement())::tableOf);
    }

    /** @param locator gives the table for a row's keys */
    StrayRows(LogicalTable table, ToIntFunction<Key[]> locator) {
        this.locator = locator;
        TableSchema schema = Objects.requireNonNull(table.schema());
        this.placement = Objects.requireNonNull(table.placement());
        this.columns = placement.columns().stream()
                .map(column -> Objects.requireNonNull(schema.column(column.name())))
                .toList();
    }

    /** The first row whose table is not an allowed one. If there is one, the connection is given up. */
    Optional<Stray> first(Connection connection, Location table, IntPredicate allowed) throws SQLException {
        Jdbc jdbc = new Jdbc(connection);
        jdbc.execute("SET time_zone = '+00:00'");
        Dialect dialect = dialect(jdbc);
        try (Statement statement = connection.createStatement()) {
            statement.setFetchSize(FETCH_SIZE);
            ResultSet rows = statement.executeQuery(
                    "SELECT " + columns.stream().map(StrayRows::selected).collect(Collectors.joining(", ")) + " FROM "
                            + table.sql());
            Key[] keys = new Key[columns.size()];
            while (rows.next()) {
                boolean known = true;
                for (int column = 0; known && column < keys.length; column++) {
                    Key key = placement.columns().get(column).stored(literal(rows, column), dialect);
                    known = key != null;
                    if (key != null) {
                        keys[column] = key;
                    }
                }
                int belongs = known ? locator.applyAsInt(keys) : -1;
                boolean stray = !allowed.test(belongs);
                if (stray || Thread.currentThread().isInterrupted()) {
                    Stray found = new Stray(describe(rows), belongs);
                    // Closing a statement would read the rest of its rows.
                    connection.abort(Runnable::run);
                    if (!stray) {
                        throw new SQLException("the check was stopped");
                    }
                    return Optional.of(found);
                }
            }
            return Optional.empty();
        }
    }

    /** For values that were read in UTC. */
    static Dialect dialect(Jdbc jdbc) throws SQLException {
        return new Dialect(CharacterSet.UTF8MB4, Set.of(), jdbc.version(), ZoneOffset.UTC.getRules());
    }

    static String shown(String value) {
        return "'" + CharMatcher.javaIsoControl().replaceFrom(Ascii.truncate(value, LONGEST_SHOWN, "..."), '?') + "'";
    }

    /** The driver would make NULL of a zero date. */
    private static String selected(ColumnSchema column) {
        String name = SqlText.quoteName(column.name());
        return isDate(column) ? "CAST(" + name + " AS CHAR)" : name;
    }

    private static boolean isDate(ColumnSchema column) {
        return column.isTemporal() || column.dataType().equals("timestamp");
    }

    private Literal literal(ResultSet row, int column) throws SQLException {
        String type = columns.get(column).dataType();
        if (type.endsWith("binary")) {
            byte[] bytes = row.getBytes(column + 1);
            return bytes == null ? Literal.NULL : new Literal.Bytes(bytes, false);
        }
        String text = row.getString(column + 1);
        if (text == null) {
            return Literal.NULL;
        }
        if (type.endsWith("char") || isDate(columns.get(column))) {
            return Literal.text(text);
        }
        Long whole = Longs.tryParse(text);
        return whole != null ? new Literal.Whole(whole) : new Literal.Exact(new BigDecimal(text));
    }

    private String describe(ResultSet row) throws SQLException {
        StringJoiner text = new StringJoiner(", ");
        for (int column = 0; column < columns.size(); column++) {
            Literal value = literal(row, column);
            text.add(columns.get(column).name() + " = "
                    + (value instanceof Literal.Text
                            ? shown(row.getString(column + 1))
                            : Ascii.truncate(value.sql(), LONGEST_SHOWN, "...")));
        }
        return text.toString();
    }
}
