package io.shardline.routing.load;

import io.shardline.protocol.ErrorCode;
import io.shardline.routing.schema.ColumnSchema;
import java.math.BigInteger;
import java.util.Map;
import java.util.regex.Pattern;

/** What a server makes of a field, by the type of the column that receives it. */
final class ColumnTypes {
    private static final Map<String, Integer> INTEGER_BITS =
            Map.of("tinyint", 8, "smallint", 16, "mediumint", 24, "int", 32, "bigint", 64);
    private static final Map<String, String> ZEROS =
            Map.of("uuid", "'00000000-0000-0000-0000-000000000000'", "inet6", "'::'", "inet4", "'0.0.0.0'");
    private static final Pattern LITERAL = Pattern.compile("[-\\d]|[bx]?'");
    private static final Pattern GEOMETRY = Pattern.compile("geom|point|linestring|polygon");

    /** The SQL around a value. */
    record Cast(String before, String after) {}

    private ColumnTypes() {}

    static boolean isExactNumber(ColumnSchema column) {
        return INTEGER_BITS.containsKey(column.dataType()) || column.dataType().equals("decimal");
    }

    private static boolean isBinary(ColumnSchema column) {
        return column.dataType().endsWith("binary") || column.dataType().endsWith("blob");
    }

    /** Its zero is no member, so that an INSERT warns of it. */
    static boolean isEnum(ColumnSchema column) {
        return column.dataType().equals("enum");
    }

    static boolean warnsOfNull(ColumnSchema column) {
        return !column.nullable() && !column.autoIncrement() && !takesTime(column);
    }

    /** Whether the column takes the present time in place of NULL, without a warning. */
    private static boolean takesTime(ColumnSchema column) {
        return !column.nullable() && column.dataType().equals("timestamp");
    }

    /** A short line leaves a column not its default but the zero of its type, if that default is a literal. */
    static boolean staysNull(ColumnSchema column) {
        return column.nullable()
                && (column.defaultValue() == null
                        || !LITERAL.matcher(column.defaultValue()).lookingAt());
    }

    /** It has no zero, so a server fails the statement where it would need one. */
    static boolean isGeometry(ColumnSchema column) {
        return GEOMETRY.matcher(column.dataType()).find();
    }

    /** The value of a column that gets none, and cannot be NULL. */
    static String zero(ColumnSchema column) {
        if (takesTime(column)) {
            return "CURRENT_TIMESTAMP" + arguments(column);
        }
        boolean string = isBinary(column) || (column.charset() != null && !isEnum(column));
        return string ? "_binary x''" : ZEROS.getOrDefault(column.dataType(), "0");
    }

    /** Gives a literal the value that the column would store, for a SET that reads the column and then replaces it. */
    static Cast asStored(ColumnSchema column) {
        String type = column.dataType();
        Integer bits = INTEGER_BITS.get(type);
        boolean unsigned = column.columnType().contains("unsigned");
        if (bits != null) {
            BigInteger limit = BigInteger.ONE.shiftLeft(unsigned ? bits : bits - 1);
            return new Cast(
                    "CAST(LEAST(GREATEST(CAST(",
                    " AS DECIMAL(65)), %s), %s) AS %s)"
                            .formatted(
                                    unsigned ? BigInteger.ZERO : limit.negate(),
                                    limit.subtract(BigInteger.ONE),
                                    unsigned ? "UNSIGNED" : "SIGNED"));
        }
        if (type.equals("decimal") && !unsigned) {
            return new Cast("CAST(", " AS DECIMAL" + arguments(column) + ")");
        }
        String collated = " USING " + column.charset() + ") COLLATE " + column.collation();
        if (type.equals("varchar")) {
            return new Cast("LEFT(CONVERT(", collated + ", " + arguments(column) + ")");
        }
        if (type.equals("char")) {
            return new Cast("RTRIM(LEFT(CONVERT(", collated + ", " + arguments(column) + "))");
        }
        if (type.endsWith("text") && !type.equals("tinytext")) {
            return new Cast("(CONVERT(", collated + ")");
        }
        throw ErrorCode.UNSUPPORTED.exception("a SET that reads and replaces the " + type + " column '" + column.name()
                + "' in LOAD DATA; read its field into a user variable");
    }

    /** Such as {@code (10,2)}; empty if the type has none. */
    private static String arguments(ColumnSchema column) {
        String type = column.columnType();
        return type.contains("(") ? type.substring(type.indexOf('('), type.indexOf(')') + 1) : "";
    }
}
