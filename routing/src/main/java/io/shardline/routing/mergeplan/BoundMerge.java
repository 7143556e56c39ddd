package io.shardline.routing.mergeplan;

import io.shardline.routing.merge.Merge;
import io.shardline.routing.rewrite.ShardSql;
import java.util.function.Consumer;

/** One execution's merge, and what writes its statement for each physical table. */
public record BoundMerge(Merge merge, Consumer<ShardSql> sql) {}
