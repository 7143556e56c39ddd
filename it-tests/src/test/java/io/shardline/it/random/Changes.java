package io.shardline.it.random;

import java.util.List;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** Makes up UPDATE and DELETE for one table. */
final class Changes {
    private static final Pattern INNER_TABLE = Pattern.compile("(FROM|JOIN|,) \\(*([vw]\\b|SELECT)");

    private final Draft draft;
    private final Dice dice;
    private final Table table;
    private final Assignments assignments;
    private final From target;
    private final String alias;

    Changes(Draft draft, Table table) {
        this.draft = draft;
        this.dice = draft.dice;
        this.table = table;
        assignments = new Assignments(draft);
        alias = draft.alias(table.name());
        target = From.of(table.relation(), alias);
        draft.multiplyWork(table.rows().size());
    }

    String update() {
        Scope scope = dice.oneIn(2)
                ? Scope.of(target.columns())
                : Scope.of(target.columns()).unqualified();
        return dice.either("", 5, () -> "UPDATE " + target.sql() + setAndWhere(() -> anyOrder(scope), scope))
                .or(3, () -> orderedUpdate(scope))
                .or(3, this::joinedUpdate)
                .make();
    }

    /** Beside a subquery on the table itself, MariaDB counts the rows that IGNORE has left alone as changed. */
    private String orderedUpdate(Scope scope) {
        String verb = dice.pick("UPDATE ", "UPDATE ", "UPDATE ", "UPDATE IGNORE ");
        String rest = setAndWhere(() -> inOrder(scope), scope) + order(scope, target.identity());
        boolean readsItself = rest.matches(".*(FROM|JOIN|,) \\(*(" + table.name() + "|v|w)\\b.*");
        return (readsItself ? "UPDATE " : verb) + target.sql() + rest;
    }

    String delete() {
        From bare = From.of(table.relation(), table.name());
        draft.reserve(table.name());
        Scope scope = Scope.of(bare.columns()).unqualified();
        return dice.either(
                        "",
                        3,
                        () -> "DELETE FROM " + table.name() + where(scope)
                                + dice.maybe(3, () -> order(scope, bare.identity())))
                .or(2, () -> {
                    // A server refuses one whose subquery reads a target through a view that it merges (1443); the
                    // proxy runs it.
                    draft.leaveOutViews();
                    From from = joined();
                    return dice.pick("DELETE %s FROM ", "DELETE FROM %s USING ").formatted(alias)
                            + from.sql()
                            + where(Scope.of(from.columns()));
                })
                .make();
    }

    /**
     * One statement that changes rows of this table and of another. An UPDATE leaves the columns of its conditions
     * alone: MariaDB changes the first table of its plan as it goes, so STRAIGHT_JOIN can change the outcome.
     */
    String together(Changes other) {
        draft.leaveOutViews();
        Scope both = Scope.of(target.with("", other.target).columns());
        String from = target.sql() + dice.pick(" JOIN ", " LEFT JOIN ") + other.target.sql() + " ON "
                + new Conditions(draft, both).link(target.columns(), other.target.columns());
        String where = where(both);
        List<String> assigned = List.of(fromOwnRow(), other.fromOwnRow());
        boolean independent = assigned.stream()
                .noneMatch(assignment -> (from + where).contains(assignment.substring(0, assignment.indexOf(' '))));
        return dice.either("", 1, () -> "DELETE " + alias + ", " + other.alias + " FROM " + from)
                        .orIf(independent, 2, () -> "UPDATE " + from + " SET " + String.join(", ", assigned))
                        .make()
                + where;
    }

    private String fromOwnRow() {
        return alias + "." + anyOrder(Scope.of(target.columns()));
    }

    /** One column only, as several are assigned in no promised order; from another table only through its primary key. */
    private String joinedUpdate() {
        return dice.either("", 1, () -> {
                    From from = joined();
                    return "UPDATE " + from.sql() + " SET " + fromOwnRow() + where(Scope.of(from.columns()));
                })
                .or(1, () -> {
                    Relation other = draft.table().relation();
                    From lookup = From.of(other, draft.name("t"));
                    Expressions own = new Expressions(draft, Scope.of(target.columns()));
                    String on = dice.nested(() -> lookup.identity().stream()
                            .map(key -> key + " = "
                                    + (key.family() == Family.NUMBER ? own.number() : own.literal(key.domain())))
                            .collect(Collectors.joining(" AND ")));
                    Scope both = Scope.of(target.with("", lookup).columns());
                    return "UPDATE " + target.sql() + dice.pick(" JOIN ", " LEFT JOIN ") + lookup.sql() + " ON " + on
                            + " SET " + alias + "." + anyOrder(both) + dice.maybe(2, () -> where(both));
                })
                .make();
    }

    private From joined() {
        Joins joins = new Joins(draft);
        return dice.either("", 4, () -> joins.join(target))
                .or(1, () -> joins.join(joins.join(target)))
                .make();
    }

    /**
     * One assignment only beside a view or derived table. If that reads this table, MariaDB shows a second assignment
     * the old row where its plan merges the inner query, and the new row where it does not.
     */
    private String setAndWhere(Supplier<String> assignment, Scope scope) {
        List<String> made = dice.some(1, 2, assignment);
        String where = where(scope);
        boolean nests = INNER_TABLE.matcher(made + where).find();
        return " SET " + String.join(", ", nests ? made.subList(0, 1) : made) + where;
    }

    /** A unique column gets a constant, which makes a duplicate in every order of rows or in none. */
    private String anyOrder(Scope scope) {
        Table.Column column = dice.pick(table.columns());
        return column.name() + " = "
                + dice.either("", 2, () -> assignments.constant(column))
                        .orIf(!table.isUnique(column), 4, () -> assignments.computed(column, scope))
                        .or(1, () -> alias + "." + column.name())
                        .make();
    }

    private String inOrder(Scope scope) {
        Table.Column column = dice.pick(table.columns());
        return column.name() + " = "
                + dice.either("", 2, () -> assignments.computed(column, scope))
                        .orIf(
                                column.domain().family() == Family.NUMBER,
                                2,
                                () -> column.name() + " + " + dice.literal(List.of("1", "40", "100")))
                        .make();
    }

    private String where(Scope scope) {
        return dice.either("", 1, () -> "")
                .or(8, () -> " WHERE " + new Conditions(draft, scope).filter())
                .make();
    }

    private String order(Scope scope, List<Value> identity) {
        String direction = dice.pick("", " DESC");
        return " ORDER BY " + dice.maybe(2, () -> new Expressions(draft, scope).value() + direction + ", ")
                + Value.list(identity) + direction
                + dice.either("", 1, () -> "")
                        .or(3, () -> " LIMIT " + dice.number(0, 6))
                        .make();
    }
}
