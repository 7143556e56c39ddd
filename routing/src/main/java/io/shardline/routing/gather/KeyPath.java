package io.shardline.routing.gather;

import io.shardline.routing.analysis.SourceColumn;
import io.shardline.routing.schema.ColumnSchema;
import java.util.Objects;

/**
 * Says that a row of an input matters only if one of its columns equals a value in the rows of something else.
 *
 * @param position of the value in those rows
 * @param comparesAlike whether it is known to be of the column's type. If not, its metadata must tell, and for a text the
 *     next value in the row is the name of its collation.
 */
record KeyPath(SourceColumn column, KeySource from, int position, boolean comparesAlike) {
    ColumnSchema type() {
        return Objects.requireNonNull(column.comparedAs());
    }
}
