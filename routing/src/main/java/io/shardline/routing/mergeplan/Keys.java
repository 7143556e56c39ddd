package io.shardline.routing.mergeplan;

import io.shardline.routing.merge.SortKey;
import io.shardline.routing.model.OrderItem;
import io.shardline.routing.term.Fragment;
import io.shardline.routing.term.Term;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Arranges sort and group keys, which are the same key when they are the same column of the shards' results. */
record Keys(ShardColumns columns) {
    static List<Term.Key> ascending(List<Term> terms) {
        return terms.stream().map(term -> new Term.Key(term, false)).toList();
    }

    static List<Term> terms(List<Term.Key> keys) {
        return keys.stream().map(Term.Key::term).toList();
    }

    /** A clause's items as the client wrote them. */
    static List<Fragment> asWritten(List<OrderItem> items) {
        return items.stream()
                .map(item -> Fragment.copy(item.expression().span()).between("", item.descending() ? " DESC" : ""))
                .toList();
    }

    /** Whether every one of {@code keys} is among {@code all}. */
    boolean within(List<Term.Key> keys, List<Term.Key> all) {
        Set<Integer> positions = all.stream().map(this::position).collect(Collectors.toSet());
        return keys.stream().allMatch(key -> key.term().isConstant() || positions.contains(position(key)));
    }

    /** One order after another, without the keys that could not break a tie. */
    List<Term.Key> then(List<Term.Key> first, List<Term.Key> second) {
        Set<Integer> seen = new HashSet<>();
        List<Term.Key> keys = new ArrayList<>();
        Stream.concat(first.stream(), second.stream()).forEachOrdered(key -> {
            if (!key.term().isConstant() && seen.add(position(key))) {
                keys.add(key);
            }
        });
        return keys;
    }

    /** ORDER BY items that name columns by position, so that a shard sorts by just what the merge compares. */
    List<Fragment> byPosition(List<Term.Key> keys) {
        return keys.stream()
                .map(key -> Fragment.text((position(key) + 1) + (key.descending() ? " DESC" : "")))
                .toList();
    }

    /** Further GROUP BY items that keep NULLs in a group of their own when the groups are read in this order. */
    List<Fragment> nullGuards(List<Term.Key> order) {
        return order.stream()
                .filter(key -> key.descending() && columns.mayAbsorbNulls(key.term()))
                .map(key -> key.term().sql().between("(", ") IS NULL"))
                .toList();
    }

    List<SortKey> comparable(List<Term.Key> keys) {
        return keys.stream().map(columns::sortKey).toList();
    }

    private int position(Term.Key key) {
        return columns.position(key.term());
    }
}
