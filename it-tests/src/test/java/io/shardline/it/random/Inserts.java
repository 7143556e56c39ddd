package io.shardline.it.random;

import java.util.List;
import java.util.function.Function;
import java.util.stream.Collectors;

/** Makes up INSERT, REPLACE and upserts for one table. */
final class Inserts {
    private final Draft draft;
    private final Dice dice;
    private final Table table;
    private final Assignments assignments;

    Inserts(Draft draft, Table table) {
        this.draft = draft;
        this.dice = draft.dice;
        this.table = table;
        assignments = new Assignments(draft);
    }

    String insert() {
        List<Table.Column> columns = dice.either("", 1, table::columns)
                .or(
                        2,
                        () -> dice.shuffled(table.columns()).stream()
                                .filter(column -> !column.mayBeOmitted() || !dice.oneIn(3))
                                .toList())
                .make();
        String names = columns.equals(table.columns())
                ? ""
                : columns.stream().map(Table.Column::name).collect(Collectors.joining(", ", " (", ")"));
        String rows = " INTO " + table.name()
                + dice.either("", 5, () -> names + values(columns))
                        .or(
                                1,
                                () -> columns.stream()
                                        .map(column -> column.name() + " = " + assignments.constant(column))
                                        .collect(Collectors.joining(", ", " SET ", "")))
                        .or(4, () -> names + " " + select(columns))
                        .make();
        return dice.either("", 2, () -> "INSERT" + rows)
                .or(2, () -> "INSERT IGNORE" + rows)
                .or(2, () -> "REPLACE" + rows)
                .or(
                        3,
                        () -> "INSERT" + rows + " ON DUPLICATE KEY UPDATE "
                                + String.join(", ", dice.some(1, 2, this::update)))
                .make();
    }

    private String values(List<Table.Column> columns) {
        return " VALUES "
                + String.join(
                        ", ",
                        dice.either("", 8, () -> dice.some(1, 5, () -> row(columns, assignments::constant)))
                                // In a later row, MariaDB lets a subquery see the rows before it, which the SQL
                                // standard and MySQL rule out.
                                .or(1, () -> List.of(row(columns, this::literalOrSubquery)))
                                .make());
    }

    private static String row(List<Table.Column> columns, Function<Table.Column, String> value) {
        return columns.stream().map(value).collect(Collectors.joining(", ", "(", ")"));
    }

    /** Never DEFAULT, which MariaDB reads as NULL once a subquery in VALUES reads the table itself. */
    private String literalOrSubquery(Table.Column column) {
        return dice.either("", 2, () -> dice.literal(column.domain().literals()))
                .orIf(
                        column.domain().family() == Family.NUMBER,
                        1,
                        () -> "(SELECT COUNT(*) % 9 + 1"
                                + new Joins(draft).rows(List.of()).sql() + ")")
                .make();
    }

    /** In a total order, since the first or the last of two rows with one key wins. */
    private String select(List<Table.Column> columns) {
        Joins.Rows rows = new Joins(draft).rows(List.of());
        String items = dice.nested(() -> columns.stream()
                .map(column -> dice.nested(() -> assignments.computed(column, rows.scope())))
                .collect(Collectors.joining(", ")));
        return "SELECT " + items + rows.sql() + " ORDER BY " + Value.list(rows.identity()) + " LIMIT "
                + dice.number(1, 12);
    }

    /** Setting NULL to NULL affects no row, except that MariaDB counts one if the column has another default. */
    private String update() {
        Table.Column column = dice.pick(table.columns().stream()
                .filter(each -> !each.nullable() || each.options().isEmpty())
                .toList());
        String target = table.name() + "." + column.name();
        return target + " = "
                + dice.either("", 2, () -> dice.literal(column.domain().literals()))
                        .or(3, () -> "VALUES(" + column.name() + ")")
                        .orIf(
                                column.domain().family() == Family.NUMBER,
                                3,
                                () -> target + " + VALUES(" + column.name() + ")")
                        .make();
    }
}
