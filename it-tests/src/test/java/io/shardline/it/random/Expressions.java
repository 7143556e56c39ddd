package io.shardline.it.random;

import java.util.List;

/** Makes up values. None of them gives a warning or an error, whatever the row. */
final class Expressions {
    private final Draft draft;
    private final Dice dice;
    private final Scope scope;

    Expressions(Draft draft, Scope scope) {
        this.draft = draft;
        this.dice = draft.dice;
        this.scope = scope;
    }

    /** Any value but a bare literal, which ORDER BY and GROUP BY would take for a position. */
    Value value() {
        return dice.either("value", 20, this::column)
                .or(5, () -> function(value()))
                .or(2, () -> blend(value()))
                .or(1, () -> new Value("(" + new Conditions(draft, scope).condition() + ")", Domain.NUM.computed()))
                .make();
    }

    Value valueOrSubquery() {
        return dice.either("", 14, this::value)
                .orIf(draft.mayGrow(), 1, () -> new Subqueries(draft, scope).scalar())
                .make();
    }

    Value column() {
        List<Value> routing = scope.where(Value::routes);
        return dice.either("", 3, () -> dice.pick(scope.values()))
                .orIf(!routing.isEmpty(), 1, () -> dice.pick(routing))
                .make();
    }

    /** A small exact number. */
    Value number() {
        List<Value> numbers = scope.where(value -> value.family() == Family.NUMBER);
        return dice.either("", 4, () -> numbers.isEmpty() ? column().in("(# IS NULL)", Domain.NUM) : dice.pick(numbers))
                .orIf(!numbers.isEmpty(), 1, () -> arithmetic(dice.pick(numbers)))
                .make();
    }

    /** A column of the same type, or a constant that goes with one. */
    Value like(Domain domain) {
        List<Value> similar = scope.where(value -> value.family() == domain.family()
                && (value.domain().name().equals(domain.name()) || domain.family() == Family.NUMBER));
        return dice.either("", 1, () -> new Value(domain.family().hasLiterals() ? literal(domain) : "NULL", domain))
                .orIf(!similar.isEmpty(), 5, () -> dice.pick(similar))
                .make();
    }

    String literal(Domain domain) {
        return dice.literal(domain.literals());
    }

    private Value function(Value value) {
        Domain same = value.domain();
        Domain spelled = same.computed(Family.SPELLED);
        return switch (value.family()) {
            case NUMBER -> arithmetic(value);
            // SIGN only of a column: MariaDB's sign of a large BIT_OR changes with SQL_BIG_RESULT.
            // No remainder: given "u = -1 AND u % 5", which some plans derive, MariaDB computes -1 % 5 and overflows.
            case WIDE -> value.in(dice.pick(value.isColumn() ? "SIGN(#)" : "(# > 0)", "(# > 2)"), Domain.NUM);
            case REAL -> value.in(dice.pick("(# + 1)", "(# * 2)", "ABS(#)"), same);
            case ROUGH -> value.in("SIGN(#)", Domain.NUM);
            case WORD, SPELLED ->
                dice.either("", 2, () -> value.in(dice.pick("CHAR_LENGTH(#)", "LENGTH(#)", "ASCII(#)"), Domain.NUM))
                        .or(
                                3,
                                () -> value.in(
                                        dice.pick("UPPER(#)", "LOWER(#)", "LEFT(#, 1)", "CONCAT(#, ' ')", "TRIM(#)"),
                                        spelled))
                        .or(1, () -> value.in("CONCAT(#, '-', " + number() + ")", spelled))
                        .or(
                                1,
                                () -> value.in(
                                        "(CONVERT(# USING utf8mb4) COLLATE utf8mb4_" + dice.pick("bin", "unicode_ci")
                                                + ")",
                                        spelled))
                        .or(1, () -> value.in("HEX(#)", Domain.WORD))
                        .make();
            case BINARY -> dice.oneIn(2) ? value.in("HEX(#)", Domain.WORD) : value.in("LENGTH(#)", Domain.NUM);
            case DATE ->
                dice.either(
                                "",
                                2,
                                () -> value.in(
                                        dice.pick("MONTH(#)", "DAYOFMONTH(#)", "DATEDIFF(#, '2026-01-30')"),
                                        Domain.NUM))
                        .or(2, () -> value.in(dice.pick("DATE(#)", "(# + INTERVAL 1 DAY)", "LAST_DAY(#)"), same))
                        .or(1, () -> value.in("DATE_FORMAT(#, '%Y-%m')", Domain.WORD))
                        .make();
            case TIMESTAMP ->
                dice.oneIn(2) ? value.in("HOUR(#)", Domain.NUM) : value.in("UNIX_TIMESTAMP(#)", Domain.BIG);
            case TIME -> value.in(dice.pick("HOUR(#)", "SIGN(TIME_TO_SEC(#))"), Domain.NUM);
            case YEAR, BIT -> value.in("(# + 0)", Domain.BIG);
            case MEMBER ->
                dice.oneIn(2) ? value.in("CONCAT(#)", Domain.WORD) : value.in("FIND_IN_SET('apple', #)", Domain.NUM);
            case JSON ->
                dice.oneIn(2)
                        ? value.in("JSON_LENGTH(#)", Domain.NUM)
                        : value.in(dice.pick("JSON_EXTRACT(#, '$.a')", "JSON_ARRAY(#)"), same);
        };
    }

    /** A quotient is rounded: a server keeps more digits of one than it shows, until its plan stores it somewhere. */
    private Value arithmetic(Value number) {
        String template = dice.either("", 3, () -> "(# " + dice.pick("+ ", "- ", "* ", "% ") + dice.number(1, 4) + ")")
                .or(2, () -> "(# " + dice.pick("+ ", "- ", "* ") + number() + ")")
                .or(2, () -> dice.pick("ABS(#)", "(- #)", "FLOOR(#)", "ROUND(# / 3, 2)", "(# DIV 2)"))
                .make();
        return number.in(template, number.domain());
    }

    private Value blend(Value value) {
        if (!value.family().survivesFunctions()) {
            return function(value);
        }
        Value other = like(value.domain());
        String sql = dice.either("", 3, () -> dice.pick("COALESCE(", "IFNULL(") + value + ", " + other + ")")
                .or(1, () -> "IF(" + new Conditions(draft, scope).condition() + ", " + value + ", " + other + ")")
                .or(1, () -> "CASE WHEN " + new Conditions(draft, scope).condition() + " THEN " + value + " END")
                .orIf(
                        value.family() != Family.SPELLED,
                        1,
                        () -> dice.pick("GREATEST(", "LEAST(", "NULLIF(") + value + ", " + other + ")")
                .make();
        return new Value(sql, value.domain().computed());
    }
}
