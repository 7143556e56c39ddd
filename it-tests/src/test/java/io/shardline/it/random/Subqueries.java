package io.shardline.it.random;

import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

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
                .or(1, () -> overAggregates(rows))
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

    /** Computes with aggregates and the outer row, and may drop its one group. */
    private Value overAggregates(Joins.Rows rows) {
        List<Value> totals = dice.some(1, 2, new Aggregates(draft, rows.scope())::aggregate);
        Scope visible = new Scope(
                Stream.concat(totals.stream(), outer.correlatable().stream()).toList(), List.of());
        Value value = new Expressions(draft, visible).number().in("# + COUNT(*)", Domain.NUM);
        String having =
                dice.maybe(3, () -> " HAVING " + new Conditions(draft, new Scope(totals, List.of())).condition());
        return value.as("(SELECT " + value + rows.sql() + having + ")");
    }

    private String exists() {
        Joins.Rows rows = rows(8);
        String query = dice.either("", 10, () -> dice.pick("1", "*") + rows.sql())
                .or(
                        1,
                        () -> dice.pick("COUNT(*)%s", "1%s LIMIT 1", "1%s HAVING COUNT(*) > 1")
                                .formatted(rows.sql()))
                .or(
                        1,
                        () -> "1" + rows.sql() + " GROUP BY " + new Expressions(draft, rows.scope()).number()
                                + " HAVING COUNT(*) > 1")
                .make();
        return dice.pick("EXISTS (SELECT ", "EXISTS (SELECT ", "NOT EXISTS (SELECT ") + query + ")";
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
