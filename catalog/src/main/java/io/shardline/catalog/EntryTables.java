package io.shardline.catalog;

import io.shardline.routing.schema.GlobalIndex;
import io.shardline.routing.schema.PhysicalTable;
import java.sql.SQLException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Creates and drops the tables of global indexes, with their records, under the catalog lock. */
final class EntryTables {
    private static final Logger LOG = LoggerFactory.getLogger(EntryTables.class);

    private final Servers servers;
    private final Holdings holdings;

    EntryTables(Servers servers, Holdings holdings) {
        this.servers = servers;
        this.holdings = holdings;
    }

    /** The table must be empty, and served by no proxy. */
    void create(GlobalIndex index, TablePlacement table) throws SQLException {
        for (PhysicalTable entries : index.physicalTables()) {
            Location location = holdings.locate(entries);
            servers.holding(location).execute("DROP TABLE IF EXISTS " + location.sql());
            servers.holding(location).executeVerbatim(index.createStatement(entries));
        }
        IndexRecord record = Indexing.recordOf(index, table.name(), holdings);
        for (Jdbc jdbc : servers.holders(table.locations())) {
            record.write(jdbc);
            ShardlineSchema.advanceGeneration(jdbc);
        }
    }

    /**
     * The tables go before the record. So by the time any proxy writes a row without its entry, a proxy that still looks
     * rows up there gets an error instead of missing the row.
     */
    void drop(IndexRecord index) throws SQLException {
        // Fails before anything is dropped if a server is down.
        servers.holders(index.locations());
        for (Location location : index.locations()) {
            servers.holding(location).execute("DROP TABLE IF EXISTS " + location.sql());
        }
        for (String serverId : holdings.serversRecording(index)) {
            index.delete(servers.withId(serverId));
            ShardlineSchema.advanceGeneration(servers.withId(serverId));
        }
        LOG.info("Dropped the {} of {}", index, index.table());
    }

    void dropAll(TableName table) throws SQLException {
        for (IndexRecord index : holdings.indexesOf(table)) {
            drop(index);
        }
    }
}
