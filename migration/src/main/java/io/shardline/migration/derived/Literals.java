package io.shardline.migration.derived;

import com.google.common.base.CharMatcher;
import com.google.common.collect.Comparators;
import io.shardline.migration.verify.Spool;
import io.shardline.routing.lex.SqlText;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.sql.ResultSet;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.sql.Types;
import java.util.Comparator;
import java.util.List;

/** One row of values as SQL: a unit, or the image of a changed row. */
record Literals(List<String> values) implements Spool.Item {
    static final String NULL = "NULL";
    static final Comparator<Literals> ORDER = Comparator.comparing(
            Literals::values,
            Comparators.<String, String>lexicographical(
                    Comparator.comparingInt(String::length).thenComparing(Comparator.naturalOrder())));

    private static final int OVERHEAD = 64;
    private static final CharMatcher PLAIN =
            CharMatcher.inRange(' ', '~').and(CharMatcher.noneOf("'\\")).precomputed();

    /** Each field's type, for {@link #of}. */
    static int[] typesOf(ResultSet result) throws SQLException {
        ResultSetMetaData fields = result.getMetaData();
        int[] types = new int[fields.getColumnCount()];
        for (int field = 0; field < types.length; field++) {
            types[field] = fields.getColumnType(field + 1);
        }
        return types;
    }

    static boolean isBinary(int type) {
        return switch (type) {
            case Types.BINARY, Types.VARBINARY, Types.LONGVARBINARY, Types.BLOB, Types.BIT, Types.BOOLEAN -> true;
            default -> false;
        };
    }

    static boolean isApproximate(int type) {
        return type == Types.DOUBLE || type == Types.FLOAT || type == Types.REAL;
    }

    /** These fields of the current row, counted from 0. */
    static Literals of(ResultSet row, int[] types, int[] fields) throws SQLException {
        String[] values = new String[fields.length];
        for (int index = 0; index < fields.length; index++) {
            values[index] = literal(row, fields[index] + 1, types[fields[index]]);
        }
        return new Literals(List.of(values));
    }

    private static String literal(ResultSet row, int field, int type) throws SQLException {
        if (isBinary(type)) {
            byte[] bytes = row.getBytes(field);
            return bytes == null ? NULL : SqlText.hexString("binary", bytes);
        }
        String text = row.getString(field);
        if (text == null) {
            return NULL;
        }
        if (isApproximate(type)) {
            return text.contains("e") || text.contains("E") ? text : text + "e0";
        }
        return switch (type) {
            case Types.TINYINT, Types.SMALLINT, Types.INTEGER, Types.BIGINT, Types.DECIMAL, Types.NUMERIC -> text;
            default -> PLAIN.matchesAllOf(text) ? "'" + text + "'" : SqlText.hexString(text);
        };
    }

    static Literals read(DataInput in) throws IOException {
        String[] values = new String[in.readInt()];
        for (int index = 0; index < values.length; index++) {
            byte[] text = new byte[in.readInt()];
            in.readFully(text);
            values[index] = new String(text, StandardCharsets.US_ASCII);
        }
        return new Literals(List.of(values));
    }

    @Override
    public void write(DataOutput out) throws IOException {
        out.writeInt(values.size());
        for (String value : values) {
            out.writeInt(value.length());
            out.write(value.getBytes(StandardCharsets.US_ASCII));
        }
    }

    @Override
    public int weight() {
        int weight = OVERHEAD;
        for (String value : values) {
            weight += OVERHEAD + value.length();
        }
        return weight;
    }
}
