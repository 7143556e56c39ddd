package io.shardline.routing.analysis;

import io.shardline.protocol.ErrorCode;
import io.shardline.routing.lex.SqlText;
import io.shardline.routing.lex.Tokens;
import io.shardline.routing.model.Expression;
import io.shardline.routing.model.From;
import io.shardline.routing.model.Span;
import io.shardline.routing.model.Statement;
import io.shardline.routing.plan.Names;
import io.shardline.routing.rewrite.Edit;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The edits that put physical names in place of logical ones. A table whose physical name differs gets its logical name
 * as an alias, so the rest of the statement, and the result's metadata, can stay as they are.
 */
final class Renaming {
    private final Tokens tokens;
    private final Binder names;
    private final List<Edit> edits = new ArrayList<>();

    private Renaming(Tokens tokens, Binder names) {
        this.tokens = tokens;
        this.names = names;
    }

    /** @param withoutAlias the target of an INSERT or a plain DELETE, where MariaDB allows no alias */
    static List<Edit> of(Tokens tokens, Statement statement, Binder names, @Nullable TableUse withoutAlias) {
        Renaming renaming = new Renaming(tokens, names);
        List<From.Table> deleted = statement instanceof Statement.Delete delete ? delete.targets() : List.of();
        for (TableUse use : names.uses) {
            renaming.edits.add(new Edit.TableName(use.syntax().span(), use.number()));
            // The targets of a DELETE match an alias whatever its schema, but a table only in the current one.
            boolean renamed = use.table().isRenamed();
            if ((renamed || !deleted.isEmpty()) && use.syntax().alias() == null && !use.equals(withoutAlias)) {
                int position = use.syntax().aliasPosition();
                renaming.text(
                        new Span(position, position),
                        " AS " + SqlText.quoteName(use.table().name()));
            }
        }
        deleted.stream().filter(target -> target.database() != null).forEach(target -> renaming.drop(target.span()));
        names.qualified.forEach(name -> renaming.qualifier(name, withoutAlias));
        return renaming.edits;
    }

    private void qualifier(Expression name, @Nullable TableUse withoutAlias) {
        Span span = name.span();
        SourceColumn column = names.resolved.get(span.from());
        if (withoutAlias != null && column != null && column.source().equals(withoutAlias.source())) {
            edits.add(new Edit.TableName(new Span(span.from(), span.to() - 2), withoutAlias.number()));
        } else if (span.length() > 3) {
            database(span, column);
        }
    }

    /** Changes {@code database.table.column}. */
    private void database(Span span, @Nullable SourceColumn column) {
        String database = tokens.name(span.from());
        String table = tokens.name(span.from() + 2);
        List<TableUse> named = names.uses.stream()
                .filter(use -> use.source().name().equals(table))
                .toList();
        List<TableUse> meant = named.stream()
                .filter(use -> use.table().database().equals(database))
                .toList();
        TableUse resolved = column == null ? null : column.source().use();
        if (meant.isEmpty() && !Names.INFORMATION_SCHEMA.equalsIgnoreCase(database)) {
            throw ErrorCode.UNKNOWN_COLUMN.exception(
                    database + "." + table + "." + tokens.name(span.to() - 1), "field list");
        } else if (meant.size() == named.size()) {
            drop(span);
        } else if (resolved != null || meant.size() == 1) {
            edits.add(new Edit.SchemaName(Span.at(span.from()), (resolved != null ? resolved : meant.get(0)).number()));
        } else {
            throw ErrorCode.UNREADABLE_STATEMENT.exception("tables of several databases are named '" + table + "'");
        }
    }

    /** Drops the database from a name. Quoting the table keeps a reserved word a name. */
    private void drop(Span name) {
        text(new Span(name.from(), name.from() + 3), SqlText.quoteName(tokens.name(name.from() + 2)));
    }

    private void text(Span span, String sql) {
        edits.add(Edit.Text.of(span, sql, tokens.dialect()));
    }
}
