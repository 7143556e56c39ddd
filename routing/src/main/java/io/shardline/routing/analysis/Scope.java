package io.shardline.routing.analysis;

import io.shardline.routing.model.Expression;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The columns that an expression can name. Where it is not certain which column the server would take, there is none.
 *
 * @param aliases those of the select list, in lower case, if they can be named here
 */
record Scope(
        Relation relation, Set<String> aliases, @Nullable Scope outer) {
    /** Where the columns are not known, so that no name is resolved. */
    static final Scope UNKNOWN = new Scope(Relation.UNKNOWN, null);

    Scope(Relation relation, @Nullable Scope outer) {
        this(relation, Set.of(), outer);
    }

    @Nullable
    SourceColumn resolve(Expression.Column column) {
        if (mayHave(column)) {
            return own(column);
        }
        return outer == null || outer.isAlias(column) ? null : outer.resolve(column);
    }

    /** The column among this scope's own tables. */
    @Nullable
    SourceColumn own(Expression.Column column) {
        return columnsOf(column.database(), column.table()).only(column.name());
    }

    boolean mayHave(Expression.Column column) {
        return columnsOf(column.database(), column.table()).mayHave(column.name());
    }

    /** Whether the name could mean a select item. */
    boolean isAlias(Expression.Column column) {
        return column.table() == null && aliases.contains(column.name().toLowerCase(Locale.ROOT));
    }

    /** The columns of the table with this name, or of all tables for null. */
    Columns columnsOf(@Nullable String database, @Nullable String table) {
        if (table == null) {
            return relation.columns();
        }
        // Whether case matters in a table's name depends on the server's settings.
        List<Source> named = relation.sources().stream()
                .filter(source -> source.name().equalsIgnoreCase(table) && isIn(source, database))
                .toList();
        if (named.isEmpty()) {
            return Columns.NONE;
        }
        return named.size() == 1 && named.get(0).name().equals(table)
                ? named.get(0).columns()
                : Columns.UNKNOWN;
    }

    private static boolean isIn(Source source, @Nullable String database) {
        TableUse use = source.use();
        return database == null || use == null || use.table().database().equals(database);
    }
}
