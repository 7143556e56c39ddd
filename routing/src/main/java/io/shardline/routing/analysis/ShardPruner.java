package io.shardline.routing.analysis;

import io.shardline.routing.lex.Dialect;
import io.shardline.routing.lex.Tokens;
import io.shardline.routing.model.Operator;
import io.shardline.routing.model.Span;
import io.shardline.routing.model.Syntax;
import io.shardline.routing.placement.Key;
import io.shardline.routing.placement.KeyColumn;
import io.shardline.routing.placement.KeySet;
import io.shardline.routing.placement.Literal;
import io.shardline.routing.placement.Placement;
import io.shardline.routing.placement.Split;
import io.shardline.routing.plan.KeySample;
import io.shardline.routing.rewrite.Execution;
import io.shardline.routing.schema.LogicalTable;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Finds the physical tables that hold the rows that matter, for one mention of a sharded table. Immutable. */
final class ShardPruner {
    /** @param slot of the one key that the rows have, or -1 */
    record Reach(BitSet tables, int slot) {}

    private final Placement placement;
    private final List<KeyFilter> filters;

    /** The constant that the only placing column must equal, if there is one. */
    private final @Nullable Span point;

    ShardPruner(Placement placement, List<KeyFilter> filters) {
        this.placement = placement;
        this.filters = filters;
        Span equalTo = null;
        for (KeyFilter filter : filters) {
            if (filter instanceof KeyFilter.Compared compared
                    && compared.operator() == Operator.EQUAL
                    && placement.columns().size() == 1) {
                equalTo = compared.constant();
            }
        }
        this.point = equalTo;
    }

    /** The one key that the rows have, where an equality gives it beyond doubt. */
    @Nullable
    Key point(Execution execution) {
        Literal literal = point == null ? null : execution.literal(point);
        return literal == null
                ? null
                : placement
                        .columns()
                        .get(0)
                        .compared(literal, execution.tokens().dialect());
    }

    /** Notes the shard key that equalities give, or those that a list does. */
    void noteKeys(LogicalTable table, Execution execution, KeySample sample) {
        Dialect dialect = execution.tokens().dialect();
        @Nullable Literal[] key = new Literal[KeySample.keyLength(table)];
        for (KeyFilter filter : filters) {
            if (filter instanceof KeyFilter.Compared equal && equal.isEquality() && equal.column() < key.length) {
                key[equal.column()] = execution.literal(equal.constant());
            } else if (filter instanceof KeyFilter.Listed listed && listed.column() == 0 && key.length == 1) {
                items(listed.list(), execution).stream()
                        .takeWhile(item -> !sample.isFull())
                        .forEach(item ->
                                sample.add(table, Collections.singletonList(execution.literalAt(item)), dialect));
            }
        }
        sample.add(table, Arrays.asList(key), dialect);
    }

    boolean hasPoint() {
        return point != null;
    }

    Reach reach(Execution execution) {
        KeySet[] values = anything();
        BitSet tables = tables(filters, values, execution);
        return new Reach(tables, placement.slot(values));
    }

    /** Whether the conditions hold every column of the shard key to listed values. */
    boolean listsKeys(Execution execution) {
        return listedColumns(filters, execution).nextClearBit(0) >= placement.keyCount();
    }

    private BitSet listedColumns(List<KeyFilter> all, Execution execution) {
        BitSet listed = new BitSet();
        for (KeyFilter filter : all) {
            if (filter instanceof KeyFilter.RowListed rows) {
                rows.columns().stream().filter(column -> column >= 0).forEach(listed::set);
            } else if (filter instanceof KeyFilter.Either either) {
                BitSet inEvery = new BitSet();
                inEvery.set(0, placement.columns().size());
                either.branches().forEach(branch -> inEvery.and(listedColumns(branch, execution)));
                listed.or(inEvery);
            } else if (values(filter, execution).isListed()) {
                listed.set(filter.column());
            }
        }
        return listed;
    }

    private KeySet[] anything() {
        KeySet[] values = new KeySet[placement.columns().size()];
        Arrays.fill(values, KeySet.ANY);
        return values;
    }

