package io.shardline.routing.model;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** A FROM clause, or one operand of a join. */
public sealed interface From {
    /**
     * A table, view or common table, by name.
     *
     * @param span the name with its database
     * @param aliasPosition the token before which an alias belongs: after the name and any PARTITION list
     * @param end the token after its alias and index hints
     */
    record Table(
            Span span,
            @Nullable String database,
            String name,
            @Nullable String alias,
            int aliasPosition,
            int end) implements From {

        /** The name that qualifies its columns. */
        public String exposedName() {
            return alias != null ? alias : name;
        }
    }

    /**
     * A subquery.
     *
     * @param span from its opening parenthesis to the end of its alias
     * @param columns empty unless the alias renames them
     * @param lateral whether it can name the columns of the tables before it
     */
    record Derived(Span span, Query query, String alias, List<String> columns, boolean lateral) implements From {}

    /** JSON_TABLE. */
    record TableFunction(Expression call, String alias) implements From {}

    /** A comma is an inner join without a condition. */
    record Join(Kind kind, From left, From right, @Nullable Expression on, List<String> using, boolean natural)
            implements From {}

    /** Which side of a join keeps its unmatched rows. */
    enum Kind {
        INNER,
        LEFT,
        RIGHT
    }
}
