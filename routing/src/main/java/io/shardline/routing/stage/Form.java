package io.shardline.routing.stage;

import io.shardline.protocol.ColumnDefinition;
import io.shardline.protocol.ColumnType;
import io.shardline.routing.schema.ColumnSchema;

/** How a value travels in a stored row. */
enum Form {
    /** Digits that read back as the same integer or decimal. */
    EXACT("%s"),
    /** Digits that read back as the same double. */
    DOUBLE("%s"),
    /** The same. A FLOAT's own text has only six digits. */
    FLOAT("(%s + 0e0)"),
    /** A BIT as a number. Bare, it comes as bytes or as digits, depending on the server's plan. */
    BIT_DIGITS("(%s + 0)"),
    BIT_BYTES("%s"),
    /** Text in its own character set. */
    TEXT("%s"),
    /** An ENUM or SET by its labels. */
    LABEL("%s"),
    /** {@code number:label}, where the label alone does not tell which member it is. */
    NUMBERED_LABEL("CONCAT(CAST(%s + 0 AS BINARY), x'3a', CAST(%s AS BINARY))"),
    /** Binary strings, and the internal format of geometries and vectors. */
    BYTES("%s"),
    /** MySQL's JSON type. MariaDB's is text. */
    JSON("%s"),
    /** ASCII that the type parses: MariaDB's UUID, INET4 and INET6. */
    PRINTED("%s"),
    DATE("%s"),
    TIME("%s"),
    DATETIME("%s"),
    /** See {@link Instant}. */
    TIMESTAMP("CAST(CONVERT(IF(UNIX_TIMESTAMP(%s) > 0, CONCAT(%s, IF(UNIX_TIMESTAMP(%s) = UNIX_TIMESTAMP(CONCAT(%s)),"
            + " '=', '~'), UNIX_TIMESTAMP(%s)), CONCAT(%s)) USING ascii) AS BINARY)");

    private final String fetch;

    Form(String fetch) {
        this.fetch = fetch;
    }

    static Form of(ColumnSchema column) {
        return switch (column.dataType()) {
            case "tinyint", "smallint", "mediumint", "int", "bigint", "decimal", "year" -> EXACT;
            case "double" -> DOUBLE;
            case "float" -> FLOAT;
            case "bit" -> BIT_DIGITS;
            case "date" -> DATE;
            case "time" -> TIME;
            case "datetime" -> DATETIME;
            case "timestamp" -> TIMESTAMP;
            case "uuid", "inet4", "inet6" -> PRINTED;
            case "enum", "set" -> Members.needNumbers(column.columnType()) ? NUMBERED_LABEL : LABEL;
            case "json" -> column.collation() == null ? JSON : TEXT;
            default -> column.collation() == null ? BYTES : TEXT;
        };
    }

    /** For a result column that was selected bare. */
    static Form of(ColumnDefinition column, boolean mariaDb) {
        return switch (column.type()) {
            case TINY, SHORT, INT24, LONG, LONGLONG, DECIMAL, NEWDECIMAL, YEAR -> EXACT;
            case FLOAT, DOUBLE -> DOUBLE;
            // On MariaDB an expression's bits come as digits, and it alone has this flag.
            case BIT -> mariaDb && column.has(ColumnDefinition.BINARY) ? BIT_DIGITS : BIT_BYTES;
            case DATE, NEWDATE -> DATE;
            case TIME -> TIME;
            case DATETIME -> DATETIME;
            case TIMESTAMP -> TIMESTAMP;
            case JSON -> JSON;
            case GEOMETRY, VECTOR, NULL -> BYTES;
            case ENUM, SET, VARCHAR, VAR_STRING, STRING, TINY_BLOB, BLOB, MEDIUM_BLOB, LONG_BLOB -> ofString(column);
        };
    }

    private static Form ofString(ColumnDefinition column) {
        if (column.has(ColumnDefinition.ENUM) || column.has(ColumnDefinition.SET)) {
            return LABEL;
        }
        if (column.collation() == ColumnDefinition.BINARY_COLLATION) {
            return BYTES;
        }
        // Only MariaDB's own types are unsigned strings.
        return column.type() == ColumnType.STRING && column.has(ColumnDefinition.UNSIGNED) ? PRINTED : TEXT;
    }

    String fetch(String expression) {
        return fetch.replace("%s", expression);
    }
}
