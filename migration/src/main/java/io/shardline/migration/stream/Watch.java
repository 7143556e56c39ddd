package io.shardline.migration.stream;

import io.shardline.migration.table.Columns;
import io.shardline.migration.table.Dataset;

/**
 * Asks for these columns of the rows that change in a source, as they were before and after.
 *
 * @param anyChange false to leave out updates that change none of the columns
 */
public record Watch(Dataset source, Columns columns, boolean anyChange) {}
