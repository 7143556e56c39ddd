package io.shardline.it.random;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** Makes up FROM clauses. */
final class Joins {
    private final Draft draft;
    private final Dice dice;

    Joins(Draft draft) {
        this.draft = draft;
        this.dice = draft.dice;
    }

    From from() {
        return dice.either("from", 3, this::source)
                .orIf(draft.mayGrow(), 2, () -> join(from()))
                .make();
    }

    /** The rows that a query block reads: its FROM, and a WHERE that may refer to the outer columns. */
    Rows rows(List<Value> outer) {
        From from = from();
        List<String> conditions = new ArrayList<>();
        From all = dice.either("", 14, () -> from)
                .orIf(draft.mayGrow(), 1, () -> {
                    From other = source();
                    conditions.add(link(from.columns(), other.columns()));
                    return from.with(from.sql() + ", " + other.sql(), other);
                })
                .make();
        Scope scope = dice.oneIn(3) ? Scope.of(all.columns()).unqualified() : Scope.of(all.columns());
        conditions.add(dice.nested(() -> outer.isEmpty() ? "" : link(scope.values(), outer)));
        conditions.add(dice.maybe(2, () -> {
            List<Value> visible =
                    Stream.concat(scope.values().stream(), outer.stream()).toList();
            List<Value> correlatable =
                    Stream.concat(all.columns().stream(), outer.stream()).toList();
            return new Conditions(draft, dice.oneIn(4) ? new Scope(visible, correlatable) : scope).filter();
        }));
        conditions.removeIf(String::isEmpty);
        String where = conditions.isEmpty() ? "" : " WHERE " + String.join(" AND ", conditions);
        return new Rows(" FROM " + all.sql() + where, scope, all.identity());
    }

    /** @param sql from the space before FROM to the end of WHERE */
    record Rows(String sql, Scope scope, List<Value> identity) {}

    From join(From left) {
        From right = dice.either("", 12, this::source)
                .orIf(draft.mayGrow(), 1, () -> {
                    From nested = join(source());
                    return nested.as("(" + nested.sql() + ")");
                })
                .make();
        String joined = left.sql()
                + dice.pick(" JOIN ", " JOIN ", " JOIN ", " LEFT JOIN ", " LEFT JOIN ", " RIGHT JOIN ")
                + right.sql();
        From both = left.with(joined, right);
        List<String> shared =
                unambiguous(left).stream().filter(unambiguous(right)::contains).toList();
        return both.as(dice.either("", 24, () -> joined + on(left, right, both))
                .orIf(!shared.isEmpty(), 3, () -> joined + " USING (" + dice.pick(shared) + ")")
                .or(1, () -> left.sql() + " STRAIGHT_JOIN " + right.sql() + on(left, right, both))
                .orIf(
                        isTable(left) && isTable(right),
                        1,
                        () -> left.sql()
                                + dice.pick(" NATURAL LEFT JOIN ", " NATURAL RIGHT JOIN ", " NATURAL JOIN ")
                                + right.sql())
                .orIf(draft.mayGrow(), 1, () -> {
                    draft.multiplyWork(0);
                    return "(" + left.sql() + " CROSS JOIN " + right.sql() + ")";
                })
                .make());
    }

    private static boolean isTable(From from) {
        return from.sql().matches("\\w+( \\w+)?");
    }

    private static List<String> unambiguous(From from) {
        return Scope.of(from.columns())
                .unqualified()
                .where(column -> !column.sql().contains("."))
                .stream()
                .filter(column -> column.family() != Family.JSON)
                .map(Value::sql)
                .toList();
    }

    private String on(From left, From right, From both) {
        return " ON " + link(left.columns(), right.columns())
                + dice.maybe(4, () -> " AND " + new Conditions(draft, Scope.of(both.columns())).filter());
    }

    private String link(List<Value> left, List<Value> right) {
        return new Conditions(draft, Scope.of(left)).link(left, right);
    }

    private From source() {
        return dice.either("from", 8, this::named)
                .orIf(draft.mayGrow(), 1, this::derived)
                .make();
    }

    From named() {
        Relation relation = draft.relation();
        return From.of(relation, draft.alias(relation.name()));
    }

    private Query constants() {
        String label = draft.label();
        Supplier<String> number = () -> dice.literal(Domain.NUM.literals());
        String sql = "SELECT " + number.get() + " AS " + label
                + String.join("", dice.some(0, 3, () -> " UNION ALL SELECT " + number.get()));
        return new Query(sql, List.of(new Value(label, Domain.NUM.computed())), false);
    }

    private From derived() {
        draft.multiplyWork(0);
        Query query = dice.either("", 8, new Queries(draft)::table)
                .or(1, this::constants)
                .make();
        String alias = draft.name("t");
        return From.of(Relation.ofQuery(alias, query.columns()), alias).as("(" + query.sql() + ") " + alias);
    }
}
