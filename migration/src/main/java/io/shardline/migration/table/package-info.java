/**
 * Tables on servers, and exact transport of their rows. A {@link io.shardline.migration.table.Dataset} says where a
 * table's rows lie, {@link io.shardline.migration.table.ServerPools} reaches them, and a
 * {@link io.shardline.migration.table.Transfer} makes rows of one dataset equal to those of another.
 *
 * <p>Calls block on JDBC. Everything may be shared between threads.
 */
@NullMarked
package io.shardline.migration.table;

import org.jspecify.annotations.NullMarked;
