package io.shardline.migration.stream;

import io.shardline.migration.table.Columns;
import io.shardline.migration.table.Dataset;
import java.util.List;

/**
 * Asks for these columns of the rows that change in a source, as they were before and after.
 *
 * @param anyChange false to leave out updates that change none of the columns, nor any that is compared
 * @param compared further columns, of any type, whose values are not reported
 */
public record Watch(Dataset source, Columns columns, boolean anyChange, List<String> compared) {}
