package io.shardline.routing.placement;

import com.google.common.collect.BoundType;
import com.google.common.collect.ImmutableRangeSet;
import com.google.common.collect.Range;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The values that one key column may have in the rows that a condition matches. It errs on the side of more. */
public final class KeySet {
    public static final KeySet ANY = new KeySet(Range.all());

    /** A range of up to this many integers is pruned as a list of them. */
    private static final int LISTED_RANGE = 128;

    private final ImmutableRangeSet<Key> ranges;

    KeySet(Range<Key> range) {
        this(ImmutableRangeSet.of(range));
    }

    private KeySet(ImmutableRangeSet<Key> ranges) {
        this.ranges = ranges;
    }

    public static KeySet of(Key key) {
        return new KeySet(Range.singleton(key));
    }

    public static KeySet union(List<KeySet> sets) {
        if (sets.size() == 1) {
            return sets.get(0);
        }
        List<Range<Key>> all = new ArrayList<>();
        for (KeySet set : sets) {
            if (set.isAny()) {
                return ANY;
            }
            all.addAll(set.ranges());
        }
        return new KeySet(all.stream().allMatch(KeySet::isPoint) ? ofPoints(all) : ImmutableRangeSet.unionOf(all));
    }

    /** Several times as fast as a union, for the long lists of joins and batches. */
    private static ImmutableRangeSet<Key> ofPoints(List<Range<Key>> points) {
        points.sort(Comparator.comparing(Range::lowerEndpoint));
        ImmutableRangeSet.Builder<Key> distinct = ImmutableRangeSet.builder();
        for (int i = 0; i < points.size(); i++) {
            if (i == 0 || !points.get(i - 1).contains(points.get(i).lowerEndpoint())) {
                distinct.add(points.get(i));
            }
        }
        return distinct.build();
    }

    public KeySet and(KeySet other) {
        if (isAny() || other.isAny()) {
            return isAny() ? other : this;
        }
        return new KeySet(ranges.intersection(other.ranges));
    }

    public boolean isAny() {
        return this == ANY;
    }

    /** Whether it has only single values, and no range. */
    public boolean isListed() {
        return list(false) != null;
    }

    boolean isEmpty() {
        return ranges.isEmpty();
    }

    boolean contains(Key key) {
        return ranges.contains(key);
    }

    boolean intersects(Range<Key> range) {
        return ranges.intersects(range);
    }

    Set<Range<Key>> ranges() {
        return ranges.asRanges();
    }

    /** The one value, if there is exactly one. */
    @Nullable
    Key only() {
        return !ranges.isEmpty() && isPoint(ranges.span()) ? ranges.span().lowerEndpoint() : null;
    }

    /** Every value; null if they are too many to list. */
    @Nullable
    List<Key> list(boolean integers) {
        List<Key> keys = new ArrayList<>();
        for (Range<Key> range : ranges()) {
            if (isPoint(range)) {
                keys.add(range.lowerEndpoint());
            } else if (!integers || !listIntegers(range, keys)) {
                return null;
            }
        }
        return keys;
    }

    private static boolean listIntegers(Range<Key> range, List<Key> keys) {
        if (!(range.hasLowerBound()
                && range.hasUpperBound()
                && range.lowerEndpoint() instanceof Key.Whole low
                && range.upperEndpoint() instanceof Key.Whole high)) {
            return false;
        }
        long width = high.value() - low.value();
        if (Long.compareUnsigned(width, LISTED_RANGE) > 0) {
            return false;
        }
        long last = range.upperBoundType() == BoundType.OPEN ? width - 1 : width;
        for (long step = range.lowerBoundType() == BoundType.OPEN ? 1 : 0; step <= last; step++) {
            keys.add(new Key.Whole(low.value() + step));
        }
        return true;
    }

    private static boolean isPoint(Range<Key> range) {
        return range.hasLowerBound()
                && range.hasUpperBound()
                && range.lowerEndpoint().equals(range.upperEndpoint());
    }
}