    /** Narrows {@code values} by filters that all hold. */
    private BitSet tables(List<KeyFilter> all, KeySet[] values, Execution execution) {
        // Rows and branches are each combined with the equalities only. With a list too, the work would be quadratic.
        KeySet[] equal = values.clone();
        for (KeyFilter filter : all) {
            int column = filter.column();
            if (column != KeyFilter.SEVERAL) {
                KeySet own = values(filter, execution);
                values[column] = values[column].and(own);
                equal[column] = filter.isEquality() ? equal[column].and(own) : equal[column];
            }
        }
        BitSet tables = placement.tables(values);
        for (KeyFilter filter : all) {
            if (filter instanceof KeyFilter.RowListed rows) {
                tables.and(tablesOfRows(rows, equal, execution));
            } else if (filter instanceof KeyFilter.Either either && either.column() == KeyFilter.SEVERAL) {
                BitSet union = new BitSet();
                either.branches().forEach(branch -> union.or(tables(branch, equal.clone(), execution)));
                tables.and(union);
            }
        }
        return tables;
    }

    private BitSet tablesOfRows(KeyFilter.RowListed filter, KeySet[] given, Execution execution) {
        Tokens tokens = execution.tokens();
        BitSet union = new BitSet();
        for (Span row : items(filter.list(), execution)) {
            List<Span> fields = Syntax.split(tokens, new Span(row.from() + 1, Math.max(row.from() + 1, row.to() - 1)));
            if (!tokens.is(row.from(), "(") || fields.size() != filter.columns().size()) {
                return placement.tables(given);
            }
            KeySet[] values = given.clone();
            for (int field = 0; field < fields.size(); field++) {
                int column = filter.columns().get(field);
                if (column >= 0) {
                    KeySet value = equalTo(column, fields.get(field), execution);
                    if (value.isAny()) {
                        return placement.tables(given);
                    }
                    values[column] = values[column].and(value);
                }
            }
            union.or(placement.tables(values));
        }
        return union;
    }

    private KeySet values(KeyFilter filter, Execution execution) {
        return values(filter, placement.columns().get(filter.column()), execution);
    }

    private KeySet values(KeyFilter filter, KeyColumn column, Execution execution) {
        Dialect dialect = execution.tokens().dialect();
        Split split = placement.split();
        if (filter instanceof KeyFilter.OfDate date) {
            return split == null
                    ? KeySet.ANY
                    : split.onDates(values(date.comparison(), Split.DATE, execution), dialect);
        }

        if (split != null
                && filter.column() == split.column()
                && column.holdsStrings()
                && hasDates(filter, split, execution)) {
            return split.onDates(values(inclusive(filter), Split.DATE, execution), dialect);
        }
        if (filter instanceof KeyFilter.Compared compared) {
            return compared(column, compared.operator(), execution.literal(compared.constant()), dialect);
        } else if (filter instanceof KeyFilter.Timed timed) {
            ClockValue.Bounds<Literal> bounds = timed.value().literals(execution);
            return bounds == null
                    ? KeySet.ANY
                    : switch (timed.operator()) {
                        case LESS, LESS_OR_EQUAL -> compared(column, timed.operator(), bounds.high(), dialect);
                        case GREATER, GREATER_OR_EQUAL -> compared(column, timed.operator(), bounds.low(), dialect);
                        default -> column.between(bounds.low(), bounds.high(), dialect);
                    };
        } else if (filter instanceof KeyFilter.Between between) {
            return column.between(execution.literal(between.low()), execution.literal(between.high()), dialect);
        } else if (filter instanceof KeyFilter.Listed listed) {
            return KeySet.union(items(listed.list(), execution).stream()
                    .map(item -> column.equalTo(execution.literalAt(item), dialect))
                    .toList());
        } else if (filter instanceof KeyFilter.Either either) {
            return KeySet.union(either.branches().stream()
                    .map(branch -> branch.stream()
                            .map(each -> values(each, column, execution))
                            .reduce(KeySet.ANY, KeySet::and))
                    .toList());
        }
        return column.equalTo(Literal.NULL, dialect);
    }

