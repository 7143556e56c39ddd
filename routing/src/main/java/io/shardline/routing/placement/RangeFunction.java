package io.shardline.routing.placement;

import com.google.common.collect.BoundType;
import com.google.common.collect.Range;
import io.shardline.config.Bound;
import io.shardline.config.RulesException;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Collections;
import java.util.List;
import java.util.StringJoiner;

/** Ascending ranges of the key. NULL lies in the first. */
final class RangeFunction implements ShardFunction {
    private final List<Key> bounds = new ArrayList<>();

    /** The shard below each bound, and then the one above the last, or -1. */
    private final int[] shards;

    RangeFunction(KeyColumn column, List<Bound> ranges, TableGrid grid) {
        for (Bound range : ranges) {
            String below = range.below();
            if (below != null) {
                Key bound = column.ruleValue(below);
                if (!bounds.isEmpty() && bounds.get(bounds.size() - 1).compareTo(bound) >= 0) {
                    throw new RulesException("the bounds of its layout must ascend, and '" + below + "' does not");
                }
                bounds.add(bound);
            }
        }
        shards = new int[bounds.size() + 1];
        for (int range = 0; range < shards.length; range++) {
            shards[range] =
                    range < ranges.size() ? grid.shardIndex(ranges.get(range).shard()) : -1;
        }
    }

    @Override
    public int target(Key[] keys) {
        return shards[rangeOf(keys[0], BoundType.CLOSED)];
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
        BitSet targets = new BitSet();
        for (Range<Key> wanted : values[0].ranges()) {
            int first = wanted.hasLowerBound() ? rangeOf(wanted.lowerEndpoint(), BoundType.CLOSED) : 0;
            int last =
                    wanted.hasUpperBound() ? rangeOf(wanted.upperEndpoint(), wanted.upperBoundType()) : bounds.size();
            for (int range = first; range <= last; range++) {
                if (shards[range] >= 0) {
                    targets.set(shards[range]);
                }
            }
        }
        return targets;
    }

    @Override
    public boolean covers(String earlier) {
        return canonical().startsWith(earlier.replace(NO_OTHERS, ""));
    }

    @Override
    public String canonical() {
        StringJoiner text = new StringJoiner(",", "range(", ")");
        for (int range = 0; range < bounds.size(); range++) {
            text.add("<" + bounds.get(range).canonical() + ":" + shards[range]);
        }
        return text.add("else:" + shards[bounds.size()]).toString();
    }
}
