package io.shardline.it.random;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * A select list.
 *
 * @param labels one for each value; empty where it has no alias
 */
record Items(List<Value> values, List<String> labels) {
    String sql() {
        return IntStream.range(0, values.size())
                .mapToObj(i -> values.get(i) + (labels.get(i).isEmpty() ? "" : " AS " + labels.get(i)))
                .collect(Collectors.joining(", "));
    }

    /** The values as a query around this one sees them. */
    List<Value> columns() {
        return IntStream.range(0, values.size())
                .mapToObj(i -> values.get(i).as(labels.get(i)))
                .toList();
    }

    /** The scope, with some of its selected values under their aliases. */
    Scope aliased(Dice dice, Scope scope) {
        return new Scope(
                dice.nested(() -> scope.values().stream()
                        .map(value -> {
                            int index = values.indexOf(value);
                            return index >= 0 && !labels.get(index).isEmpty() && dice.oneIn(2)
                                    ? value.as(labels.get(index))
                                    : value;
                        })
                        .toList()),
                scope.correlatable());
    }

    /** Sort keys under which only identical rows tie. */
    List<String> totalOrder(Dice dice) {
        return totalOrder(dice, true);
    }

    /**
     * The same under DISTINCT. Ordered by the text of an item that it does not recognise, such as a NULLIF or one that converts text, MariaDB
     * loses rows that it keeps when ordered by the item's position.
     */
    List<String> totalOrderOfDistinct(Dice dice) {
        return totalOrder(
                dice,
                values.stream().noneMatch(value -> value.sql().matches(".*(NULLIF|CONVERT|'|CASE|IF\\(|[<=>]).*")));
    }

    private List<String> totalOrder(Dice dice, boolean byText) {
        List<String> keys = new ArrayList<>();
        for (int i : dice.shuffled(IntStream.range(0, values.size()).boxed().toList())) {
            keys.add(reference(dice, i, byText));
            if (values.get(i).family() == Family.SPELLED) {
                keys.add((labels.get(i).isEmpty() ? values.get(i) : columns().get(i))
                        .exact()
                        .sql());
            }
        }
        return keys;
    }

    /** The keys for GROUP BY or ORDER BY, those that are selected also by position or alias. */
    String references(Dice dice, List<Value> keys) {
        return keys.stream()
                .map(key -> dice.nested(
                        () -> values.contains(key) ? reference(dice, values.indexOf(key), true) : key.sql()))
                .collect(Collectors.joining(", "));
    }

    private String reference(Dice dice, int index, boolean byText) {
        String sql = values.get(index).sql();
        return dice.either("", 1, () -> Integer.toString(index + 1))
                .orIf(!labels.get(index).isEmpty(), 3, () -> labels.get(index))
                .orIf(byText && !sql.contains(" OVER ") && !sql.contains("SELECT"), 3, () -> sql)
                .make();
    }
}
