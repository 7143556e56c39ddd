package io.shardline.routing.rewrite;

import io.shardline.routing.model.Span;
import io.shardline.routing.schema.PhysicalTable;
import io.shardline.routing.schema.Shard;
import java.util.List;
import java.util.Map;

/**
 * Where one shard statement runs, and on what.
 *
 * @param tables a physical table for each table that the statement names, in the order of their numbers
 * @param keyLists for an IN list of the plan, the items of this execution that the tables can hold; all if absent
 */
public record Target(Shard shard, List<PhysicalTable> tables, Map<Span, List<Span>> keyLists) {}
