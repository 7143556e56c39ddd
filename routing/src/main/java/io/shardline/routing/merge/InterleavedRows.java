package io.shardline.routing.merge;

import io.shardline.protocol.ColumnDefinition;
import io.shardline.protocol.ErrorCode;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A k-way merge of sorted inputs. Equal rows come in the order of their inputs, so the result does not depend on which
 * shard answers first. An input that turns out not to be sorted is an error, since every later step relies on the order.
 */
final class InterleavedRows implements RowSource {
    private static final class Cursor {
        final RowSource input;
        final int index;
        Row row;
        long rank;

        Cursor(RowSource input, int index, Row row, long rank) {
            this.rank = rank;
            this.input = input;
            this.index = index;
            this.row = row;
        }
    }

    private final List<SortKey> keys;
    private final RowOrder order;
    private final List<RowSource> inputs;
    /** A binary min-heap, by hand since replacing the top costs half of a removal and an insertion. */
    private final Cursor[] heap;

    private Row spare;
    private int size;
    private int started;
    private boolean topTaken;

    InterleavedRows(List<SortKey> keys, List<ColumnDefinition> columns, List<RowSource> inputs) {
        this.keys = keys;
        this.order = RowOrder.forSorting(keys, columns);
        this.inputs = inputs;
        this.heap = new Cursor[inputs.size()];
        this.spare = new Row(keys.isEmpty() ? 0 : columns.size());
    }

    @Override
    public byte @Nullable [] poll() {
        if ((started < heap.length && !start()) || (topTaken && !advanceTop()) || size == 0) {
            return null;
        }
        topTaken = true;
        return heap[0].row.bytes();
    }

    /** The input of the row that was polled last. */
    int lastInput() {
        return heap[0].index;
    }

    @Override
    public boolean ended() {
        return started == heap.length && size == 0;
    }

    private boolean start() {
        for (; started < heap.length; started++) {
            RowSource input = inputs.get(started);
            byte[] first = input.poll();
            if (first != null) {
                Row row = new Row(spare.columns()).load(first);
                heap[size++] = new Cursor(input, started, row, order.rank(row));
            } else if (!input.ended()) {
                return false;
            }
        }
        for (int parent = size / 2 - 1; parent >= 0; parent--) {
            siftDown(parent);
        }
        return true;
    }

    private boolean advanceTop() {
        Cursor top = heap[0];
        byte[] next = top.input.poll();
        if (next != null) {
            Row previous = top.row;
            top.row = spare.load(next);
            spare = previous;
            long previousRank = top.rank;
            top.rank = order.rank(top.row);
            int step =
                    previousRank != top.rank ? Long.compare(previousRank, top.rank) : order.compare(previous, top.row);
            if (step > 0) {
                throw ErrorCode.UNSUPPORTED_ACROSS_SHARDS.exception(
                        "a shard's rows are not in order of "
                                + SortKey.explain(keys)
                                + ", as happens when it sorts by rounded numbers or by the first max_sort_length bytes of strings");
            }
            if (step < 0) {
                siftDown(0);
            }
        } else if (top.input.ended()) {
            heap[0] = heap[--size];
            siftDown(0);
        } else {
            return false;
        }
        topTaken = false;
        return true;
    }

    private void siftDown(int from) {
        Cursor moving = heap[from];
        int at = from;
        for (int child = 2 * at + 1; child < size; child = 2 * at + 1) {
            if (child + 1 < size && precedes(heap[child + 1], heap[child])) {
                child++;
            }
            if (precedes(moving, heap[child])) {
                break;
            }
            heap[at] = heap[child];
            at = child;
        }
        heap[at] = moving;
    }

    private boolean precedes(Cursor a, Cursor b) {
        int comparison = a.rank != b.rank ? Long.compare(a.rank, b.rank) : order.compare(a.row, b.row);
        return comparison < 0 || (comparison == 0 && a.index < b.index);
    }
}
