package io.shardline.routing.plan;

import io.shardline.routing.schema.LogicalTable;

/** The highest value that a statement itself gives to a table's AUTO_INCREMENT column. */
public record ExplicitIds(LogicalTable table, long highest) {}
