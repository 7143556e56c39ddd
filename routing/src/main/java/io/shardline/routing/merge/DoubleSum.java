package io.shardline.routing.merge;

import io.shardline.protocol.ColumnDefinition;
import io.shardline.protocol.ErrorCode;
import io.shardline.routing.merge.Operand.Helper;
import java.util.List;

/** A floating-point sum. As on one server, its last digits depend on the order of the additions. */
final class DoubleSum implements Summation {
    private final Operand operand;
    private final int column;
    private final int allDigits;
    private final int shownDecimals;

    private boolean any;
    private double sum;

    DoubleSum(Operand operand, List<ColumnDefinition> columns, int shownDecimals) {
        this.operand = operand;
        this.column = operand.column();
        this.allDigits = ValueOrder.allDigits(operand, columns);
        this.shownDecimals = shownDecimals;
    }

    @Override
    public void reset() {
        any = false;
        sum = 0;
    }

    @Override
    public void add(Row partial) {
        if (!partial.isNull(column)) {
            any = true;
            sum += Double.parseDouble(partial.ascii(allDigits));
        }
    }

    @Override
    public void write(RowBuilder result) {
        if (any) {
            print(result, operand, shownDecimals, sum);
        } else {
            result.setNull(column);
        }
    }

    @Override
    public void writeMean(RowBuilder result, Operand average, int decimals, long count, int divPrecisionIncrement) {
        print(result, average, decimals, sum / (double) count);
    }

    static void print(RowBuilder result, Operand target, int decimals, double value) {
        if (!Double.isFinite(value)) {
            throw ErrorCode.VALUE_OUT_OF_RANGE.exception("DOUBLE", target.label());
        }
        String floating = NumberText.floating(value);
        result.setNumber(
                target.column(),
                decimals < ColumnDefinition.FLOATING_DECIMALS ? NumberText.fixed(value, decimals) : floating);
        if (target.helper(Helper.DOUBLE) != Operand.ABSENT) {
            result.setNumber(target.helper(Helper.DOUBLE), floating);
        }
    }
}
