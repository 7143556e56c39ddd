package io.shardline.routing.plan;

import io.shardline.routing.schema.PhysicalTable;
import io.shardline.routing.schema.Shard;
import java.util.List;

/**
 * One statement for one server.
 *
 * @param shard where it runs; its tables may lie in other shards of the same server
 * @param sql in the client's character set
 * @param tables every physical table that it names
 * @param keySlot {@link #NO_KEY} unless every sharded table is held to one and the same key
 * @param needsSchema whether the shard's schema must be the current database
 */
public record ShardStatement(Shard shard, byte[] sql, List<PhysicalTable> tables, int keySlot, boolean needsSchema) {
    public static final int NO_KEY = -1;
}
