package io.shardline.it.random;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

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
        List<String> keys = new ArrayList<>();
        for (int i : dice.shuffled(IntStream.range(0, values.size()).boxed().toList())) {
            keys.add(reference(dice, i));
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
                .map(key -> dice.nested(() -> values.contains(key) ? reference(dice, values.indexOf(key)) : key.sql()))
                .collect(Collectors.joining(", "));
    }

    private String reference(Dice dice, int index) {
        String sql = values.get(index).sql();
        return dice.either("", 1, () -> Integer.toString(index + 1))
                .orIf(!labels.get(index).isEmpty(), 3, () -> labels.get(index))
                // MariaDB loses rows of a DISTINCT that is ordered by the text of a NULLIF or CONVERT, and none by
                // position.
                .orIf(Stream.of(" OVER ", "SELECT", "NULLIF", "CONVERT").noneMatch(sql::contains), 3, () -> sql)
                .make();
    }
}
