package io.shardline.routing.placement;

import com.google.common.collect.BoundType;
import com.google.common.collect.Range;
import com.google.common.collect.RangeSet;
import com.google.common.collect.TreeRangeSet;
import io.shardline.config.Bound;
import io.shardline.config.Periods;
import io.shardline.config.RulesException;
import io.shardline.config.TableGrid;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Set;
import java.util.StringJoiner;
import java.util.function.IntPredicate;
import java.util.function.IntUnaryOperator;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Ascending ranges of the key. NULL lies in the first. */
final class RangeFunction implements ShardFunction {
    private final int index;
    private final KeyColumn column;
    private final List<Key> bounds = new ArrayList<>();

    /** The target below each bound, and then the one above the last; -1 for none. */
    private final int[] targets;

    private final String canonical;

    /** @param tablePerRange whether the targets are the ranges themselves, and not their shards */
    static RangeFunction of(KeyColumn column, List<Bound> ranges, TableGrid grid, boolean tablePerRange) {
        return new RangeFunction(
                0,
                column,
                ranges.stream().map(Bound::below).filter(Objects::nonNull).toList(),
                range -> range >= ranges.size()
                        ? -1
                        : tablePerRange
                                ? range
                                : grid.shardIndex(ranges.get(range).shard()),
                null);
    }

    /** A target for each period, and none for NULL or any other date. */
    static RangeFunction of(int index, KeyColumn column, Periods periods) {
        IntervalFunction.requireDates(column);
        return new RangeFunction(
                index,
                column,
                IntStream.rangeClosed(0, periods.count())
                        .mapToObj(period -> periods.start(period).toString())
                        .toList(),
                range -> range > periods.count() ? -1 : range - 1,
                "periods(" + periods.every().name().toLowerCase(Locale.ROOT) + "," + periods.from() + ","
                        + periods.until() + ")");
    }

    private RangeFunction(
            int index,
            KeyColumn column,
            List<String> upperBounds,
            IntUnaryOperator targetOfRange,
            @Nullable String canonical) {
        this.index = index;
        this.column = column;
        for (String below : upperBounds) {
            Key bound = column.ruleValue(below);
            if (!bounds.isEmpty() && bounds.get(bounds.size() - 1).compareTo(bound) >= 0) {
                throw new RulesException("the bounds of its layout must ascend, and '" + below + "' does not");
            }
            bounds.add(bound);
        }
        this.targets =
                IntStream.rangeClosed(0, bounds.size()).map(targetOfRange).toArray();
        this.canonical = canonical != null ? canonical : listed();
    }

    @Override
    public int target(Key[] keys) {
        return targets[rangeOf(keys[index], BoundType.CLOSED)];
    }

    /** The range of the key itself, or if OPEN, of the values just below it. */
    private int rangeOf(Key key, BoundType type) {
        int found = Collections.binarySearch(bounds, key);
        if (found < 0) {
            return -found - 1;
        }
        return type == BoundType.OPEN ? found : found + 1;
    }

    @Override
    public BitSet targets(KeySet[] values) {
        BitSet found = new BitSet();
        for (Range<Key> wanted : values[index].ranges()) {
            int first = wanted.hasLowerBound() ? rangeOf(wanted.lowerEndpoint(), BoundType.CLOSED) : 0;
            int last =
                    wanted.hasUpperBound() ? rangeOf(wanted.upperEndpoint(), wanted.upperBoundType()) : bounds.size();
            for (int range = first; range <= last; range++) {
                if (targets[range] >= 0) {
                    found.set(targets[range]);
                }
            }
        }
        return found;
    }

    @Override
    public Set<Share> share(int target) {
        return keysOf(each -> each == target);
    }

    @Override
    public Set<Share> coverage() {
        return keysOf(each -> each >= 0);
    }

    private Set<Share> keysOf(IntPredicate wanted) {
        RangeSet<Key> keys = TreeRangeSet.create();
        for (int range = 0; range < targets.length; range++) {
            if (wanted.test(targets[range])) {
                Range<Key> from = range == 0 ? Range.all() : Range.atLeast(bounds.get(range - 1));
                keys.add(range == bounds.size() ? from : from.intersection(Range.lessThan(bounds.get(range))));
            }
        }
        return Share.of(column, keys);
    }

    @Override
    public boolean covers(String earlier) {
        return canonical().startsWith(earlier.replace(NO_OTHERS, ""));
    }

    @Override
    public String canonical() {
        return canonical;
    }

    private String listed() {
        StringJoiner text = new StringJoiner(",", "range(", ")");
        for (int range = 0; range < bounds.size(); range++) {
            text.add("<" + bounds.get(range).canonical() + ":" + targets[range]);
        }
        return text.add("else:" + targets[bounds.size()]).toString();
    }
}
