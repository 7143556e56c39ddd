package io.shardline.it.differential;

import com.google.common.collect.Comparators;
import com.mysql.cj.MysqlType;
import io.shardline.it.harness.Reply;
import io.shardline.it.harness.Reply.Column;
import java.math.BigDecimal;
import java.math.MathContext;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.function.Function;
import java.util.stream.IntStream;

/** Judges one reply by the reference's: error code, affected rows, labels, type families and every value. */
public final class Comparison {
    /** Floating-point sums depend on the order of addition, which one server does not promise either. */
    private static final double TOLERANCE = 1e-9;

    private static final MathContext SORTED_DIGITS = new MathContext(7);

    /** Servers pick an expression's width, and among their string types, by the plan that they happen to use. */
    private enum Family {
        INTEGER,
        DECIMAL,
        FLOAT,
        DATE,
        TIME,
        DATETIME,
        TEXT;

        static Family of(Column column) {
            return switch (column.type()) {
                case MysqlType.FIELD_TYPE_TINY,
                        MysqlType.FIELD_TYPE_SHORT,
                        MysqlType.FIELD_TYPE_INT24,
                        MysqlType.FIELD_TYPE_LONG,
                        MysqlType.FIELD_TYPE_LONGLONG,
                        MysqlType.FIELD_TYPE_YEAR -> INTEGER;
                case MysqlType.FIELD_TYPE_DECIMAL, MysqlType.FIELD_TYPE_NEWDECIMAL -> DECIMAL;
                case MysqlType.FIELD_TYPE_FLOAT, MysqlType.FIELD_TYPE_DOUBLE -> FLOAT;
                case MysqlType.FIELD_TYPE_DATE -> DATE;
                case MysqlType.FIELD_TYPE_TIME -> TIME;
                case MysqlType.FIELD_TYPE_DATETIME, MysqlType.FIELD_TYPE_TIMESTAMP -> DATETIME;
                default -> TEXT;
            };
        }
    }

    private Comparison() {}

    public static Verdict judge(Reply got, Reply wanted, boolean ordered) {
        if (got instanceof Reply.Failure failure) {
            boolean agrees = wanted instanceof Reply.Failure expected && expected.code() == failure.code();
            return agrees ? Verdict.SAME : new Verdict.Refused(failure.code(), failure.message());
        }
        if (got instanceof Reply.Ok ok && wanted instanceof Reply.Ok expected) {
            return ok.affectedRows() == expected.affectedRows()
                    ? Verdict.SAME
                    : wrong("affected rows", ok.affectedRows(), expected.affectedRows());
        }
        if (got instanceof Reply.Rows rows && wanted instanceof Reply.Rows expected) {
            return judgeRows(rows, expected, ordered);
        }
        return wrong("reply", summary(got), summary(wanted));
    }

    private static Verdict judgeRows(Reply.Rows got, Reply.Rows wanted, boolean ordered) {
        if (!each(got, Column::label).equals(each(wanted, Column::label))) {
            return wrong("labels", each(got, Column::label), each(wanted, Column::label));
        }
        List<Family> families = each(wanted, Family::of);
        if (!each(got, Family::of).equals(families)) {
            return wrong("types", each(got, Family::of), families);
        }
        if (got.rows().size() != wanted.rows().size()) {
            return wrong("row count", got.rows().size(), wanted.rows().size());
        }
        if (got.rows().equals(wanted.rows())) {
            return Verdict.SAME;
        }
        List<List<String>> left = ordered ? got.rows() : sorted(got.rows(), families);
        List<List<String>> right = ordered ? wanted.rows() : sorted(wanted.rows(), families);
        return IntStream.range(0, left.size())
                .filter(row -> !sameRow(left.get(row), right.get(row), families))
                .mapToObj(row -> wrong("row", left.get(row), right.get(row)))
                .findFirst()
                .orElse(Verdict.SAME);
    }

    private static <T> List<T> each(Reply.Rows reply, Function<Column, T> part) {
        return reply.columns().stream().map(part).toList();
    }

    private static List<List<String>> sorted(List<List<String>> rows, List<Family> families) {
        record Keyed(List<String> key, List<String> row) {}
        Comparator<Iterable<String>> order =
                Comparators.lexicographical(Comparator.nullsFirst(Comparator.<String>naturalOrder()));
        return rows.stream()
                .map(row -> new Keyed(sortKey(row, families), row))
                .sorted(Comparator.comparing(Keyed::key, order).thenComparing(Keyed::row, order))
                .map(Keyed::row)
                .toList();
    }

    /** Floats are rounded, so that a difference within the tolerance does not pair up the wrong rows. */
    private static List<String> sortKey(List<String> row, List<Family> families) {
        return IntStream.range(0, families.size())
                .mapToObj(i -> families.get(i) == Family.FLOAT && row.get(i) != null
                        ? new BigDecimal(row.get(i), SORTED_DIGITS)
                                .stripTrailingZeros()
                                .toString()
                        : row.get(i))
                .toList();
    }

    private static boolean sameRow(List<String> left, List<String> right, List<Family> families) {
        return IntStream.range(0, families.size()).allMatch(i -> sameValue(left.get(i), right.get(i), families.get(i)));
    }

    private static boolean sameValue(String left, String right, Family family) {
        if (family != Family.FLOAT || left == null || right == null) {
            return Objects.equals(left, right);
        }
        double expected = Double.parseDouble(right);
        return Math.abs(Double.parseDouble(left) - expected) <= TOLERANCE * Math.max(1, Math.abs(expected));
    }

    private static Object summary(Reply reply) {
        return reply instanceof Reply.Rows rows ? rows.rows().size() + " rows" : reply;
    }

    private static Verdict wrong(String part, Object got, Object wanted) {
        return new Verdict.Wrong(part + ": " + got + ", but the reference gives " + wanted);
    }
}
