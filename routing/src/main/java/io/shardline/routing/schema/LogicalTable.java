package io.shardline.routing.schema;

import io.shardline.config.TableRule;
import io.shardline.routing.placement.Placement;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A table as clients see it. */
public final class LogicalTable {
    private final String database;
    private final TableRule rule;
    private final List<PhysicalTable> physicalTables;
    private final @Nullable TableSchema schema;
    private final @Nullable Placement placement;
    private final @Nullable String problem;

    LogicalTable(
            String database,
            TableRule rule,
            List<PhysicalTable> physicalTables,
            @Nullable TableSchema schema,
            @Nullable Placement placement,
            @Nullable String problem) {
        this.database = database;
        this.rule = rule;
        this.physicalTables = physicalTables;
        this.schema = schema;
        this.placement = placement;
        this.problem = problem;
    }

    public String database() {
        return database;
    }

    public String name() {
        return rule.name();
    }

    public TableRule rule() {
        return rule;
    }

    public boolean isSharded() {
        return rule instanceof TableRule.Sharded;
    }

    public boolean isBroadcast() {
        return rule instanceof TableRule.Broadcast;
    }

    public boolean isUnsharded() {
        return rule instanceof TableRule.Unsharded;
    }

    /** Null if the table has not been created. */
    public @Nullable TableSchema schema() {
        return schema;
    }

    /** In the order of the placement's indexes; for a broadcast table, in the order of the database's shards. */
    public List<PhysicalTable> physicalTables() {
        return physicalTables;
    }

    /** Null unless the table is sharded and created. */
    public @Nullable Placement placement() {
        return placement;
    }

    /** Why the table cannot be served; null if it can. */
    public @Nullable String problem() {
        return problem;
    }

    @Override
    public String toString() {
        return database + "." + name();
    }
}
