package io.shardline.routing.write;

import io.shardline.routing.index.RowImage;
import java.util.List;

/**
 * A row that is locked, and is to be changed.
 *
 * @param identity equal for the rows that {@link Identity} does not tell apart
 * @param table the index of its physical table; 0 unless the table is sharded
 * @param values literals for the {@linkplain Setting#fetched fetched} settings, in their order
 */
record FoundRow(RowImage image, String identity, int table, List<String> values) {}
