package io.shardline.routing.schema;

import io.shardline.config.TableRule;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;

/** A foreign key between logical tables, which a shard can enforce only if it holds every row's parent. */
public record Parentage(LogicalTable child, List<String> columns, LogicalTable parent, List<String> parentColumns) {
    /** Why the shards of the child's database cannot enforce it. */
    public Optional<String> obstacle(LogicalDatabase database) {
        boolean local = parent.database().equals(child.database())
                && (parent.isBroadcast() || (parent.isUnsharded() && child.isUnsharded()) || isColocated(database));
        return local
                ? Optional.empty()
                : Optional.of(
                        "a row's parent in '" + parent.name() + "' may lie on another shard. A foreign key must refer"
                                + " to a broadcast table, or join the shard keys of tables with one layout");
    }

    /** The physical table that holds the parents of this one's rows. There must be no obstacle. */
    public PhysicalTable parentOf(PhysicalTable table) {
        List<PhysicalTable> parents = parent.physicalTables();
        return parent.isSharded()
                ? parents.get(child.physicalTables().indexOf(table))
                : parents.stream()
                        .filter(copy -> copy.shard().equals(table.shard()))
                        .findFirst()
                        .orElseThrow();
    }

    /** Goes by the rules alone, since a dump creates children before parents. The server checks the types. */
    private boolean isColocated(LogicalDatabase database) {
        List<String> placing = database.placingColumns(child);
        List<String> parentPlacing = database.placingColumns(parent);
        return child.rule() instanceof TableRule.Sharded own
                && parent.rule() instanceof TableRule.Sharded other
                && own.layout().equals(other.layout())
                && own.key().size() == other.key().size()
                && placing.size() == parentPlacing.size()
                && placing.indexOf(own.tableKey()) == parentPlacing.indexOf(other.tableKey())
                && placing.indexOf(own.salt()) == parentPlacing.indexOf(other.salt())
                && IntStream.range(0, placing.size())
                        .allMatch(index -> equates(placing.get(index), parentPlacing.get(index)));
    }

    private boolean equates(String column, String parentColumn) {
        return IntStream.range(0, Math.min(columns.size(), parentColumns.size()))
                .anyMatch(index -> columns.get(index).equalsIgnoreCase(column)
                        && parentColumns.get(index).equalsIgnoreCase(parentColumn));
    }
}
