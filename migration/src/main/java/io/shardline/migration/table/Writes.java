package io.shardline.migration.table;

import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.StringJoiner;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** The statements that write rows of some columns. Each stays far below any usual max_allowed_packet. */
public final class Writes {
    private static final int STATEMENT_LENGTH = 512 << 10;

    /** A value above this goes to a user variable first, in pieces of this size, as its literal may not fit a packet. */
    private static final int PIECE = 256 << 10;

    private final Columns columns;

    public Writes(Columns columns) {
        this.columns = columns;
    }

    /** Each INSERT ends with the suffix, such as an ON DUPLICATE KEY UPDATE clause. */
    public List<String> insert(Part part, List<Row> rows, String suffix) {
        String head = "INSERT INTO " + part.sql() + " (" + columns.sql() + ") VALUES ";
        List<String> statements = new ArrayList<>();
        StringBuilder sql = new StringBuilder();
        for (Row row : rows) {
            if (isAwkward(row)) {
                statements.addAll(alone(row, values -> head + "(" + String.join(",", values) + ")" + suffix));
                continue;
            }
            sql.append(sql.isEmpty() ? head : ",").append('(');
            for (int index = 0; index < columns.list().size(); index++) {
                columns.list().get(index).appendLiteral(sql, row.value(index));
                sql.append(',');
            }
            sql.setCharAt(sql.length() - 1, ')');
            if (sql.length() > STATEMENT_LENGTH) {
                statements.add(sql.append(suffix).toString());
                sql.setLength(0);
            }
        }
        if (!sql.isEmpty()) {
            statements.add(sql.append(suffix).toString());
        }
        return statements;
    }

    private boolean isAwkward(Row row) {
        return row.bytes() > PIECE || hasInvalidEnum(row);
    }

    private boolean hasInvalidEnum(Row row) {
        for (int index = 0; index < columns.list().size(); index++) {
            if (columns.list().get(index).isInvalidEnum(row.value(index))) {
                return true;
            }
        }
        return false;
    }

    /** Gives these columns of the rows that meet the condition this row's values. */
    public List<String> update(Part part, Row row, String condition) {
        return alone(
                row,
                values -> IntStream.range(0, values.size())
                        .mapToObj(index -> columns.list().get(index).sql() + " = " + values.get(index))
                        .collect(Collectors.joining(", ", "UPDATE " + part.sql() + " SET ", " WHERE " + condition)));
    }

    private List<String> alone(Row row, Function<List<String>, String> statement) {
        List<String> statements = new ArrayList<>();
        List<String> values = new ArrayList<>();
        StringJoiner release = new StringJoiner(",", "SET ", "").setEmptyValue("");
        for (int index = 0; index < columns.list().size(); index++) {
            Column column = columns.list().get(index);
            byte[] value = row.value(index);
            if (value == null || value.length <= PIECE) {
                values.add(column.literal(value));
                continue;
            }
            StringJoiner pieces = new StringJoiner(",", "CONCAT(", ")");
            for (int from = 0; from < value.length; from += PIECE) {
                String variable = "@piece_" + index + "_" + from / PIECE;
                statements.add("SET " + variable + " = _binary x'"
                        + HexFormat.of().formatHex(value, from, Math.min(value.length, from + PIECE)) + "'");
                pieces.add(variable);
                release.add(variable + " = NULL");
            }
            values.add(column.fromBytes(pieces.toString(), value));
        }
        statements.addAll(
                hasInvalidEnum(row)
                        ? List.of(ServerPools.LENIENT, statement.apply(values), ServerPools.STRICT)
                        : List.of(statement.apply(values)));
        if (release.length() > 0) {
            statements.add(release.toString());
        }
        return statements;
    }
}
