package io.shardline.it.random;

import java.util.List;
import java.util.Optional;

/** Makes up subqueries, correlated or not, for the expressions of one query block. */
final class Subqueries {
    private final Draft draft;
    private final Dice dice;
    private final Scope outer;
    private final Conditions conditions;

    Subqueries(Draft draft, Scope outer) {
        this.draft = draft;
        this.dice = draft.dice;
        this.outer = outer;
        conditions = new Conditions(draft, outer);
    }

    String condition() {
        return dice.either("", 4, this::exists)
                .or(5, this::membership)
                .or(2, this::comparison)
                .or(1, this::membershipOfQuery)
                .make();
    }

    /** A subquery that gives at most one row. */
    Value scalar() {
        Joins.Rows rows = rows(3);
        return dice.either("", 3, () -> {
                    Value aggregate = new Aggregates(draft, rows.scope()).aggregate();
                    return aggregate.as("(SELECT " + aggregate + rows.sql() + ")");
                })
                .or(1, () -> {
                    Expressions inner = new Expressions(draft, rows.scope());
                    Value column = inner.column();
                    Value value = column.family().survivesFunctions() ? column : inner.number();
                    String order = inner.column() + dice.pick(", ", " DESC, ") + value.exact();
                    return new Value(
                            "(SELECT " + value + rows.sql() + " ORDER BY " + order + " LIMIT 1)", value.domain());
                })
                .make();
    }

    private String exists() {
        return dice.pick("EXISTS (SELECT ", "EXISTS (SELECT ", "NOT EXISTS (SELECT ") + dice.pick("1", "*")
                + rows(8).sql() + ")";
    }

    private String membership() {
        Joins.Rows rows = dice.either("", 4, () -> new Joins(draft).rows(List.of()))
                .or(1, () -> new Joins(draft).rows(outer.correlatable()))
                .make();
        Optional<Conditions.Pair> found =
                conditions.pair(outer.values(), rows.scope().values());
        if (found.isEmpty()) {
            return "EXISTS (SELECT 1" + rows.sql() + ")";
        }
        Conditions.Pair pair = found.get();
        String select = "(SELECT " + pair.right() + rows.sql();
        String in = dice.pick(" IN ", " IN ", " NOT IN ");
        return dice.either("", 8, () -> pair.left() + in + select + ")")
                .or(2, () -> pair.left() + conditions.operator(pair) + dice.pick("ANY ", "ALL ") + select + ")")
                .orIf(
                        pair.right().family() != Family.SPELLED,
                        1,
                        () -> pair.left() + in + select + " GROUP BY " + pair.right() + " HAVING COUNT(*) > "
                                + dice.number(0, 2) + ")")
                .or(1, () -> {
                    Conditions.Pair second = conditions
                            .pair(outer.values(), rows.scope().values())
                            .orElse(pair);
                    return "(" + pair.left() + ", " + second.left() + ")" + in + "(SELECT " + pair.right() + ", "
                            + second.right() + rows.sql() + ")";
                })
                .make();
    }

    private String comparison() {
        Value scalar = scalar();
        return conditions
                .pair(outer.values(), List.of(scalar))
                .map(pair -> pair.left() + conditions.operator(pair) + scalar)
                .orElse(scalar + " IS NOT NULL");
    }

    private String membershipOfQuery() {
        Value value = new Expressions(draft, outer).number();
        Selects selects = new Selects(draft);
        List<Domain> wanted = List.of(value.domain());
        return value + dice.pick(" IN (", " NOT IN (")
                + selects.matching(wanted).sql() + dice.pick(" UNION ", " UNION ALL ")
                + selects.matching(wanted).sql() + ")";
    }

    /** Uncorrelated one time in so many. */
    private Joins.Rows rows(int times) {
        return new Joins(draft).rows(dice.oneIn(times) ? List.of() : outer.correlatable());
    }
}
