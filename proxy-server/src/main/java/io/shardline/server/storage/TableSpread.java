package io.shardline.server.storage;

import io.shardline.routing.schema.LogicalTable;
import io.shardline.routing.schema.PhysicalTable;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;

/** How a table's rows are spread over its physical tables. There is at least one part. */
public record TableSpread(LogicalTable table, List<Part> parts) {
    public record Part(PhysicalTable table, Size size) {}

    public Size total() {
        return parts.stream().map(Part::size).reduce(Size.NONE, Size::plus);
    }

    public Part largest() {
        return Collections.max(
                parts, Comparator.comparingLong(part -> part.size().rows()));
    }

    /** Whether every physical table has been sampled. */
    public boolean isComplete() {
        return parts.size() == table.physicalTables().size();
    }

    /** The rows of the largest part over the mean: 1 if they are even, and the number of parts if one has them all. */
    public double skew() {
        long rows = total().rows();
        return rows == 0 ? 1 : (double) largest().size().rows() * parts.size() / (double) rows;
    }
}
