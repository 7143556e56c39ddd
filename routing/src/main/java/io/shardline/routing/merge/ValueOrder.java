package io.shardline.routing.merge;

import io.shardline.protocol.ColumnDefinition;
import io.shardline.protocol.ColumnType;
import io.shardline.protocol.ErrorCode;
import io.shardline.protocol.SqlException;
import io.shardline.routing.merge.Operand.Helper;
import java.nio.charset.StandardCharsets;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Compares one operand of two rows as the server would. The planner only guesses an expression's type, to choose its
 * helpers; the type that the shards report decides here, and a missing helper is a refusal.
 */
final class ValueOrder {
    private enum Format {
        FIXED,
        NUMBER,
        BYTES,
        WEIGHT
    }

    private final Operand operand;
    private final Format format;
    private final int value;
    private final int compared;
    private final int collationColumn;
    private final boolean fixedDecimals;

    // Learned from the first row.
    private @Nullable WeightOrder weights;
    private byte[] collation = {};

    private ValueOrder(Operand operand, Format format, int compared) {
        this(operand, format, compared, false);
    }

    private ValueOrder(Operand operand, Format format, int compared, boolean fixedDecimals) {
        this.fixedDecimals = fixedDecimals;
        this.operand = operand;
        this.format = format;
        this.value = operand.column();
        this.compared = compared;
        this.collationColumn = operand.helper(Helper.COLLATION);
    }

    static ValueOrder of(Operand operand, List<ColumnDefinition> columns) {
        if (operand.helper(Helper.RANK) != Operand.ABSENT) {
            return new ValueOrder(operand, Format.NUMBER, operand.helper(Helper.RANK));
        }
        ColumnDefinition column = columns.get(operand.column());
        return switch (column.type()) {
            case TINY, SHORT, INT24, LONG, LONGLONG, YEAR, TIME ->
                new ValueOrder(operand, Format.FIXED, operand.column());
            case DECIMAL, NEWDECIMAL -> new ValueOrder(operand, Format.NUMBER, operand.column());
            case FLOAT, DOUBLE ->
                new ValueOrder(
                        operand,
                        Format.NUMBER,
                        allDigits(operand, columns),
                        column.decimals() < ColumnDefinition.FLOATING_DECIMALS);
            case DATE, NEWDATE, DATETIME, NULL -> new ValueOrder(operand, Format.BYTES, operand.column());
            case VARCHAR, VAR_STRING, STRING, TINY_BLOB, BLOB, MEDIUM_BLOB, LONG_BLOB -> ofString(operand, column);
            case TIMESTAMP, BIT, ENUM, SET, JSON, GEOMETRY, VECTOR ->
                throw incomparable(operand, "of type " + column.type());
        };
    }

    private static ValueOrder ofString(Operand operand, ColumnDefinition column) {
        // The reported collation is that of character_set_results, which may be binary for any string.
        if ("binary".equals(operand.collation())) {
            return new ValueOrder(operand, Format.BYTES, operand.column());
        }
        if (operand.collation() == null && column.has(ColumnDefinition.ENUM | ColumnDefinition.SET)) {
            throw incomparable(operand, "of type ENUM or SET");
        }
        if (operand.helper(Helper.WEIGHT) == Operand.ABSENT) {
            throw incomparable(operand, "of a string type");
        }
        return new ValueOrder(operand, Format.WEIGHT, operand.helper(Helper.WEIGHT));
    }

    /** The column that prints a FLOAT or DOUBLE operand without rounding. */
    static int allDigits(Operand operand, List<ColumnDefinition> columns) {
        ColumnDefinition column = columns.get(operand.column());
        if (column.type() == ColumnType.DOUBLE && column.decimals() >= ColumnDefinition.FLOATING_DECIMALS) {
            return operand.column();
        }
        if (operand.helper(Helper.DOUBLE) == Operand.ABSENT) {
            throw incomparable(operand, "which the server prints rounded");
        }
        return operand.helper(Helper.DOUBLE);
    }

    static SqlException incomparable(Operand operand, String why) {
        return ErrorCode.UNSUPPORTED_ACROSS_SHARDS.exception("it compares or adds " + operand.label() + ", " + why);
    }

    /** A cheap stand-in: rows of different ranks compare as their ranks do. */
    long rank(Row row) {
        if (row.isNull(value)) {
            return -Long.MAX_VALUE;
        }
        return format == Format.FIXED ? NumberText.rankFixed(row, compared) : 0;
    }

    int compare(Row left, Row right) {
        if (left.isNull(value) || right.isNull(value)) {
            return Boolean.compare(right.isNull(value), left.isNull(value));
        }
        if (compared != value && (left.isNull(compared) || right.isNull(compared))) {
            if (format == Format.WEIGHT) {
                throw incomparable(operand, "whose sort weight is longer than max_allowed_packet");
            }
            // MariaDB gives no UNIX_TIMESTAMP for a computed zero TIMESTAMP.
            return Boolean.compare(right.isNull(compared), left.isNull(compared));
        }
        return switch (format) {
            case FIXED -> NumberText.compareFixed(left, right, compared);
            case NUMBER -> NumberText.compare(left, compared, right, compared);
            case BYTES -> WeightOrder.BYTES.compare(left, right, compared);
            case WEIGHT -> weights(left, right).compare(left, right, compared);
        };
    }

    /**
     * Refuses to tell apart two unequal values that fixed decimals make look alike. The server takes them for one value
     * when it groups in a temporary table, and for two when it groups by sorting.
     */
    void requireVisibleDifference(Row left, Row right) {
        if (fixedDecimals
                && !left.isNull(value)
                && !right.isNull(value)
                && NumberText.compare(left, value, right, value) == 0) {
            throw incomparable(operand, "whose values differ only in digits that the server does not show");
        }
    }

    /** Shards can disagree on a column's collation, as while an ALTER goes round them, and only their rows show it. */
    private WeightOrder weights(Row left, Row right) {
        if (weights == null) {
            String name = left.ascii(collationColumn);
            collation = name.getBytes(StandardCharsets.US_ASCII);
            weights = WeightOrder.of(name).orElseThrow(() -> incomparable(operand, "of the collation " + name));
        }
        if (!left.holds(collationColumn, collation) || !right.holds(collationColumn, collation)) {
            throw incomparable(operand, "whose collation differs between the shards");
        }
        return weights;
    }
}
