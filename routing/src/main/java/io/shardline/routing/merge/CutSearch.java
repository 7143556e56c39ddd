package io.shardline.routing.merge;

import io.shardline.protocol.ColumnDefinition;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Finds how many of the first rows of a sorted merge come from each input, in constant memory. Each input is a window of
 * one table's sort keys. It has no rows of its own: ask for its {@link #outcome} when it has ended.
 */
public final class CutSearch implements Merge {
    public sealed interface Outcome {}

    /**
     * Where the first rows end.
     *
     * @param skipped how many rows of each input precede the cut; fewer in all than were asked for, if no more exist
     * @param last the first sort key of the last of those rows; null if it is NULL, or {@code ties} is not certain
     * @param ties how many of each input's skipped rows have that key
     */
    public record Cut(List<Long> skipped, byte @Nullable [] last, List<Long> ties) implements Outcome {}

    /** Some input's cut is outside its window. All rows whose first sort key precedes {@code pivot} precede the cut. */
    public record Missed(byte @Nullable [] pivot) implements Outcome {}

    /** Every window is empty, so there are no more rows than were to be skipped. */
    public record Beyond() implements Outcome {}

    private final List<SortKey> keys;
    private final Limit window;
    private final long toSkip;
    private @Nullable Outcome outcome;

    /** @param window of every input; those before it must not add up to more than {@code toSkip} */
    public CutSearch(List<SortKey> keys, Limit window, long toSkip) {
        this.keys = keys;
        this.window = window;
        this.toSkip = toSkip;
    }

    public Outcome outcome() {
        return Objects.requireNonNull(outcome);
    }

    @Override
    public boolean needsEveryInput() {
        return true;
    }

    @Override
    public MergedRows open(List<ColumnDefinition> shardColumns, List<RowSource> inputs) {
        outcome = null;
        return new Search(shardColumns, inputs);
    }

    @Override
    public List<String> explain() {
        return List.of("merge by " + SortKey.explain(keys), "count each table's share of the first " + toSkip);
    }

    private final class Search implements MergedRows {
        private final InterleavedRows rows;
        private final ValueOrder firstKey;
        private final long[] taken;

        /** For each input: the last run of equal first keys that it had a row in, and how many it had. */
        private final long[] runs;

        private final long[] inRun;
        private Row last;
        private Row spare;
        private long run;
        private long remaining;

        Search(List<ColumnDefinition> columns, List<RowSource> inputs) {
            rows = new InterleavedRows(keys, columns, inputs);
            firstKey = ValueOrder.of(keys.get(0).operand(), columns);
            taken = new long[inputs.size()];
            runs = new long[inputs.size()];
            inRun = new long[inputs.size()];
            last = new Row(columns.size());
            spare = new Row(columns.size());
            remaining = toSkip - window.offset() * inputs.size();
        }

        @Override
        public byte @Nullable [] poll() {
            while (outcome == null) {
                byte[] row = remaining > 0 ? rows.poll() : null;
                if (row != null) {
                    take(row, rows.lastInput());
                } else if (remaining == 0 || rows.ended()) {
                    outcome = conclude();
                } else {
                    break;
                }
            }
            return null;
        }

        private void take(byte[] row, int input) {
            Row previous = last;
            last = spare.load(row);
            spare = previous;
            if (run == 0 || firstKey.compare(previous, last) != 0) {
                run++;
            }
            inRun[input] = runs[input] == run ? inRun[input] + 1 : 1;
            runs[input] = run;
            remaining--;
            if (++taken[input] == window.count()) {
                outcome = new Missed(lastKey());
            }
        }

        private Outcome conclude() {
            // The rows before a window are known to precede the cut only if the window's first row does.
            if (window.offset() > 0 && Arrays.stream(taken).anyMatch(count -> count == 0)) {
                return run > 0 ? new Missed(lastKey()) : rows.ended() ? new Beyond() : new Missed(null);
            }
            boolean tiesKnown = run > 0;
            for (int i = 0; i < taken.length; i++) {
                inRun[i] = runs[i] == run ? inRun[i] : 0;
                tiesKnown &= window.offset() == 0 || inRun[i] < taken[i];
            }
            return new Cut(
                    Arrays.stream(taken)
                            .map(count -> window.offset() + count)
                            .boxed()
                            .toList(),
                    tiesKnown ? lastKey() : null,
                    Arrays.stream(inRun).boxed().toList());
        }

        private byte @Nullable [] lastKey() {
            int column = keys.get(0).operand().column();
            return last.isNull(column) ? null : Arrays.copyOfRange(last.bytes(), last.start(column), last.end(column));
        }

        @Override
        public boolean ended() {
            return outcome != null;
        }

        @Override
        public List<ColumnDefinition> columns() {
            return List.of();
        }
    }
}
