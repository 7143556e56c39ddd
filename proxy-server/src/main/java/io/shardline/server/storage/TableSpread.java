package io.shardline.server.storage;

import io.shardline.config.Slice;
import io.shardline.routing.schema.LogicalTable;
import io.shardline.routing.schema.PhysicalTable;
import java.util.Arrays;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.stream.Collectors;

/** How a table's rows are spread over its physical tables. There is at least one part. */
public record TableSpread(LogicalTable table, List<Part> parts) {
    public record Part(PhysicalTable table, Size size) {}

    public Size total() {
        return parts.stream().map(Part::size).reduce(Size.NONE, Size::plus);
    }

    /** With all its periods, if it is split by date. */
    public Part largest() {
        return Collections.max(
                dealt(), Comparator.comparingLong(part -> part.size().rows()));
    }

    /** The parts that its layout deals rows to. Periods are never even, and no reshard would make them so. */
    private Collection<Part> dealt() {
        return table.slices() == null
                ? parts
                : parts.stream()
                        .collect(Collectors.toMap(
                                part -> Arrays.asList(
                                        part.table().shard(),
                                        Slice.stem(part.table().name())),
                                part -> part,
                                (first, next) ->
                                        new Part(first.table(), first.size().plus(next.size())),
                                LinkedHashMap::new))
                        .values();
    }

    /** Whether every physical table has been sampled. */
    public boolean isComplete() {
        return parts.size() == table.physicalTables().size();
    }

    /** The rows of the largest part over the mean: 1 if they are even, and the number of parts if one has them all. */
    public double skew() {
        long rows = total().rows();
        return rows == 0 ? 1 : (double) largest().size().rows() * dealt().size() / (double) rows;
    }
}
