package io.shardline.it.random;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Makes up single query blocks. */
final class Selects {
    /** Where a block stands, which decides what it may show and whether it sorts. */
    enum Place {
        /** The statement itself. */
        TOP,
        /** The statement itself, whose rows must come in one order. */
        SORTED_TOP,
        /** A derived table, a CTE, a view or an operand of a set operation. */
        INNER
    }

    private static final Pattern SIMPLE_WINDOW = Pattern.compile("OVER (\\([^()]*\\))");

    private final Draft draft;
    private final Dice dice;

    Selects(Draft draft) {
        this.draft = draft;
        this.dice = draft.dice;
    }

    Query select(Place place) {
        Joins.Rows rows = new Joins(draft).rows(List.of());
        return dice.either("", 8, () -> plain(rows, place))
                .or(2, () -> distinct(rows, place))
                .or(3, () -> grouped(rows, List.of(), place))
                .or(6, () -> grouped(rows, keys(rows), place))
                .or(2, () -> windowed(rows, place))
                .orIf(place != Place.SORTED_TOP, 1, () -> rolledUp(rows))
                .orIf(place != Place.INNER, 1, () -> star(rows, place))
                .make();
    }

    /** A block whose columns can stand below those of the given types. */
    Query matching(List<Domain> domains) {
        Joins.Rows rows = new Joins(draft).rows(List.of());
        Expressions expressions = new Expressions(draft, rows.scope());
        List<Value> items =
                dice.nested(() -> domains.stream().map(expressions::like).toList());
        Items labelled = items(items, Place.INNER);
        return new Query("SELECT " + labelled.sql() + rows.sql(), labelled.columns(), false);
    }

    private Query plain(Joins.Rows rows, Place place) {
        Expressions expressions = new Expressions(draft, rows.scope());
        Supplier<Value> constant = () -> new Value("ABS(" + dice.number(0, 3) + ")", Domain.NUM.computed());
        Items items = items(
                dice.some(
                        1,
                        4,
                        () -> dice.either("", 20, expressions::valueOrSubquery)
                                .or(1, constant)
                                .make()),
                place);
        List<Value> aliased = items.columns().stream()
                .filter(column -> !column.sql().isEmpty())
                .toList();
        String having = dice.maybe(
                15,
                () -> aliased.isEmpty()
                        ? ""
                        : " HAVING " + new Conditions(draft, new Scope(aliased, List.of())).condition());
        Query query = sorted("SELECT " + items.sql() + rows.sql() + having, items, place, () -> {
            List<String> keys = new ArrayList<>(
                    dice.some(0, 2, () -> expressions.valueOrSubquery().sql()));
            keys.addAll(items.totalOrder(dice));
            return keys;
        });
        String lock = dice.maybe(25, () -> place == Place.INNER ? "" : dice.pick(" FOR UPDATE", " LOCK IN SHARE MODE"));
        return new Query(query.sql() + lock, query.columns(), query.ordered());
    }

    private Query star(Joins.Rows rows, Place place) {
        Expressions expressions = new Expressions(draft, rows.scope());
        String table = dice.pick(rows.scope().correlatable()).sql().replaceFirst("\\..*", "");
        return sorted(
                "SELECT " + dice.pick("*", table + ".*", "1, " + table + ".*") + rows.sql(),
                new Items(List.of(), List.of()),
                place,
                () -> Stream.concat(dice.some(0, 2, expressions::value).stream(), rows.identity().stream())
                        .map(Value::sql)
                        .toList());
    }

    private Query distinct(Joins.Rows rows, Place place) {
        Expressions expressions = new Expressions(draft, rows.scope());
        Items items = items(dice.some(1, 3, () -> expressions.value().exact()), place);
        return sorted(
                "SELECT DISTINCT " + items.sql() + rows.sql(), items, place, () -> items.totalOrderOfDistinct(dice));
    }

    private Query windowed(Joins.Rows rows, Place place) {
        Aggregates aggregates = new Aggregates(draft, rows.scope());
        List<Value> values = new ArrayList<>(dice.some(1, 2, new Expressions(draft, rows.scope())::column));
        values.add(dice.either("", 1, aggregates::window)
                .or(1, () -> aggregates.numbering(rows.identity()))
                .make());
        values.addAll(dice.some(0, 1, aggregates::window));
        Items items = items(values, Place.INNER);
        String sql = "SELECT " + items.sql() + rows.sql();
        Matcher window = SIMPLE_WINDOW.matcher(items.sql());
        if (dice.oneIn(5) && window.find()) {
            String definition = window.group(1);
            sql = "SELECT " + window.replaceFirst("OVER win") + rows.sql() + " WINDOW win AS " + definition;
        }
        return sorted(sql, items, place, () -> items.totalOrder(dice));
    }

    private List<Value> keys(Joins.Rows rows) {
        return dice.some(1, 2, new Expressions(draft, rows.scope())::value).stream()
                .distinct()
                .toList();
    }

