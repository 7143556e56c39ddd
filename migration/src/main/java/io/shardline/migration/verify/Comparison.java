package io.shardline.migration.verify;

import io.shardline.migration.table.Dataset;
import io.shardline.migration.verify.report.Outcome.Check;
import io.shardline.routing.schema.ColumnSchema;
import java.util.List;

/**
 * Two datasets that should hold the same rows. If the target is a global index, the source is its table.
 *
 * @param ignored the columns that are left out
 * @param rules SQL conditions that no row of either side may make false
 */
public record Comparison(
        Check check, String subject, Dataset source, Dataset target, List<String> ignored, List<String> rules) {
    /** For a target that was made from the source. What both generate from equal columns is left out, as it may read the clock. */
    public static Comparison of(Dataset source, Dataset target) {
        return target.index() == null
                ? new Comparison(Check.TABLE, source.name(), source, target, generated(target), List.of())
                : new Comparison(Check.INDEX, target.name(), source, target, List.of(), List.of());
    }

    private static List<String> generated(Dataset table) {
        return table.schema().columns().stream()
                .filter(ColumnSchema::generated)
                .map(ColumnSchema::name)
                .filter(name -> table.schema().uniqueKeys().stream().noneMatch(key -> Pairing.hasName(key, name)))
                .toList();
    }

    Comparison between(String name, Dataset from, Dataset to) {
        return new Comparison(check, name, from, to, ignored, rules);
    }
}
