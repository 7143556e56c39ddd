package io.shardline.migration.verify;

import io.shardline.migration.verify.report.Outcome;
import io.shardline.routing.schema.ColumnSchema;
import io.shardline.routing.schema.TableSchema;
import java.util.List;
import java.util.function.Predicate;

/** Compares two definitions. A column that one side lacks is a difference; one that is declared otherwise is a note. */
final class Definitions {
    private Definitions() {}

    static void compare(Comparison comparison, Pairing pairing, Outcome.Builder outcome) {
        if (comparison.target().index() != null) {
            return;
        }
        Predicate<ColumnSchema> compared = column -> !Pairing.hasName(comparison.ignored(), column.name());
        for (Side side : Side.values()) {
            TableSchema other = pairing.on(side.other()).schema();
            pairing.on(side).schema().columns().stream()
                    .filter(compared.and(column -> other.column(column.name()) == null))
                    .forEach(column ->
                            outcome.problem("column " + column.name() + " is missing in the " + side.other()));
        }
        for (ColumnPair column : pairing.columns()) {
            if (!type(column.source()).equals(type(column.target()))) {
                outcome.note("column " + column.name() + " is " + type(column.source()) + " in the source and "
                        + type(column.target()) + " in the target");
            }
        }
        List<ColumnSchema> paired =
                pairing.columns().stream().map(ColumnPair::target).toList();
        if (!pairing.on(Side.TARGET).schema().columns().stream()
                .filter(paired::contains)
                .toList()
                .equals(paired)) {
            outcome.note("the columns are in another order, and were matched by name");
        }
        if (pairing.key().isEmpty()) {
            outcome.note("no key names the rows of both sides, so a changed row counts as one missing and one extra");
        }
    }

    /** Without what only one product prints. */
    private static String type(ColumnSchema column) {
        if (column.dataType().equals("json")) {
            return "json";
        }
        return column.columnType().replaceFirst("^(\\w*int|year)\\(\\d+\\)", "$1")
                + (column.collation() == null ? "" : " " + column.collation());
    }
}