    private Query grouped(Joins.Rows rows, List<Value> keys, Place place) {
        Aggregates aggregates = new Aggregates(draft, rows.scope());
        List<Value> shownKeys =
                keys.stream().filter(key -> key.family() != Family.SPELLED).toList();
        List<Value> columnKeys = shownKeys.stream().filter(Value::isColumn).toList();
        List<Value> totals = dice.some(1, 3, aggregates::aggregate);
        Scope groups = new Scope(
                Stream.concat(totals.stream(), columnKeys.stream()).toList(),
                columnKeys.stream()
                        .filter(rows.scope().correlatable()::contains)
                        .toList());
        Expressions overGroups = new Expressions(draft, groups);
        // Beside a window, MariaDB's values of these aggregates change with IGNORE INDEX, and it crashes on a key that
        // its plan finds constant, such as "id IS NULL".
        boolean windowable = !keys.isEmpty()
                && keys.stream().allMatch(Value::isColumn)
                && totals.stream().noneMatch(total -> total.sql().matches(".*(DISTINCT|GROUP_CONCAT).*"));

        List<Value> values = new ArrayList<>(dice.oneIn(6) ? List.of() : shownKeys);
        values.addAll(dice.some(
                1,
                3,
                () -> dice.either("", 12, overGroups::valueOrSubquery)
                        .orIf(place != Place.INNER, 2, aggregates::shownOnly)
                        .orIf(windowable, 1, new Aggregates(draft, groups)::window)
                        .make()));
        // Without an aggregate among its items, a block with no GROUP BY would not be one group.
        if (keys.isEmpty()) {
            values.add(totals.get(0));
        }
        Items items = items(values, place);
        String sql = "SELECT " + items.sql() + rows.sql()
                + dice.nested(() -> keys.isEmpty() ? "" : " GROUP BY " + items.references(dice, keys))
                + dice.maybe(4, () -> having(items, groups));
        if (keys.isEmpty()) {
            return new Query(sql, items.columns(), true);
        }
        // MariaDB skips an ORDER BY that repeats the GROUP BY, although a window has sorted the rows anew since.
        if (items.sql().contains(" OVER ")) {
            return sorted(
                    sql,
                    items,
                    place,
                    () -> Stream.concat(Stream.of(totals.get(0)), keys.stream())
                            .map(Value::sql)
                            .toList());
        }
        return sorted(
                sql,
                items,
                place,
                () -> Stream.concat(dice.some(0, 1, overGroups::value).stream(), dice.shuffled(keys).stream())
                        .map(key -> items.references(dice, List.of(key)))
                        .toList());
    }

    /** Beside a window, MariaDB can keep a group although a subquery in HAVING says no, which it drops without one. */
    private String having(Items items, Scope groups) {
        Conditions conditions = new Conditions(draft, items.aliased(dice, groups));
        return " HAVING " + (items.sql().contains(" OVER ") ? conditions.condition() : conditions.filter());
    }

    /** MariaDB takes no ORDER BY here, so only a query around it can sort it. */
    private Query rolledUp(Joins.Rows rows) {
        List<Value> keys = dice.some(1, 2, new Expressions(draft, rows.scope())::column).stream()
                .distinct()
                .toList();
        List<Value> values = new ArrayList<>(keys);
        values.removeIf(key -> key.family() == Family.SPELLED);
        values.addAll(dice.some(1, 2, new Aggregates(draft, rows.scope())::aggregate));
        // Given a unique index on the keys, MariaDB drops DISTINCT from the totals too; without the index it is right.
        if (keys.stream().anyMatch(key -> key.name().matches("id|code"))) {
            values.replaceAll(
                    value -> value.sql().contains("DISTINCT") ? new Value("COUNT(*)", Domain.NUM.computed()) : value);
        }
        Items items = items(values, Place.INNER);
        return new Query(
                "SELECT " + items.sql() + rows.sql() + " GROUP BY " + Value.list(keys) + " WITH ROLLUP",
                items.columns(),
                false);
    }

    private Items items(List<Value> values, Place place) {
        return new Items(
                values,
                dice.nested(() -> values.stream()
                        .map(value -> dice.either("", 1, () -> place == Place.INNER ? draft.label() : "")
                                .or(1, draft::label)
                                .make())
                        .toList()));
    }

    /** Adds ORDER BY and LIMIT, or neither. An inner block sorts only for the sake of a LIMIT. */
    Query sorted(String sql, Items items, Place place, Supplier<List<String>> totalOrder) {
        Supplier<String> order = () -> totalOrder.get().stream()
                .map(key -> key + dice.pick("", "", " DESC"))
                .collect(Collectors.joining(", ", " ORDER BY ", ""));
        String tail = switch (place) {
            case TOP -> dice.maybe(2, () -> dice.nested(order) + dice.maybe(2, this::limit));
            case SORTED_TOP -> dice.nested(order) + dice.maybe(4, this::limit);
            case INNER -> dice.maybe(5, () -> dice.nested(order) + limit());
        };
        return new Query(sql + tail, items.columns(), !tail.isEmpty());
    }

    private String limit() {
        return " LIMIT "
                + dice.either("", 20, () -> dice.number(1, 9))
                        .or(6, () -> dice.number(0, 4) + ", " + dice.number(1, 9))
                        .or(4, () -> dice.number(0, 9) + " OFFSET " + dice.number(0, 6))
                        .orIf(draft.readsManyRows(), 40, () -> dice.number(1000, 1040) + ", " + dice.number(1, 9))
                        .make();
    }
}
