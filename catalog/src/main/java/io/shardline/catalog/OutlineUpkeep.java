package io.shardline.catalog;

import io.shardline.routing.lex.SqlText;
import io.shardline.routing.schema.LogicalDatabase;
import io.shardline.routing.schema.LogicalTable;
import io.shardline.routing.schema.Outlines;
import io.shardline.routing.schema.Shard;
import io.shardline.routing.schema.TableSchema;
import io.shardline.routing.schema.Topology;
import java.sql.SQLException;
import java.util.Optional;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Keeps the {@link Outlines} that exist like their tables, so that a view's columns follow an ALTER TABLE. */
final class OutlineUpkeep {
    private static final Logger LOG = LoggerFactory.getLogger(OutlineUpkeep.class);

    private OutlineUpkeep() {}

    /** Whether it changed any, so that the servers must be read again. */
    static boolean run(Topology topology, Holdings holdings, Servers servers) {
        boolean changed = false;
        for (LogicalDatabase database : topology.databases()) {
            Shard home = database.defaultShard();
            ServerState state = holdings.stateOf(home);
            if (state == null || state.tablesIn(home.schema()).stream().noneMatch(Outlines::isOutline)) {
                continue;
            }
            for (LogicalDatabase owner : topology.databases()) {
                for (LogicalTable table : owner.visibleTables()) {
                    changed |= refresh(table, holdings.locate(Outlines.of(table, home)), holdings, servers);
                }
            }
        }
        return changed;
    }

    private static boolean refresh(LogicalTable table, Location outline, Holdings holdings, Servers servers) {
        TableSchema schema = table.schema();
        Optional<TableSchema> present = holdings.definition(outline);
        if (schema == null
                || present.isEmpty()
                || Outlines.columns(present.get()).equals(Outlines.columns(schema))) {
            return false;
        }
        try {
            Jdbc jdbc = servers.holding(outline);
            String name = SqlText.quoteName(outline.schema()) + "." + SqlText.quoteName(outline.table());
            jdbc.executeVerbatim("DROP TABLE IF EXISTS " + name);
            jdbc.executeVerbatim("CREATE TABLE IF NOT EXISTS " + name + " " + Outlines.columns(schema));
            ShardlineSchema.advanceGeneration(jdbc);
            return true;
        } catch (SQLException | UnreachableException e) {
            LOG.warn("Cannot update the columns that views have of {}: {}", table, e.getMessage());
            return false;
        }
    }
}
