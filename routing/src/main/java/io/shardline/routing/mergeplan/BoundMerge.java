package io.shardline.routing.mergeplan;

import io.shardline.routing.merge.Pipeline;

/**
 * The merge that suits one execution, and the statement whose results it takes.
 *
 * @param pushesLimit whether the result can be made from each shard's first offset + count rows
 */
public record BoundMerge(Pipeline pipeline, ShardSelect select, boolean pushesLimit) {}
