package io.shardline.migration.table;

import io.shardline.routing.schema.TableSchema;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.StringJoiner;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Some columns of a table in a fixed order: what the values of a {@link Row} mean. */
public final class Columns {
    private final List<Column> list;

    private Columns(List<Column> list) {
        this.list = list;
    }

    /** The columns with these names, each once. */
    public static Columns of(TableSchema table, Collection<String> names) {
        return new Columns(names.stream()
                .map(name -> Objects.requireNonNull(table.column(name), name))
                .distinct()
                .map(Column::new)
                .toList());
    }

    public List<Column> list() {
        return list;
    }

    public List<String> names() {
        return list.stream().map(Column::name).toList();
    }

    /** The quoted names, as for ORDER BY. */
    public String sql() {
        return list.stream().map(Column::sql).collect(Collectors.joining(","));
    }

    /** The select list whose fields {@link #read} takes. */
    public String selectList() {
        return list.stream().map(Column::select).collect(Collectors.joining(","));
    }

    /** Reads the first fields of the current row. */
    public Row read(ResultSet result) throws SQLException {
        byte[] @Nullable [] values = new byte[list.size()][];
        for (int index = 0; index < values.length; index++) {
            values[index] = list.get(index).read(result, index + 1);
        }
        return new Row(values);
    }

    /** Where these columns are among this list's, for {@link Row#project}. */
    public int[] indexesOf(List<String> names) {
        return names.stream()
                .mapToInt(name -> IntStream.range(0, list.size())
                        .filter(index -> list.get(index).name().equalsIgnoreCase(name))
                        .findFirst()
                        .orElseThrow(() -> new IllegalArgumentException("no column " + name)))
                .toArray();
    }

    /** A condition that holds for the rows that equal one of these, as the server compares; NULL equals NULL. */
    public String matching(Collection<Row> rows) {
        Map<List<String>, List<Row>> groups = new LinkedHashMap<>();
        for (Row row : rows) {
            List<String> apart = new ArrayList<>();
            for (int index = 0; index < list.size(); index++) {
                if (standsApart(index, row)) {
                    apart.add(
                            row.value(index) == null
                                    ? list.get(index).sql() + " IS NULL"
                                    : comparison(index, "=", row));
                }
            }
            groups.computeIfAbsent(apart, first -> new ArrayList<>()).add(row);
        }
        StringJoiner any = new StringJoiner(" OR ", "(", ")").setEmptyValue("FALSE");
        groups.forEach((apart, alike) -> any.add(matching(apart, alike)));
        return any.toString();
    }

    /** In a row constructor NULL equals nothing, and MySQL compares an ENUM or a SET as text, even with a number. */
    private boolean standsApart(int column, Row row) {
        return row.value(column) == null || list.get(column).isNumbered();
    }

    private String matching(List<String> apart, List<Row> rows) {
        StringJoiner all = new StringJoiner(" AND ");
        apart.forEach(all::add);
        int[] given = IntStream.range(0, list.size())
                .filter(index -> !standsApart(index, rows.get(0)))
                .toArray();
        if (rows.size() == 1) {
            // A row constructor with one row is not planned as a lookup in every statement.
            Arrays.stream(given).forEach(index -> all.add(comparison(index, "=", rows.get(0))));
        } else if (given.length > 0) {
            StringBuilder sql = new StringBuilder(Arrays.stream(given)
                    .mapToObj(index -> list.get(index).sql())
                    .collect(Collectors.joining(",", "(", ") IN (")));
            for (Row row : rows) {
                sql.append(given.length > 1 ? "(" : "");
                for (int index : given) {
                    list.get(index).appendLiteral(sql, row.value(index));
                    sql.append(',');
                }
                sql.setLength(sql.length() - 1);
                sql.append(given.length > 1 ? ")," : ",");
            }
            sql.setCharAt(sql.length() - 1, ')');
            all.add(sql);
        }
        return all.toString();
    }

    String comparison(int column, String operator, Row row) {
        return list.get(column).compare(operator, row.value(column));
    }

    /** Such as {@code id=7, name='Ann'}. */
    public String show(Row row) {
        return IntStream.range(0, list.size())
                .mapToObj(
                        index -> list.get(index).name() + "=" + list.get(index).show(row.value(index)))
                .collect(Collectors.joining(", "));
    }
}
