package io.shardline.migration.verify;

import io.shardline.migration.table.Column;
import io.shardline.migration.verify.report.Outcome;
import io.shardline.routing.schema.ColumnSchema;
import io.shardline.routing.schema.TableSchema;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;
import java.util.function.Function;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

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
        note(pairing, "type", Definitions::type, outcome);
        note(pairing, "collation", ColumnSchema::collation, outcome);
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

    private static void note(
            Pairing pairing, String what, Function<ColumnSchema, @Nullable String> property, Outcome.Builder outcome) {
        Map<String, StringJoiner> alike = new LinkedHashMap<>();
        for (ColumnPair column : pairing.columns()) {
            String source = property.apply(column.source());
            String target = property.apply(column.target());
            if (source != null && target != null && !source.equals(target)) {
                alike.computeIfAbsent(
                                " is " + source + " in the source and " + target + " in the target",
                                first -> new StringJoiner(", "))
                        .add(column.name());
            }
        }
        alike.forEach((difference, names) -> outcome.note("the " + what + " of " + names + difference));
    }

    /** Without what only one product prints. */
    private static String type(ColumnSchema column) {
        return column.dataType().equals("json") ? "json" : new Column(column).type();
    }
}
