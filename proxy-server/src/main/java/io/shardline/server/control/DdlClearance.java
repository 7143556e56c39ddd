package io.shardline.server.control;

import io.shardline.catalog.ChangeClaim;
import io.shardline.routing.plan.ShardStatement;
import java.util.List;

/**
 * Leave to run a schema change, which {@link SchemaChanges#endDdl} must follow.
 *
 * @param statements those that have yet to run
 * @param mends whether its physical tables differ, so that some may have the change already
 */
public record DdlClearance(ChangeClaim claim, List<ShardStatement> statements, boolean mends) {}
