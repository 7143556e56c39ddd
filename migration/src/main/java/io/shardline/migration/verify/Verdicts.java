package io.shardline.migration.verify;

import com.google.common.collect.Iterators;
import io.shardline.migration.verify.Looks.Seen;
import io.shardline.migration.verify.report.Difference.Kind;
import io.shardline.migration.verify.report.Outcome;
import io.shardline.migration.verify.report.Words;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;

/** The rows that a recheck did not clear: how many, the first of each kind, and the keys of all that are wrong. */
final class Verdicts implements AutoCloseable {
    record Example(Kind kind, RowKey key, Seen source, Seen target) {}

    private final int examplesOfEachKind;
    private final Map<Kind, Long> counts = new EnumMap<>(Kind.class);
    private final List<Example> examples = new ArrayList<>();
    private final Spool<RowKey> extra = new Spool<>(RowKey::read, Comparator.naturalOrder());
    private final Spool<RowKey> others = new Spool<>(RowKey::read, Comparator.naturalOrder());
    private boolean anyWrong;
    private long shortfall;
    private long lagging;

    Verdicts(int examplesOfEachKind) {
        this.examplesOfEachKind = examplesOfEachKind;
    }

    void wrong(RowKey key, Seen source, Seen target) {
        Kind kind;
        if (source.copies() == 0 || target.copies() == 0) {
            kind = source.copies() == 0 ? Kind.EXTRA : Kind.MISSING;
        } else {
            kind = source.copies() == target.copies() ? Kind.CHANGED : Kind.DUPLICATED;
        }
        anyWrong = true;
        shortfall += source.copies() - target.copies();
        (kind == Kind.EXTRA ? extra : others).add(key);
        count(new Example(kind, key, source, target));
    }

    void unsettled(RowKey key, Seen source, Seen target) {
        count(new Example(Kind.UNSETTLED, key, source, target));
    }

    void lagging() {
        lagging++;
    }

    /** Says what the rows that kept changing leave open. */
    void reportBusy(Outcome.Builder outcome) {
        if (lagging > 0) {
            outcome.note("in " + Words.count(lagging, "row")
                    + " that kept changing, both sides went through the same values, though not at the same time");
        }
        Long unsettled = counts.get(Kind.UNSETTLED);
        if (unsettled != null && !anyWrong) {
            outcome.failed(
                    Words.count(unsettled, "row") + " kept changing on both sides and never agreed, so the"
                            + " table is not proved equal; try again when there are fewer writes, or leave out a column that changes by itself");
        }
    }

    private void count(Example row) {
        if (counts.merge(row.kind(), 1L, Long::sum) <= examplesOfEachKind) {
            examples.add(row);
        }
    }

    boolean anyUnsettled() {
        return counts.containsKey(Kind.UNSETTLED);
    }

    boolean anyWrong() {
        return anyWrong;
    }

    /** How many more rows the source has than the target, apart from those on their way. */
    long shortfall() {
        return shortfall;
    }

    Map<Kind, Long> counts() {
        return Map.copyOf(counts);
    }

    List<Example> examples() {
        return examples.stream()
                .sorted(Comparator.comparing(Example::kind).thenComparing(Example::key))
                .toList();
    }

    /** The extra rows come first, as they may hold unique values that the others need. */
    Iterator<RowKey> wrongKeys() {
        return Iterators.concat(extra.sorted(), others.sorted());
    }

    @Override
    public void close() {
        try (extra) {
            others.close();
        }
    }
}
