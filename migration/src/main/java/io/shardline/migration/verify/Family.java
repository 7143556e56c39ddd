package io.shardline.migration.verify;

import io.shardline.routing.schema.ColumnSchema;

/** Column types whose values can be compared with each other. */
enum Family {
    EXACT,
    FLOAT,
    /** DATE, DATETIME and TIMESTAMP. */
    MOMENT,
    TIME,
    /** Also ENUM, SET, JSON, and MariaDB's UUID and addresses. */
    TEXT,
    /** Also geometries and vectors. */
    BINARY;

    static Family of(ColumnSchema column) {
        return switch (column.dataType()) {
            case "tinyint", "smallint", "mediumint", "int", "bigint", "decimal", "bit", "year" -> EXACT;
            case "float", "double" -> FLOAT;
            case "date", "datetime", "timestamp" -> MOMENT;
            case "time" -> TIME;
            case "json", "uuid", "inet4", "inet6" -> TEXT;
            default -> column.charset() == null || column.charset().equals("binary") ? BINARY : TEXT;
        };
    }

    boolean isNumber() {
        return this == EXACT || this == FLOAT;
    }

    boolean isString() {
        return this == TEXT || this == BINARY;
    }
}
