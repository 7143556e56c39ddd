package io.shardline.routing.analysis;

import io.shardline.routing.lex.SqlText;
import io.shardline.routing.lex.Tokens;
import io.shardline.routing.model.Expression;
import io.shardline.routing.model.Span;
import io.shardline.routing.rewrite.Edit;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Names tables that are known only by their aliases, so that those of one name in several databases stay apart. */
final class Namesakes {
    private Namesakes() {}

    static String aliasOf(TableUse use, Binder names) {
        String name = use.source().name();
        boolean shared = names.uses.stream()
                .anyMatch(other -> other.source().name().equals(name)
                        && !other.table().database().equals(use.table().database()));
        return shared ? use.table().database() + "$" + name : name;
    }

    /** Makes each qualified column and star fit the alias of its table. */
    static List<Edit> qualifiers(Tokens tokens, Binder names) {
        List<Edit> edits = new ArrayList<>();
        for (Expression name : names.qualified) {
            Span qualifier = new Span(name.span().from(), name.span().to() - 2);
            String table = tokens.name(qualifier.to() - 1);
            TableUse use = meant(name, qualifier, tokens, names);
            String alias = use == null ? table : aliasOf(use, names);
            if (qualifier.length() > 1 || !alias.equals(table)) {
                edits.add(Edit.Text.of(qualifier, SqlText.quoteName(alias), tokens.dialect()));
            }
        }
        return edits;
    }

    private static @Nullable TableUse meant(Expression name, Span qualifier, Tokens tokens, Binder names) {
        SourceColumn column = names.resolved.get(qualifier.from());
        if (column != null || !(name instanceof Expression.Star)) {
            return column == null ? null : column.source().use();
        }
        return names.uses.stream()
                .filter(use -> use.source().name().equals(tokens.name(qualifier.to() - 1)))
                .filter(use -> qualifier.length() == 1 || use.table().database().equals(tokens.name(qualifier.from())))
                .filter(use -> use.source().block().select().items().stream()
                        .anyMatch(item -> item.span().equals(name.span())))
                .findFirst()
                .orElse(null);
    }
}
