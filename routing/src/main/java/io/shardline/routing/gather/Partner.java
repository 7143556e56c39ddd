package io.shardline.routing.gather;

import java.util.List;

/**
 * A table that each row that matters must match, and that the row's own shard can look in: one of the same layout that
 * is joined by its key, or a broadcast one.
 *
 * @param own the columns that must equal {@code theirs}
 */
record Partner(TableInput table, List<String> own, List<String> theirs) {
    boolean isSharded() {
        return table.table().isSharded();
    }

    /** @param conditions what else is known of the partner's rows */
    Sql condition(List<Sql> conditions) {
        Sql operand = own.size() == 1 ? names(own) : names(own).inParentheses();
        return operand.then(" IN ").then(table.select(names(theirs), conditions).inParentheses());
    }

    private static Sql names(List<String> columns) {
        return Sql.join(", ", columns.stream().map(Sql::name).toList());
    }
}
