package io.shardline.routing.analysis;

import io.shardline.routing.model.Operator;
import io.shardline.routing.model.Span;
import io.shardline.routing.placement.Split;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** A {@link Condition} on the placing columns of one table, which are given by their index. */
sealed interface KeyFilter {
    int SEVERAL = -1;

    /** Of filters that all hold, no more than this many are applied. */
    int MAX_COMBINED = 16;

    /** The one column that it restricts, or {@link #SEVERAL}. */
    int column();

    default boolean isEquality() {
        return this instanceof Compared compared && compared.operator() == Operator.EQUAL;
    }

    record Compared(int column, Operator operator, Span constant) implements KeyFilter {}

    record Timed(int column, Operator operator, ClockValue value) implements KeyFilter {}

    record Between(int column, Span low, Span high) implements KeyFilter {}

    record IsNull(int column) implements KeyFilter {}

    record Listed(int column, Span list) implements KeyFilter {}

    /** A list of rows. For each place in a row, {@code columns} has a column's index or -1. */
    record RowListed(List<Integer> columns, Span list) implements KeyFilter {
        @Override
        public int column() {
            return SEVERAL;
        }
    }

    record Either(int column, List<List<KeyFilter>> branches) implements KeyFilter {}

    /** A filter on {@code DATE(column)}, for the column that splits the table. */
    record OfDate(KeyFilter comparison) implements KeyFilter {
        @Override
        public int column() {
            return comparison.column();
        }
    }

    /** The filters that follow from facts about a table. */
    static List<KeyFilter> of(TableUse use, Facts facts) {
        return of(use, use.keyColumns(), facts);
    }

    /** The same for other columns of the table, such as those of an index. */
    static List<KeyFilter> of(TableUse use, List<SourceColumn> columns, Facts facts) {
        return translate(
                facts.conditions(), use, columns.stream().map(facts::equalTo).toList());
    }

    private static List<KeyFilter> translate(List<Condition> conditions, TableUse use, List<Set<SourceColumn>> keys) {
        List<KeyFilter> filters = new ArrayList<>();
        for (Condition condition : conditions) {
            KeyFilter filter = translate(condition, use, keys);
            if (filter != null) {
                filters.add(filter);
            }
        }
        // Leaving a filter out only widens the search. Each costs as much as the values left, so lists come last.
        filters.sort(Comparator.comparingInt(KeyFilter::cost));
        return List.copyOf(filters.subList(0, Math.min(filters.size(), MAX_COMBINED)));
    }

    private static int cost(KeyFilter filter) {
        return filter.isEquality()
                ? 0
                : filter instanceof Compared || filter instanceof Timed || filter instanceof Between ? 1 : 2;
    }

    private static @Nullable KeyFilter translate(Condition condition, TableUse use, List<Set<SourceColumn>> keys) {
        KeyFilter filter = null;
        if (condition instanceof Condition.Compared compared) {
            filter = new Compared(indexOf(compared.column(), keys), compared.operator(), compared.constant());
        } else if (condition instanceof Condition.Timed timed) {
            filter = new Timed(indexOf(timed.column(), keys), timed.operator(), timed.value());
        } else if (condition instanceof Condition.Between between) {
            filter = new Between(indexOf(between.column(), keys), between.low(), between.high());
        } else if (condition instanceof Condition.Listed listed) {
            filter = new Listed(indexOf(listed.column(), keys), listed.list());
        } else if (condition instanceof Condition.IsNull isNull && !use.source().nullExtended()) {
            // Only on the column itself: an outer join can make a copy of it NULL.
            filter = new IsNull(use.keyColumns().indexOf(isNull.column()));
        } else if (condition instanceof Condition.RowListed rows) {
            List<Integer> columns = new ArrayList<>();
            rows.columns().forEach(column -> columns.add(indexOf(column, keys)));
            return columns.stream().anyMatch(column -> column >= 0) ? new RowListed(columns, rows.list()) : null;
        } else if (condition instanceof Condition.OfDate date) {
            return ofDate(translate(date.comparison(), use, keys), use, keys);
        } else if (condition instanceof Condition.Either either) {
            return either(either, use, keys);
        }
        return filter == null || filter.column() < 0 ? null : filter;
    }

    private static @Nullable KeyFilter ofDate(
            @Nullable KeyFilter comparison, TableUse use, List<Set<SourceColumn>> keys) {
        Split split = use.placement().split();
        // The keys may be those of an index.
        return comparison != null
                        && !(comparison instanceof IsNull)
                        && split != null
                        && comparison.column() == split.column()
                        && keys.get(split.column()).contains(use.keyColumns().get(split.column()))
                        && keys.size() == use.keyColumns().size()
                ? new OfDate(comparison)
                : null;
    }

    private static @Nullable KeyFilter either(Condition.Either either, TableUse use, List<Set<SourceColumn>> keys) {
        List<List<KeyFilter>> branches = either.branches().stream()
                .map(branch -> translate(branch, use, keys))
                .toList();
        if (branches.stream().anyMatch(List::isEmpty)) {
            return null;
        }
        List<Integer> columns = branches.stream()
                .flatMap(List::stream)
                .map(KeyFilter::column)
                .distinct()
                .toList();
        return new Either(columns.size() == 1 ? columns.get(0) : SEVERAL, branches);
    }

    private static int indexOf(@Nullable SourceColumn column, List<Set<SourceColumn>> keys) {
        for (int index = 0; column != null && index < keys.size(); index++) {
            if (keys.get(index).contains(column)) {
                return index;
            }
        }
        return -1;
    }
}
