package io.shardline.it.random;

import java.util.List;
import java.util.function.Supplier;

/** Makes up aggregates and window functions. */
final class Aggregates {
    private final Dice dice;
    private final Expressions expressions;

    Aggregates(Draft draft, Scope scope) {
        dice = draft.dice;
        expressions = new Expressions(draft, scope);
    }

    /** An aggregate whose value is exact, so that it can be compared, sorted and computed with. */
    Value aggregate() {
        return dice.either("aggregate", 10, this::windowable)
                .or(
                        2,
                        () -> expressions
                                .value()
                                .in(
                                        "COUNT(DISTINCT #" + dice.maybe(4, () -> ", " + expressions.column()) + ")",
                                        Domain.NUM))
                .or(1, () -> expressions.number().in(dice.pick("SUM", "AVG") + "(DISTINCT #)", Domain.NUM))
                .or(
                        1,
                        () -> expressions
                                .number()
                                .in(dice.pick("ROUND(AVG(#), 1)", "ROUND(SUM(#) / COUNT(*), 3)"), Domain.NUM))
                .or(1, () -> concatenation().in("MD5(#)", Domain.WORD))
                .make();
    }

    /** An aggregate that can only be shown: its last digits depend on the order of rows, or it is too long to sort. */
    Value shownOnly() {
        return dice.either("", 2, this::concatenation)
                .or(
                        2,
                        () -> expressions
                                .number()
                                .in(
                                        dice.pick(
                                                "VAR_POP(#)",
                                                "(VAR_SAMP(#) + 0e0)",
                                                "(STD(#) + 0e0)",
                                                "STDDEV_SAMP(# * 1e0)"),
                                        Domain.DOUBLE))
                .or(
                        1,
                        () -> expressions
                                .number()
                                .in(dice.pick("AVG(#) * 100", "SUM(#) / COUNT(*)", "AVG(# * 1e0)"), Domain.NUM))
                .make();
    }

    private Value windowable() {
        return dice.either("", 3, () -> new Value("COUNT(*)", Domain.NUM.computed()))
                .or(1, () -> expressions.value().in("COUNT(#)", Domain.NUM))
                .or(3, () -> sum(expressions.value()))
                .or(3, () -> extreme(expressions.value()))
                .or(1, () -> expressions.number().in("AVG(#)", Domain.NUM))
                .or(1, () -> expressions.number().in(dice.pick("BIT_OR", "BIT_AND", "BIT_XOR") + "(#)", Domain.BIG))
                .make();
    }

    private Value sum(Value value) {
        Value addend = value.family().isExact() || value.family() == Family.REAL ? value : expressions.number();
        return addend.in("SUM(#)", addend.domain());
    }

    private Value extreme(Value value) {
        Value argument = value.family().survivesFunctions() ? value.exact() : expressions.number();
        return argument.in(dice.pick("MIN(#)", "MAX(#)"), argument.domain());
    }

    private Value concatenation() {
        Value value = expressions.value();
        Value shown = value.family() == Family.BIT || value.family() == Family.ROUGH ? expressions.number() : value;
        String direction = dice.pick("", " DESC");
        String arguments = dice.either(
                        "",
                        2,
                        () -> shown + " ORDER BY " + dice.maybe(2, () -> expressions.column() + direction + ", ")
                                + shown.exact())
                .or(1, () -> "DISTINCT " + shown.exact() + " ORDER BY " + shown.exact() + direction)
                .make();
        return new Value("GROUP_CONCAT(" + arguments + dice.pick("", " SEPARATOR '|'") + ")", Domain.WORD.computed());
    }

    /** A window function that gives the same to rows that tie in its order. */
    Value window() {
        String partition = partition();
        Supplier<String> order = () -> "ORDER BY " + expressions.value() + dice.pick("", " DESC");
        return dice.either("", 3, () -> over(windowable(), partition + dice.maybe(2, order)))
                .or(
                        2,
                        () -> over(
                                new Value(dice.pick("RANK()", "DENSE_RANK()"), Domain.BIG.computed()),
                                partition + order.get()))
                .or(
                        1,
                        () -> over(
                                new Value(
                                        dice.pick("CUME_DIST()", "PERCENT_RANK()"),
                                        Domain.DOUBLE.computed(Family.ROUGH)),
                                partition + order.get()))
                .make();
    }

    /** A window function that tells all rows apart. Two in one SELECT could take identical rows in different orders. */
    Value numbering(List<Value> identity) {
        String window = partition() + "ORDER BY "
                + dice.maybe(2, () -> expressions.value() + dice.pick(", ", " DESC, ")) + Value.list(identity);
        return dice.either(
                        "",
                        3,
                        () -> over(
                                new Value(dice.pick("ROW_NUMBER()", "ROW_NUMBER()", "NTILE(3)"), Domain.BIG.computed()),
                                window))
                .or(2, () -> {
                    Value value = expressions.column();
                    Value argument = value.family().survivesFunctions() ? value : expressions.number();
                    return over(
                            argument.in(dice.pick("LAG(#)", "LEAD(#, 2)", "FIRST_VALUE(#)"), argument.domain()),
                            window);
                })
                .or(
                        2,
                        () -> over(
                                windowable(),
                                window + " ROWS "
                                        + dice.pick("UNBOUNDED PRECEDING", "BETWEEN 1 PRECEDING AND 1 FOLLOWING")))
                .make();
    }

    private String partition() {
        return dice.maybe(2, () -> "PARTITION BY " + Value.list(dice.some(1, 2, expressions::column)) + " ");
    }

    private static Value over(Value function, String window) {
        return function.as(function + " OVER (" + window.strip() + ")");
    }
}
