package io.shardline.routing.merge;

import io.shardline.protocol.ColumnDefinition;
import java.util.List;

/** How the results of one execution's shard statements become one result. */
public interface Merge {
    /**
     * Whether the merge can stall on one input while others have rows ready. Inputs that share a connection must then
     * be spooled.
     */
    boolean needsEveryInput();

    /** The same for the binary protocol, in which a DOUBLE has all its digits whatever its type shows. */
    default Merge withAllDigits() {
        return this;
    }

    /** Whether it may still decline after its first row. Its rows must then be held back until it has ended. */
    default boolean isTentative() {
        return false;
    }

    /**
     * Starts the merge, once the first input's columns are known. This and the result's {@code poll} throw
     * {@link io.shardline.protocol.SqlException} on meeting what cannot be merged exactly.
     */
    MergedRows open(List<ColumnDefinition> shardColumns, List<RowSource> inputs);

    /** One line for each step, in the order that rows pass through them. */
    List<String> explain();
}
