package io.shardline.migration.verify.report;

import io.shardline.migration.verify.report.Difference.Kind;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** How many rows differ in each way, and the first of them. */
public record Findings(Map<Kind, Long> counts, List<Difference> examples) {
    public static final Findings NONE = new Findings(Map.of(), List.of());

    public long count(Kind kind) {
        return counts.getOrDefault(kind, 0L);
    }

    /** The rows that are known to be wrong. */
    public long wrong() {
        return total() - count(Kind.UNSETTLED);
    }

    /** The rows that are counted but not among the examples. */
    public long unlisted() {
        return total() - examples.size();
    }

    private long total() {
        return counts.values().stream().mapToLong(Long::longValue).sum();
    }

    /** Such as {@code 2 missing, 1 changed}. */
    String summary() {
        return Stream.of(Kind.values())
                .filter(kind -> kind != Kind.UNSETTLED && count(kind) > 0)
                .map(kind -> Words.number(count(kind)) + " " + Words.of(kind))
                .collect(Collectors.joining(", "));
    }
}
