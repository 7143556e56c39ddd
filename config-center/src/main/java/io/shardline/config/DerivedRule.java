package io.shardline.config;

import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What a derived table holds, and how it is kept so. Its {@link TableRule} of the same name says where it lies.
 *
 * @param reconcile when it is compared with its SELECT and repaired; null for never
 * @param columns descriptions, by column
 * @param localIndexes the columns of each ordinary index of its physical tables
 */
public record DerivedRule(
        String name,
        String select,
        Refresh refresh,
        @Nullable Schedule reconcile,
        String description,
        Map<String, String> columns,
        List<List<String>> localIndexes) {
    public DerivedRule {
        columns = Ordered.copyOf(columns);
        localIndexes = List.copyOf(localIndexes);
    }
}
