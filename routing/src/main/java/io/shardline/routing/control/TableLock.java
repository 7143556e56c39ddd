package io.shardline.routing.control;

import io.shardline.routing.scan.TableName;

/**
 * One item of LOCK TABLES.
 *
 * @param alias the name by which statements must refer to the table; its own if none is given
 * @param local whether it is READ LOCAL
 */
public record TableLock(TableName table, String alias, boolean write, boolean local) {}
