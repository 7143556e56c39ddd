package io.shardline.routing.schema;

import java.util.List;
import java.util.Locale;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * How a logical table's physical tables fail to be one table.
 *
 * @param differences one for each group of physical tables that differs from the first
 * @param unfinished the schema change that is recorded as begun, and that no proxy is running
 * @param running whether a change is under way, which accounts for the differences
 */
public record Drift(
        String table,
        List<Difference> differences,
        @Nullable String unfinished,
        boolean running) {
    public record Difference(List<String> shards, String description) {
        @Override
        public String toString() {
            return "on " + String.join(", ", shards) + " " + description;
        }
    }

    /** Whether some shards may have lost their rows, and not the global index entries of those rows. */
    public boolean isHalfTruncated() {
        return unfinished != null && unfinished.toUpperCase(Locale.ROOT).startsWith("TRUNCATE");
    }

    @Override
    public String toString() {
        return Stream.concat(
                        differences.stream().map(Difference::toString),
                        Stream.ofNullable(unfinished).map(statement -> "this statement is unfinished: " + statement))
                .collect(Collectors.joining("; "));
    }
}
