package io.shardline.routing.ddl;

import io.shardline.routing.schema.ColumnSchema;
import java.util.List;
import java.util.Objects;

/** Tells the changes of a column that keep every stored value, and the way that values compare. */
final class Widening {
    private static final List<String> INTEGERS = List.of("tinyint", "smallint", "mediumint", "int", "bigint");

    private Widening() {}

    static boolean keepsValues(ColumnSchema from, ColumnSchema to) {
        if (!from.name().equalsIgnoreCase(to.name())
                || to.generated()
                || to.onUpdate()
                || (from.nullable() && !to.nullable())) {
            return false;
        }
        if (INTEGERS.contains(from.dataType())) {
            int growth = INTEGERS.indexOf(to.dataType()) - INTEGERS.indexOf(from.dataType());
            return isUnsigned(from) == isUnsigned(to) ? growth >= 0 : isUnsigned(from) && growth > 0;
        }
        if (from.dataType().startsWith("var")) {
            return from.dataType().equals(to.dataType())
                    && Objects.equals(from.collation(), to.collation())
                    && length(to) >= length(from);
        }
        return from.columnType().equals(to.columnType()) && Objects.equals(from.collation(), to.collation());
    }

    private static boolean isUnsigned(ColumnSchema column) {
        return column.columnType().contains("unsigned");
    }

    private static int length(ColumnSchema column) {
        String digits = column.columnType().replaceAll("\\D", "");
        return digits.isEmpty() || digits.length() > 5 ? 0 : Integer.parseInt(digits);
    }
}
