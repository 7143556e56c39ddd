/**
 * Learns from the servers' row binary logs which rows have changed. {@link io.shardline.migration.stream.ChangeStream}
 * gives only the columns that name a row; its consumer reads the rest from the source, so a change that is reported
 * twice, or was undone, does no harm.
 *
 * <p>One thread follows each server and fills a bounded backlog, which one consumer empties.
 */
@NullMarked
package io.shardline.migration.stream;

import org.jspecify.annotations.NullMarked;
