package io.shardline.migration.reshard;

import io.shardline.catalog.Relocation;
import io.shardline.catalog.TableMove;
import io.shardline.migration.copy.Feed;
import io.shardline.migration.table.Dataset;
import io.shardline.migration.table.Part;
import io.shardline.migration.table.ServerPools;
import io.shardline.routing.schema.LogicalDatabase;
import io.shardline.routing.schema.LogicalTable;
import io.shardline.routing.schema.PhysicalTable;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** What flows where in a relocation. */
final class Feeds {
    private Feeds() {}

    static List<Feed> of(Relocation relocation, ServerPools servers) throws SQLException {
        Map<Part, Part> fences = new HashMap<>();
        relocation.fenced().forEach((live, fenced) -> fences.put(Part.of(live), Part.of(fenced)));
        List<Feed> feeds = new ArrayList<>();
        for (TableMove move : relocation.tables()) {
            if (move.targets().isEmpty() && move.indexes().isEmpty()) {
                continue;
            }
            Dataset holders = holders(relocation, move, servers).fencedAs(fences);
            List<Dataset> fromAll = new ArrayList<>();
            if (!move.targets().isEmpty() && !move.sources().isEmpty()) {
                Dataset rows = Dataset.of(move.shadowed()).only(parts(move.targets()));
                if (move.sources().size() == move.holders().size()) {
                    fromAll.add(rows);
                } else {
                    feeds.add(new Feed(holders.only(parts(move.sources())), List.of(rows)));
                }
            }
            // One feed must see all of an index's rows, since a row can pass between tables that stay and that move.
            move.indexes().forEach(index -> fromAll.add(Dataset.entries(move.shadowed(), index)));
            if (!fromAll.isEmpty()) {
                feeds.add(new Feed(holders, fromAll));
            }
        }
        return feeds;
    }

    /** With their placement, unless they are tables that Shardline did not lay out. */
    private static Dataset holders(Relocation relocation, TableMove move, ServerPools servers) throws SQLException {
        LogicalDatabase database = relocation.before().database(move.database());
        LogicalTable old =
                database == null ? null : database.tableToDrop(move.table()).withRetired();
        return old != null
                        && old.schema() != null
                        && Set.copyOf(old.physicalTables()).containsAll(move.holders())
                ? Dataset.of(old).only(parts(move.holders()))
                : Dataset.read(servers, move.toString(), parts(move.holders()));
    }

    private static List<Part> parts(List<PhysicalTable> tables) {
        return tables.stream().map(Part::of).toList();
    }
}
