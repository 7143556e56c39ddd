package io.shardline.it.bench;

import java.math.BigDecimal;
import java.math.MathContext;
import java.util.Locale;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * One row of the report: a figure of Shardline's, alone or as a ratio to another from the same run.
 *
 * @param yardstick what it is compared with, if anything
 */
record Finding(
        String work,
        String unit,
        double figure,
        @Nullable Yardstick yardstick,
        @Nullable Target target) {
    static final String HEADING = """
            | Work | Shardline | Compared with | Ratio | Target | |
            |---|---:|---|---:|---|---|""";

    record Yardstick(String name, double figure) {}

    record Target(double bound, boolean atMost) {}

    Finding(String work, String unit, double figure) {
        this(work, unit, figure, null, null);
    }

    Finding beside(String name, double other) {
        return new Finding(work, unit, figure, new Yardstick(name, other), target);
    }

    Finding atMost(double bound) {
        return new Finding(work, unit, figure, yardstick, new Target(bound, true));
    }

    Finding atLeast(double bound) {
        return new Finding(work, unit, figure, yardstick, new Target(bound, false));
    }

    /** What the target is a bound on. */
    double score() {
        return yardstick == null ? figure : figure / yardstick.figure();
    }

    /** 1 at the target, and more where that is beaten. */
    double margin() {
        Target wanted = Objects.requireNonNull(target);
        return wanted.atMost() ? wanted.bound() / score() : score() / wanted.bound();
    }

    String markdown() {
        return String.join(
                        " | ",
                        "| " + work,
                        number(figure) + " " + unit,
                        yardstick == null ? "" : yardstick.name() + ": " + number(yardstick.figure()),
                        yardstick == null ? "" : String.format(Locale.ROOT, "%.2f", score()),
                        target == null ? "" : (target.atMost() ? "≤ " : "≥ ") + number(target.bound()),
                        target == null ? "" : score() <= 0 || margin() >= 1 ? "met" : "**missed**")
                + " |";
    }

    private static String number(double value) {
        return Math.abs(value) >= 100
                ? String.format(Locale.ROOT, "%,.0f", value)
                : new BigDecimal(value)
                        .round(new MathContext(3))
                        .stripTrailingZeros()
                        .toPlainString();
    }
}
