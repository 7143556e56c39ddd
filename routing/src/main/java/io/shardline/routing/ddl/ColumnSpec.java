package io.shardline.routing.ddl;

import io.shardline.routing.lex.ServerVersion;
import io.shardline.routing.lex.Tokens;
import io.shardline.routing.plan.Functions;
import io.shardline.routing.scan.Cursor;
import io.shardline.routing.schema.ColumnSchema;
import java.util.Locale;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** A column as CREATE or ALTER declares it. */
final class ColumnSpec {
    private final String name;
    private final TextOptions text = new TextOptions();
    private final boolean volatileValue;
    private String type;
    private String arguments = "";
    private boolean unsigned;
    private boolean binary;
    private boolean autoIncrement;
    private boolean unique;
    private boolean primary;
    private boolean notNull;
    private boolean generated;
    private boolean onUpdate;

    ColumnSpec(Cursor cursor) {
        Tokens tokens = cursor.tokens();
        name = cursor.columnName();
        volatileValue =
                IntStream.range(cursor.position(), cursor.end()).anyMatch(at -> Functions.isVolatile(tokens, at));
        if (cursor.accept("NATIONAL") || cursor.sees("NCHAR") || cursor.sees("NVARCHAR")) {
            text.setCharset("utf8mb3");
        }
        if (cursor.sees("SERIAL")) {
            unsigned = true;
            numbered();
        }
        type = canonical(cursor.name().toLowerCase(Locale.ROOT));
        if (type.equals("char") && cursor.acceptAny("VARYING", "VARCHAR")) {
            type = "varchar";
        }
        if (cursor.sees("(")) {
            arguments = cursor.group().split().stream()
                    .map(argument -> tokens.source(argument.position(), argument.end()))
                    .collect(Collectors.joining(",", "(", ")"));
        }
        // FIRST and AFTER end a column in ALTER, and the name that follows AFTER is no attribute.
        while (!cursor.atEnd() && !cursor.sees("REFERENCES") && !cursor.sees("AFTER")) {
            if (!text.accept(cursor)) {
                readAttribute(cursor);
            }
        }
    }

    private static String canonical(String type) {
        return switch (type) {
            case "bool", "boolean", "int1" -> "tinyint";
            case "int2" -> "smallint";
            case "int3", "middleint" -> "mediumint";
            case "int4", "integer" -> "int";
            case "int8", "serial" -> "bigint";
            case "dec", "fixed", "numeric" -> "decimal";
            case "character", "nchar" -> "char";
            case "nvarchar", "varcharacter" -> "varchar";
            default -> type;
        };
    }

    private void readAttribute(Cursor cursor) {
        String word = cursor.word();
        cursor.skip();
        switch (word) {
            case "UNSIGNED", "ZEROFILL" -> unsigned = true;
            case "BINARY" -> binary = true;
            case "BYTE" -> text.setCharset("binary");
            case "ASCII" -> text.setCharset("latin1");
            case "UNICODE" -> text.setCharset("ucs2");
            case "AUTO_INCREMENT" -> autoIncrement = true;
            case "SERIAL" -> numbered();
            case "PRIMARY", "KEY" -> primary = true;
            case "UNIQUE" -> {
                unique = true;
                cursor.accept("KEY");
            }
            case "NOT" -> notNull |= cursor.sees("NULL");
            case "AS" -> generated = true;
            case "UPDATE" -> onUpdate = true;
            default -> {}
        }
    }

    private void numbered() {
        autoIncrement = true;
        notNull = true;
        unique = true;
    }

    String name() {
        return name;
    }

    boolean autoIncrement() {
        return autoIncrement;
    }

    boolean unique() {
        return unique || primary;
    }

    boolean primary() {
        return primary;
    }

    /** Whether its default or its expression gives each server another value. */
    boolean hasVolatileValue() {
        return volatileValue;
    }

    /** The column as the catalog will describe it, in all that decides whether it can place rows. */
    ColumnSchema schema(@Nullable String tableCollation, ServerVersion version, boolean inPrimaryKey) {
        String dataType = type;
        String collation = type.endsWith("char") ? text.collation(tableCollation, version) : null;
        if ("binary".equals(collation)) {
            dataType = type.replace("char", "binary");
            collation = null;
        } else if (collation != null && binary) {
            collation = collation.replaceFirst("_.*", "_bin");
        }
        String columnType = dataType + arguments + (unsigned ? " unsigned" : "");
        return new ColumnSchema(
                name,
                dataType,
                columnType,
                null,
                collation,
                !notNull && !inPrimaryKey,
                null,
                autoIncrement,
                false,
                generated,
                onUpdate);
    }
}
