package io.shardline.it.random;

import java.util.List;

/** Makes up whole queries: blocks, set operations on them, and CTEs before them. */
final class Queries {
    private final Draft draft;
    private final Dice dice;
    private final Selects selects;

    Queries(Draft draft) {
        this.draft = draft;
        this.dice = draft.dice;
        selects = new Selects(draft);
    }

    Query statement(Selects.Place place) {
        String with = dice.maybe(8, this::with);
        Query query = dice.either("query", 18, () -> selects.select(place))
                .or(2, () -> setOperation(place))
                .or(1, this::countOfDistinct)
                .make();
        return new Query(with + query.sql(), query.columns(), query.ordered());
    }

    /** A query that can be read as a table. */
    Query table() {
        return dice.either("query", 6, () -> selects.select(Selects.Place.INNER))
                .or(1, () -> setOperation(Selects.Place.INNER))
                .make();
    }

    private Query setOperation(Selects.Place place) {
        Query first = selects.select(Selects.Place.INNER);
        List<Domain> domains = first.columns().stream().map(Value::domain).toList();
        boolean spelled = domains.stream().anyMatch(domain -> domain.family() == Family.SPELLED);
        String sql = (first.ordered() || dice.oneIn(4) ? "(" + first.sql() + ")" : first.sql())
                + String.join(
                        "",
                        dice.some(
                                1,
                                2,
                                () -> (spelled ? " UNION ALL " : operator())
                                        + selects.matching(domains).sql()));
        // The union of an ENUM with itself is text, and that of a BIT with NULL is not always a BIT.
        List<Value> columns = first.columns().stream()
                .map(column -> new Value(
                        column.sql(),
                        column.family() == Family.MEMBER
                                ? Domain.WORD.computed()
                                : column.domain().computed()))
                .toList();
        Items items = new Items(columns, columns.stream().map(Value::sql).toList());
        return selects.sorted(sql, items, place, () -> items.totalOrder(dice));
    }

    private String operator() {
        return dice.pick(" UNION ", " UNION ", " UNION ALL ", " UNION ALL ", " EXCEPT ", " INTERSECT ", " EXCEPT ALL ");
    }

    /** Which spelling stands for equal strings is open, but not how many remain. */
    private Query countOfDistinct() {
        Joins.Rows rows = new Joins(draft).rows(List.of());
        Value value = new Expressions(draft, rows.scope()).value();
        String rest = dice.maybe(
                2,
                () -> dice.pick(" UNION ", " EXCEPT ", " INTERSECT ")
                        + selects.matching(List.of(value.domain())).sql());
        return new Query(
                "SELECT COUNT(*) FROM (SELECT DISTINCT " + value + " AS one" + rows.sql() + rest + ") counted",
                List.of(),
                true);
    }

    private String with() {
        return dice.either("", 3, () -> "WITH " + String.join(", ", dice.some(1, 2, this::commonTable)) + " ")
                .or(1, () -> "WITH RECURSIVE " + recursiveTable() + " ")
                .make();
    }

    private String commonTable() {
        Query query = table();
        String name = draft.name("cte");
        // In a prepared statement, MariaDB forgets the aliases that a list of names replaces, and fails with error
        // 1054.
        boolean renames = dice.oneIn(3) && !query.sql().matches(".*(GROUP BY|ORDER BY|HAVING).*");
        List<Value> columns = renames
                ? query.columns().stream()
                        .map(column -> column.as(column + "r"))
                        .toList()
                : query.columns();
        draft.define(Relation.ofQuery(name, columns));
        return name + (renames ? " (" + Value.list(columns) + ")" : "") + " AS (" + query.sql() + ")";
    }

    /** Walks from one column of a table to another, for two steps. */
    private String recursiveTable() {
        draft.leaveOutLargeTable();
        From start = new Joins(draft).named();
        From step = new Joins(draft).named();
        String name = draft.name("walk");
        Value first = new Expressions(draft, Scope.of(start.columns())).number();
        Expressions next = new Expressions(draft, Scope.of(step.columns()));
        List<Value> columns =
                List.of(new Value("node", Domain.NUM.computed()), new Value("depth", Domain.NUM.computed()));
        String sql =
                "%s (node, depth) AS (SELECT CAST(%s AS SIGNED), 0 FROM %s WHERE %s%sSELECT CAST(%s AS SIGNED), depth + 1 FROM %1$s JOIN %s ON %s = node WHERE depth < 2)"
                        .formatted(
                                name,
                                first,
                                start.sql(),
                                new Conditions(draft, Scope.of(start.columns())).condition(),
                                dice.pick(" UNION ", " UNION ALL "),
                                next.number(),
                                step.sql(),
                                next.number());
        draft.define(Relation.ofQuery(name, columns));
        return sql;
    }
}
