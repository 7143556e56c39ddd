package io.shardline.it.random;

import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;

/** Makes up conditions, most of which some rows meet. */
final class Conditions {
    private final Draft draft;
    private final Dice dice;
    private final Scope scope;
    private final Expressions expressions;

    record Pair(Value left, Value right) {}

    Conditions(Draft draft, Scope scope) {
        this.draft = draft;
        this.dice = draft.dice;
        this.scope = scope;
        expressions = new Expressions(draft, scope);
    }

    /** A condition without subqueries. */
    String condition() {
        return combined(this::simple);
    }

    String filter() {
        return combined(() -> dice.either("", 4, this::simple)
                .orIf(draft.mayGrow(), 1, () -> new Subqueries(draft, scope).condition())
                .make());
    }

    private String combined(Supplier<String> part) {
        return dice.either("condition", 16, part)
                .or(2, () -> combined(part) + " AND " + combined(part))
                .or(3, () -> "(" + combined(part) + dice.pick(" OR ", " OR ", " OR ", " XOR ") + combined(part) + ")")
                .or(1, () -> dice.pick("(NOT (%s))", "(%s) IS NOT TRUE").formatted(combined(part)))
                .make();
    }

    private String simple() {
        List<Value> routing = scope.where(Value::routes);
        return dice.either("", 6, () -> restriction(expressions.value()))
                .orIf(!routing.isEmpty(), 2, () -> restriction(dice.pick(routing)))
                .or(
                        1,
                        () -> pair(scope.values(), scope.values())
                                .map(this::comparison)
                                .orElse("TRUE"))
                .or(1, this::rowRestriction)
                .make();
    }

    private String restriction(Value value) {
        if (value.family() == Family.JSON) {
            return value + dice.pick(" IS NOT NULL", " IS NULL");
        }
        Supplier<String> literal = () -> constant(value.domain());
        return dice.either("", 3, () -> value + dice.pick(" = ", " = ", " <=> ") + literal.get())
                .or(
                        4,
                        () -> value + dice.pick(" IN (", " IN (", " NOT IN (")
                                + String.join(", ", dice.some(2, 5, literal)) + dice.maybe(12, () -> ", NULL") + ")")
                .or(2, () -> value + dice.pick(" IS NOT NULL", " IS NOT NULL", " IS NULL"))
                .or(1, () -> literal.get() + " <> " + value)
                .orIf(isRanked(value), 5, () -> value + dice.pick(" >= ", " <= ", " > ", " < ") + literal.get())
                .orIf(
                        isRanked(value),
                        1,
                        () -> value + dice.pick(" NOT BETWEEN ", " BETWEEN ") + literal.get() + " AND " + literal.get())
                .orIf(
                        value.family().isText(),
                        2,
                        () -> value
                                + dice.pick(" LIKE ", " NOT LIKE ")
                                + dice.literal(List.of("'a%'", "'%e%'", "'_'", "'c1%'")))
                .make();
    }

    /** A literal, now and then in another spelling that the server takes for the same value. */
    private String constant(Domain domain) {
        String literal = expressions.literal(domain);
        return domain.family() == Family.NUMBER && dice.oneIn(8)
                ? dice.pick("'%s'", "'%s'", "(%s + 0)", "(%s * 1.0)", draft.isView() ? "3" : "@three")
                        .formatted(literal)
                : literal;
    }

    private String rowRestriction() {
        Value first = expressions.column();
        Value second = expressions.number();
        if (!isRanked(first)) {
            return restriction(first);
        }
        Supplier<String> row =
                () -> "(" + expressions.literal(first.domain()) + ", " + expressions.literal(second.domain()) + ")";
        return "(" + first + ", " + second + ")"
                + dice.either("", 3, () -> dice.pick(" > ", " <= ", " <> ") + row.get())
                        .or(1, () -> " IN (" + String.join(", ", dice.some(2, 6, row)) + ")")
                        .make();
    }

    /** A condition that ties one side's rows to the other's. */
    String link(List<Value> left, List<Value> right) {
        Supplier<String> equality = () -> pair(left, right).map(this::equality).orElse("TRUE");
        return dice.either("link", 14, equality)
                .or(1, () -> equality.get() + " AND " + equality.get())
                .or(1, () -> {
                    draft.multiplyWork(0);
                    return "(" + equality.get() + " OR " + equality.get() + ")";
                })
                .or(1, () -> {
                    draft.multiplyWork(0);
                    return pair(left, right).map(this::comparison).orElse("TRUE");
                })
                .make();
    }

    private String equality(Pair pair) {
        boolean numbers = pair.left.family() == Family.NUMBER && pair.right.family() == Family.NUMBER;
        return dice.either("", 6, () -> pair.left + " = " + pair.right)
                .or(6, () -> pair.right + " = " + pair.left)
                .or(1, () -> pair.left + " <=> " + pair.right)
                .orIf(numbers, 1, () -> pair.left + " = " + pair.right + " + 1")
                .make();
    }

    private String comparison(Pair pair) {
        return pair.left + operator(pair) + pair.right;
    }

    String operator(Pair pair) {
        return isRanked(pair.left) && isRanked(pair.right)
                ? dice.pick(" <= ", " > ", " <> ", " = ")
                : dice.pick(" <> ", " = ");
    }

    /** An index ranks the members of an ENUM by number where a scan ranks them by text. */
    private static boolean isRanked(Value value) {
        return value.family() != Family.MEMBER && value.family() != Family.JSON;
    }

    /** Two values that can be compared: shard keys if possible, and often of one type. */
    Optional<Pair> pair(List<Value> left, List<Value> right) {
        List<Pair> all = left.stream()
                .flatMap(one -> right.stream()
                        .filter(other -> !one.equals(other) && one.domain().comparesWith(other.domain()))
                        .map(other -> new Pair(one, other)))
                .toList();
        List<Pair> alike = all.stream()
                .filter(pair ->
                        pair.left.domain().name().equals(pair.right.domain().name()))
                .toList();
        List<Pair> keys = all.stream()
                .filter(pair -> pair.left.routes() && pair.right.routes())
                .toList();
        List<Pair> pairs = dice.either("", 2, () -> all)
                .orIf(!alike.isEmpty(), 4, () -> alike)
                .orIf(!keys.isEmpty(), 5, () -> keys)
                .make();
        return dice.nested(() -> pairs.isEmpty() ? Optional.empty() : Optional.of(dice.pick(pairs)));
    }
}
