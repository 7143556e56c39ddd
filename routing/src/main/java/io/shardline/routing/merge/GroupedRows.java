package io.shardline.routing.merge;

import java.util.List;
import java.util.OptionalInt;
import org.jspecify.annotations.Nullable;

/** Combines each run of rows with equal keys, in constant memory. With no aggregates, that is DISTINCT. */
final class GroupedRows implements RowSource {
    private final RowSource input;
    private final RowOrder order;
    private final Accumulator[] accumulators;
    private final int rowCount;
    private final RowBuilder builder;
    private final Row incoming;
    /** Gives the group its keys and its columns that are not aggregated. */
    private final Row representative;

    private long partials;
    private boolean owesEmptyGroup;
    private boolean ended;

    private GroupedRows(
            RowSource input,
            List<SortKey> keys,
            List<Aggregate> aggregates,
            OptionalInt rowCount,
            Accumulators factory) {
        int columns = factory.columns().size();
        this.input = input;
        this.order = RowOrder.forGrouping(keys, factory.columns());
        this.accumulators = aggregates.stream().map(factory::of).toArray(Accumulator[]::new);
        this.rowCount = rowCount.orElse(Operand.ABSENT);
        this.builder = new RowBuilder(columns);
        this.incoming = new Row(columns);
        this.representative = new Row(columns);
    }

    GroupedRows(RowSource input, Step.Group step, Accumulators factory) {
        this(input, step.keys(), step.aggregates(), OptionalInt.empty(), factory);
    }

    GroupedRows(RowSource input, Step.Total step, Accumulators factory) {
        this(input, List.of(), step.aggregates(), step.rowCount(), factory);
        owesEmptyGroup = true;
    }

    @Override
    public byte @Nullable [] poll() {
        if (ended) {
            return null;
        }
        for (byte[] row = input.poll(); row != null; row = input.poll()) {
            incoming.load(row);
            if (partials > 0 && order.compare(representative, incoming) == 0) {
                addIncoming();
                continue;
            }
            byte[] finished = partials > 0 ? finish() : null;
            representative.set(incoming);
            partials = 1;
            if (finished != null) {
                return finished;
            }
        }
        ended = input.ended();
        return ended && (partials > 0 || owesEmptyGroup) ? finish() : null;
    }

    @Override
    public boolean ended() {
        return ended;
    }

    private void addIncoming() {
        for (Accumulator accumulator : accumulators) {
            if (partials == 1) {
                accumulator.reset();
                accumulator.add(representative);
            }
            accumulator.add(incoming);
        }
        partials++;
        if (rowCount != Operand.ABSENT && representative.unsigned(rowCount) == 0) {
            representative.set(incoming);
        }
    }

    private byte[] finish() {
        // A group that only one shard has is already the server's answer.
        if (partials == 1 || (partials > 1 && accumulators.length == 0)) {
            return representative.bytes();
        }
        if (partials > 0) {
            builder.copyAll(representative);
        }
        for (Accumulator accumulator : accumulators) {
            if (partials == 0) {
                accumulator.reset();
            }
            accumulator.write(builder);
        }
        return builder.build();
    }
}
