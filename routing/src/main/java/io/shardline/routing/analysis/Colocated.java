package io.shardline.routing.analysis;

import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Which tables of a query each shard can join by itself. */
public record Colocated(Analysis analysis) {
    /** Whether every shard has the table's rows that go with its rows of the driving table. */
    public boolean withDriver(TableUse use) {
        return analysis.colocation.isDriven(use) || use.table().isBroadcast();
    }

    /** Whether the shard of each row of a sharded table has the rows of another that go with it. */
    public boolean liesBeside(TableUse other, TableUse use) {
        return other.table().database().equals(use.table().database())
                && (other.table().isBroadcast() || (other.table().isSharded() && analysis.follows(other, use)));
    }

    public @Nullable TableUse driver() {
        return analysis.colocation.driver();
    }

    /** Whether rows of the outermost block that agree on these columns stem from one physical table of the driver. */
    public boolean confines(Set<SourceColumn> columns) {
        TableUse driver = driver();
        return driver != null && analysis.colocation.guaranteedBy(analysis.top).fixes(driver, columns);
    }

    /** The outermost block's sharded tables, grouped by the shard keys that join them. */
    public List<List<TableUse>> groups() {
        List<List<TableUse>> groups = new ArrayList<>();
        for (Source source : analysis.top.sources()) {
            TableUse use = source.use();
            if (use != null && use.table().isSharded()) {
                List<TableUse> group = new ArrayList<>();
                groups.removeIf(other -> other.stream().anyMatch(member -> joined(member, use) || joined(use, member))
                        && group.addAll(other));
                group.add(use);
                groups.add(group);
            }
        }
        return groups;
    }

    private boolean joined(TableUse use, TableUse other) {
        return use.placement().colocatedWith(other.placement())
                && analysis.colocation.factsAbout(use).fixes(use, Set.copyOf(other.keyColumns()));
    }

    public boolean callsStoredFunction() {
        return analysis.callsStoredFunction();
    }
}
