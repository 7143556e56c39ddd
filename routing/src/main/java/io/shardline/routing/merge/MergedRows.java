package io.shardline.routing.merge;

import io.shardline.protocol.ColumnDefinition;
import java.util.List;
import java.util.OptionalLong;

/**
 * The result of a merge. A null {@link #poll} means that nothing can be done until an input gets rows or ends. It may
 * end before its inputs do, as under a LIMIT.
 */
public interface MergedRows extends RowSource {
    /** The columns that the client sees. */
    List<ColumnDefinition> columns();

    /** What FOUND_ROWS() gives once the result has ended, if that is more than the rows returned. */
    default OptionalLong found() {
        return OptionalLong.empty();
    }
}
