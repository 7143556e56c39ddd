package io.shardline.routing.gather;

import io.shardline.routing.model.Span;
import java.util.List;
import java.util.function.Function;

/**
 * Keys that only an evaluation can give: an expression over the rows of a derived or common table. If the input that
 * takes them is one that it needs, they are the next step of a recursion.
 *
 * @param items what it selects
 * @param table the derived table with its alias, or the name of the common table
 * @param needs the inputs that its rows are made from
 */
record Derivation(String name, List<Sql> items, Excerpt table, List<Input> needs) implements KeySource {
    /** A limit stands in for sql_select_limit too. */
    Sql query(Function<Span, Sql> writer, long limit) {
        return table.with(writer)
                .then("SELECT ")
                .then(Sql.join(", ", items))
                .then(" FROM ")
                .then(writer.apply(table.span()))
                .then(" LIMIT " + limit);
    }
}
