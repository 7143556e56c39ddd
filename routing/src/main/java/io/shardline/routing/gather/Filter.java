package io.shardline.routing.gather;

import io.shardline.routing.analysis.SourceColumn;
import io.shardline.routing.model.Span;
import java.util.Set;

/**
 * A condition that every row of a source passes that matters to the result.
 *
 * @param origin the part of an ON or WHERE clause that implies it
 * @param whole whether it is all of that part, which therefore holds for every row that is left
 * @param listed the columns that it leaves only listed values
 * @param constant whether it names no column, as the {@code 1 = 1} of query builders does
 */
record Filter(Sql sql, Span origin, boolean whole, Set<SourceColumn> listed, boolean constant) {
    Filter(Sql sql, Span origin, boolean whole, Set<SourceColumn> listed) {
        this(sql, origin, whole, listed, false);
    }
}
