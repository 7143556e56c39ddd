package io.shardline.routing.schema;

import org.jspecify.annotations.Nullable;

/**
 * A column, as information_schema describes it.
 *
 * @param dataType such as {@code bigint}; {@code json} also for the LONGTEXT that MariaDB declares JSON as
 * @param columnType such as {@code bigint(20) unsigned}
 * @param defaultValue as SQL text, with strings quoted; null where the column has no default
 * @param expression that of a generated column, where it is known
 */
public record ColumnSchema(
        String name,
        String dataType,
        String columnType,
        @Nullable String charset,
        @Nullable String collation,
        boolean nullable,
        @Nullable String defaultValue,
        boolean autoIncrement,
        boolean invisible,
        boolean generated,
        boolean onUpdate,
        @Nullable String expression) {

    public ColumnSchema(
            String name,
            String dataType,
            String columnType,
            @Nullable String charset,
            @Nullable String collation,
            boolean nullable,
            @Nullable String defaultValue,
            boolean autoIncrement,
            boolean invisible,
            boolean generated,
            boolean onUpdate) {
        this(
                name,
                dataType,
                columnType,
                charset,
                collation,
                nullable,
                defaultValue,
                autoIncrement,
                invisible,
                generated,
                onUpdate,
                null);
    }

    /** CHAR, VARCHAR, BINARY or VARBINARY. */
    public boolean isString() {
        return dataType.endsWith("char") || dataType.endsWith("binary");
    }

    /** DATE or DATETIME. */
    public boolean isTemporal() {
        return dataType.startsWith("date");
    }

    /** MariaDB gives a default as SQL text. MySQL gives the bare value, and SQL NULL for both NULL and none. */
    public static @Nullable String mySqlDefault(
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
