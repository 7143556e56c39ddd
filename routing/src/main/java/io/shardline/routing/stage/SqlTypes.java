package io.shardline.routing.stage;

import io.shardline.protocol.ColumnDefinition;
import io.shardline.protocol.ColumnType;

/** Declares a result column as CREATE TABLE would. */
final class SqlTypes {
    private static final int MAX_PRECISION = 65;
    private static final int MAX_WIDTH = 255;
    private static final int MAX_FRACTION = 6;
    private static final int UUID_LENGTH = 36;

    /** In a derived table, a longer expression becomes TEXT or BLOB. */
    private static final int MAX_COMPUTED_CHARACTERS = 512;

    private SqlTypes() {}

    /**
     * Not for an ENUM or SET.
     *
     * @param computed whether it is an expression's, rather than a table column's
     */
    static String of(ColumnDefinition column, Form form, String charset, int longest, boolean computed) {
        if (form == Form.PRINTED) {
            return column.length() == UUID_LENGTH ? "uuid" : column.length() > UUID_LENGTH ? "inet6" : "inet4";
        }
        String fraction = "(" + Math.min(column.decimals(), MAX_FRACTION) + ")";
        return switch (column.type()) {
            case TINY -> integer("tinyint", column);
            case SHORT -> integer("smallint", column);
            case INT24 -> integer("mediumint", column);
            case LONG -> integer("int", column);
            case LONGLONG -> integer("bigint", column);
            case DECIMAL, NEWDECIMAL -> decimal(column, longest) + sign(column);
            case FLOAT -> approximate("float", column, 0);
            case DOUBLE -> approximate("double", column, longest);
            case YEAR -> "year(" + column.length() + ")";
            case BIT -> "bit(" + Math.min(column.length(), Long.SIZE) + ")";
            case DATE, NEWDATE -> "date";
            case TIME -> "time" + fraction;
            case DATETIME -> "datetime" + fraction;
            case TIMESTAMP -> "timestamp" + fraction;
            case JSON -> "json";
            case GEOMETRY -> "geometry";
            case VECTOR -> "vector(" + column.length() / Float.BYTES + ")";
            case NULL -> "binary(0)";
            case ENUM, SET, VARCHAR, VAR_STRING, STRING, TINY_BLOB, BLOB, MEDIUM_BLOB, LONG_BLOB ->
                string(column, charset, longest, computed);
        };
    }

    private static String integer(String name, ColumnDefinition column) {
        return name + "(" + Math.min(column.length(), MAX_WIDTH) + ")" + sign(column);
    }

    private static String sign(ColumnDefinition column) {
        if (column.has(ColumnDefinition.ZEROFILL)) {
            return " unsigned zerofill";
        }
        return column.has(ColumnDefinition.UNSIGNED) ? " unsigned" : "";
    }

    private static String decimal(ColumnDefinition column, int longest) {
        long digits = Math.max(column.length() - (column.has(ColumnDefinition.UNSIGNED) ? 0 : 1), longest)
                - (column.decimals() > 0 ? 1 : 0);
        return "decimal(" + Math.min(Math.max(digits, Math.max(1, column.decimals())), MAX_PRECISION) + ","
                + column.decimals() + ")";
    }

    private static String approximate(String name, ColumnDefinition column, int longest) {
        if (column.decimals() >= ColumnDefinition.FLOATING_DECIMALS) {
            return name + sign(column);
        }
        long width = Math.max(column.length(), Math.max(longest, column.decimals()));
        return name + "(" + Math.min(width, MAX_WIDTH) + "," + column.decimals() + ")" + sign(column);
    }

    /** An expression is never of fixed length, since CHAR would drop its trailing spaces and BINARY would add zeros. */
    private static String string(ColumnDefinition column, String charset, int longest, boolean computed) {
        boolean binary = charset.equals(ValueType.BINARY);
        int width = Collations.maxBytesPerCharacter(charset);
        long characters = Math.max(column.length() / width, computed || longest > column.length() ? longest : 0);
        boolean small = column.type() == ColumnType.STRING || column.type() == ColumnType.VAR_STRING;
        if (small && (!computed || characters <= MAX_COMPUTED_CHARACTERS)) {
            boolean fixed = column.type() == ColumnType.STRING && !computed;
            return (fixed ? "" : "var") + (binary ? "binary(" : "char(") + characters + ")";
        }
        long bytes = Math.max(column.length(), longest);
        String size = bytes < 1 << 8 ? "tiny" : bytes < 1 << 16 ? "" : bytes < 1 << 24 ? "medium" : "long";
        return size + (binary ? "blob" : "text");
    }
}
