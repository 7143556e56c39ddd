/**
 * Builds derived tables and keeps them equal to their SELECTs. Every proxy runs a {@link
 * io.shardline.migration.derived.Maintenance}, and for each database one of them is elected. It is an SQL client of its
 * own proxy: it learns which parts of a table may have changed, and has them deleted and computed anew in one transaction.
 * So any work may be done twice. {@link io.shardline.migration.derived.Desk} is the operator's side. The same proxy's
 * {@code Inspector} runs the database's quality checks.
 *
 * <p>A {@code Term} has one thread, and so has each table's {@code Keeper}. Calls block.
 */
@NullMarked
package io.shardline.migration.derived;

import org.jspecify.annotations.NullMarked;