    private static KeySet compared(KeyColumn column, Operator operator, @Nullable Literal literal, Dialect dialect) {
        return switch (operator) {
            case LESS -> column.below(literal, false, dialect);
            case LESS_OR_EQUAL -> column.below(literal, true, dialect);
            case GREATER -> column.above(literal, false, dialect);
            case GREATER_OR_EQUAL -> column.above(literal, true, dialect);
            // Under EMPTY_STRING_IS_NULL, <=> '' also finds the NULLs of an outer join.
            case NULL_SAFE_EQUAL -> literal instanceof Literal.Null ? KeySet.ANY : column.equalTo(literal, dialect);
            default -> column.equalTo(literal, dialect);
        };
    }

    /** Whether a string column that holds dates compares with the filter's values as those dates do. */
    private static boolean hasDates(KeyFilter filter, Split split, Execution execution) {
        if (filter instanceof KeyFilter.Between between) {
            Literal low = execution.literal(between.low());
            Literal high = execution.literal(between.high());
            return isDate(low, split) && isDate(high, split);
        } else if (filter instanceof KeyFilter.Timed timed) {
            ClockValue.Bounds<Literal> bounds = timed.value().literals(execution);
            return bounds != null && isDate(bounds.low(), split);
        }
        return filter instanceof KeyFilter.Compared compared && isDate(execution.literal(compared.constant()), split);
    }

    /** A server compares a string with a DATE as a date, and every collation sorts dates of one spelling alike. */
    private static boolean isDate(@Nullable Literal literal, Split split) {
        return literal instanceof Literal.Temporal
                || (literal instanceof Literal.Text text
                        && split.spells(new String(text.bytes(), StandardCharsets.ISO_8859_1)));
    }

    /** Under NO PAD, a date with a trailing space is above itself. */
    private static KeyFilter inclusive(KeyFilter filter) {
        if (filter instanceof KeyFilter.Compared compared && compared.operator() == Operator.GREATER) {
            return new KeyFilter.Compared(filter.column(), Operator.GREATER_OR_EQUAL, compared.constant());
        }
        return filter instanceof KeyFilter.Timed timed && timed.operator() == Operator.GREATER
                ? new KeyFilter.Timed(filter.column(), Operator.GREATER_OR_EQUAL, timed.value())
                : filter;
    }

    /**
     * The items of an IN list on a placing column that each table can hold, by table. Empty if the list must stay
     * whole: one item of another type, or in doubt, can change how the server compares all the others.
     */
    Map<Integer, List<Span>> split(KeyFilter.Listed filter, Execution execution) {
        Map<Integer, List<Span>> byTable = new HashMap<>();
        KeyColumn column = placement.columns().get(filter.column());
        KeySet[] values = anything();
        List<Span> items = items(filter.list(), execution);
        Class<?> type = null;
        for (Span item : items) {
            Literal literal = execution.literalAt(item);
            if (literal instanceof Literal.Null) {
                continue;
            }
            Key key = literal == null
                    ? null
                    : column.compared(literal, execution.tokens().dialect());
            if (literal == null || key == null || (type != null && !type.isInstance(literal))) {
                return Map.of();
            }
            type = literal.getClass();
            if (values.length == 1) {
                byTable.computeIfAbsent(placement.tableOf(key), table -> new ArrayList<>())
                        .add(item);
            } else {
                values[filter.column()] = KeySet.of(key);
                placement.tables(values).stream()
                        .forEach(table -> byTable.computeIfAbsent(table, unused -> new ArrayList<>())
                                .add(item));
            }
        }
        return byTable;
    }

    private KeySet equalTo(int column, Span item, Execution execution) {
        return placement
                .columns()
                .get(column)
                .equalTo(execution.literalAt(item), execution.tokens().dialect());
    }

    /** The items that a constant list of the plan has in this execution. */
    static List<Span> items(Span plannedList, Execution execution) {
        Span list = execution.span(plannedList);
        return Syntax.split(execution.tokens(), new Span(list.from() + 1, list.to() - 1));
    }
}
