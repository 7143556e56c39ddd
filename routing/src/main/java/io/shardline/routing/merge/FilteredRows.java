package io.shardline.routing.merge;

import io.shardline.protocol.ColumnDefinition;
import io.shardline.routing.merge.Condition.Comparison;
import io.shardline.routing.merge.Condition.Side;
import java.math.BigDecimal;
import java.util.List;
import java.util.function.Function;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The rows for which a {@link Condition} is true. */
final class FilteredRows implements RowSource {
    private static final Pattern PLAIN_NUMBER = Pattern.compile("-?[0-9]{1,30}(\\.[0-9]{1,30})?");

    private enum Truth {
        FALSE,
        UNKNOWN,
        TRUE;

        static Truth of(boolean value) {
            return value ? TRUE : FALSE;
        }
    }

    private final RowSource input;
    private final Condition condition;
    private final List<ColumnDefinition> columns;
    private final int divPrecisionIncrement;
    private final Row row;

    FilteredRows(RowSource input, Condition condition, List<ColumnDefinition> columns, int divPrecisionIncrement) {
        this.input = input;
        this.condition = condition;
        this.columns = columns;
        this.divPrecisionIncrement = divPrecisionIncrement;
        this.row = new Row(columns.size());
    }

    @Override
    public byte @Nullable [] poll() {
        for (byte[] next = input.poll(); next != null; next = input.poll()) {
            row.load(next);
            if (test(condition) == Truth.TRUE) {
                return next;
            }
        }
        return null;
    }

    @Override
    public boolean ended() {
        return input.ended();
    }

    private Truth test(Condition tested) {
        if (tested instanceof Condition.And and) {
            return combine(and.parts(), Truth.FALSE);
        }
        if (tested instanceof Condition.Or or) {
            return combine(or.parts(), Truth.TRUE);
        }
        if (tested instanceof Condition.Not not) {
            return negate(test(not.condition()));
        }
        if (tested instanceof Condition.IsNull isNull) {
            return Truth.of(row.isNull(isNull.column()));
        }
        if (tested instanceof Condition.Evaluated evaluated) {
            return row.isNull(evaluated.column()) ? Truth.UNKNOWN : Truth.of(row.unsigned(evaluated.column()) != 0);
        }
        return compare((Comparison) tested);
    }

    private Truth combine(List<Condition> parts, Truth decisive) {
        Truth result = negate(decisive);
        for (Condition part : parts) {
            Truth truth = test(part);
            if (truth == decisive) {
                return decisive;
            }
            result = truth == Truth.UNKNOWN ? truth : result;
        }
        return result;
    }

    private static Truth negate(Truth truth) {
        return truth == Truth.UNKNOWN ? truth : Truth.of(truth == Truth.FALSE);
    }

    private Truth compare(Comparison comparison) {
        Side left = comparison.left();
        Side right = comparison.right();
        boolean exact = kind(left) == NumberKind.EXACT;
        exact = kind(right) == NumberKind.EXACT && exact;
        if (row.isNull(left.operand().column()) || row.isNull(right.operand().column())) {
            return Truth.UNKNOWN;
        }
        boolean holds = holds(comparison, this::shown, exact);
        // MariaDB compares a DECIMAL average as it is shown, and a string as a DECIMAL. MySQL compares the average with
        // the digits that it hides, and the string as a DOUBLE.
        boolean quoted = left.quoted() || right.quoted();
        if ((quoted || left.average() != null || right.average() != null)
                && (holds(comparison, this::unrounded, exact) != holds
                        || (quoted && holds(comparison, this::unrounded, false) != holds))) {
            throw ValueOrder.incomparable(left.operand(), "and the outcome depends on rounding");
        }
        return Truth.of(holds);
    }

    private static boolean holds(Comparison comparison, Function<Side, BigDecimal> value, boolean exact) {
        BigDecimal left = value.apply(comparison.left());
        BigDecimal right = value.apply(comparison.right());
        return comparison
                .relation()
                .holds(exact ? left.compareTo(right) : Double.compare(left.doubleValue(), right.doubleValue()));
    }

    private NumberKind kind(Side side) {
        int position = side.operand().column();
        if (side.quoted()
                && !row.isNull(position)
                && PLAIN_NUMBER.matcher(row.ascii(position)).matches()) {
            return NumberKind.EXACT;
        }
        ColumnDefinition column = columns.get(position);
        NumberKind kind = NumberKind.of(column);
        if (kind == NumberKind.OTHER) {
            throw ValueOrder.incomparable(side.operand(), "which is not a number, in HAVING");
        }
        // The server compares these with a tolerance.
        if (kind == NumberKind.APPROXIMATE && column.decimals() < ColumnDefinition.FLOATING_DECIMALS) {
            throw ValueOrder.incomparable(side.operand(), "a floating-point value with fixed decimals, in HAVING");
        }
        return kind;
    }

    private BigDecimal shown(Side side) {
        Operand operand = side.operand();
        return row.decimal(kind(side) == NumberKind.EXACT ? operand.column() : ValueOrder.allDigits(operand, columns));
    }

    private BigDecimal unrounded(Side side) {
        Aggregate.Average average = side.average();
        if (average == null || kind(side) != NumberKind.EXACT) {
            return shown(side);
        }
        return DecimalSum.quotient(
                row.decimal(average.sum().result().column()),
                row.unsigned(average.count().result().column()),
                divPrecisionIncrement);
    }
}
