package io.shardline.it.random;

import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.stream.Collectors;

/**
 * What an expression may refer to.
 *
 * @param values columns, or after grouping its keys and aggregates
 * @param correlatable the qualified columns that a subquery may refer to
 */
record Scope(List<Value> values, List<Value> correlatable) {
    static Scope of(List<Value> columns) {
        return new Scope(columns, columns);
    }

    List<Value> where(Predicate<Value> test) {
        return values.stream().filter(test).toList();
    }

    /** The same, without the table's name where a column's own is unambiguous. */
    Scope unqualified() {
        Map<String, Long> uses = values.stream().collect(Collectors.groupingBy(Value::name, Collectors.counting()));
        return new Scope(
                values.stream()
                        .map(column -> uses.get(column.name()) == 1 ? column.as(column.name()) : column)
                        .toList(),
                correlatable);
    }
}
