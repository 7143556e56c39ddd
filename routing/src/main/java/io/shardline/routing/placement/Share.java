package io.shardline.routing.placement;

import com.google.common.collect.Range;
import com.google.common.collect.RangeSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * A condition on some columns of a row. Equal shares select the same rows, whichever layouts they come from.
 *
 * @param keys a canonical text of the values that pass
 */
record Share(List<String> columns, String keys) {
    static Set<Share> of(List<KeyColumn> columns, String keys) {
        return Set.of(new Share(
                columns.stream()
                        .map(column -> column.name().toLowerCase(Locale.ROOT))
                        .toList(),
                keys));
    }

    /** No condition at all if every key passes. */
    static Set<Share> of(KeyColumn column, RangeSet<Key> keys) {
        return keys.encloses(Range.all())
                ? Set.of()
                : of(
                        List.of(column),
                        keys.asRanges().stream().map(Share::canonical).collect(Collectors.joining(" ")));
    }

    private static String canonical(Range<Key> range) {
        return (range.hasLowerBound()
                        ? range.lowerBoundType() + ":" + range.lowerEndpoint().canonical()
                        : "") + ".."
                + (range.hasUpperBound()
                        ? range.upperBoundType() + ":" + range.upperEndpoint().canonical()
                        : "");
    }
}
