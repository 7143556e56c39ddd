package io.shardline.routing.schema;

import org.jspecify.annotations.Nullable;

/**
 * A column, as information_schema describes it.
 *
 * @param dataType such as {@code bigint}
 * @param columnType such as {@code bigint(20) unsigned}
 * @param defaultValue as SQL text, with strings quoted; null where the column has no default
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
        boolean onUpdate) {

    /** CHAR, VARCHAR, BINARY or VARBINARY. */
    public boolean isString() {
        return dataType.endsWith("char") || dataType.endsWith("binary");
    }

    /** DATE or DATETIME. */
    public boolean isTemporal() {
        return dataType.startsWith("date");
    }
}
