package io.shardline.config;

import org.jspecify.annotations.Nullable;

/**
 * How a layout splits and names its physical tables, where it follows an application's own way.
 *
 * @param names null for Shardline's
 * @param block how many consecutive tables go to each shard in turn
 * @param absolute whether a negative key has the remainder of its absolute value
 * @param tablePerRange whether each range of a range function has a table of its own
 * @param tables how many a remainder picks from, where that is given instead of the number on each shard; else 0
 * @param periods those with a table: on every shard under the table function interval, else dealt to the shards
 */
public record TableScheme(
        @Nullable NamePattern names,
        int block,
        boolean absolute,
        boolean tablePerRange,
        int tables,
        @Nullable Periods periods) {
    public static final TableScheme DEFAULT = new TableScheme(null, 1, false, false, 0, null);
}
