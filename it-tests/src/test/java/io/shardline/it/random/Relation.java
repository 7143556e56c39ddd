package io.shardline.it.random;

import java.util.List;

/**
 * What FROM can name: a table, a view or a CTE.
 *
 * @param identity columns that, where equal, leave rows with no difference
 */
record Relation(String name, List<Value> columns, List<Value> identity, int rows) {
    private static final int TYPICAL_ROWS = 12;

    static Relation ofQuery(String name, List<Value> columns) {
        return new Relation(name, columns, columns.stream().map(Value::exact).toList(), TYPICAL_ROWS);
    }

    List<Value> columnsAs(String alias) {
        return columns.stream().map(column -> column.as(alias + "." + column)).toList();
    }

    List<Value> identityAs(String alias) {
        return identity.stream()
                .map(key -> key.as(key.sql().replaceFirst("\\w+\\)?$", alias + ".$0")))
                .toList();
    }
}
