package io.shardline.routing.scan;

import io.shardline.routing.lex.Tokens;
import io.shardline.routing.model.Span;
import io.shardline.routing.model.Syntax;
import io.shardline.routing.model.TableScan;
import io.shardline.routing.plan.Functions;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * A table that a query, INSERT, UPDATE or DELETE opens, told from its tokens.
 *
 * @param alias the table's own name if it is given none
 * @param aliasToken -1 if it is given none
 */
public record TableMention(@Nullable String database, String name, String alias, int aliasToken) {
    private static final Set<String> AFTER_TABLE = Functions.words("""
            CROSS EXCEPT FETCH FOR FORCE GROUP HAVING IGNORE INNER INTERSECT INTO JOIN LEFT LIMIT LOCK NATURAL OFFSET ON
            ORDER PROCEDURE RETURNING RIGHT SELECT SET STRAIGHT_JOIN TABLE UNION USE USING VALUE VALUES WHERE WINDOW
            WITH""");

    /** In the order of the text, without common tables. */
    public static List<TableMention> in(Tokens tokens) {
        Set<String> common = commonTables(tokens);
        int targetsEnd = endOfDeleteTargets(tokens);
        List<TableMention> mentions = new ArrayList<>();
        for (Span span : TableScan.tableNames(tokens)) {
            String database = span.length() > 1 ? tokens.name(span.from()) : null;
            String name = tokens.name(span.to() - 1);
            if (span.from() >= targetsEnd && (database != null || !common.contains(name.toLowerCase(Locale.ROOT)))) {
                int alias = aliasAfter(tokens, span.to());
                mentions.add(new TableMention(database, name, alias < 0 ? name : tokens.name(alias), alias));
            }
        }
        return mentions;
    }

    private static int aliasAfter(Tokens tokens, int name) {
        int at = tokens.is(name, "PARTITION") ? Syntax.afterGroup(tokens, name + 1) : name;
        if (tokens.is(at, "AS")) {
            return at + 1;
        }
        return tokens.kind(at).isName() && !AFTER_TABLE.contains(tokens.word(at)) ? at : -1;
    }

    private static Set<String> commonTables(Tokens tokens) {
        Set<String> names = new HashSet<>();
        for (int with = 0; with < tokens.count(); with++) {
            int at = tokens.is(with + 1, "RECURSIVE") ? with + 1 : with;
            for (boolean more = tokens.is(with, "WITH"); more; more = tokens.is(at, ",")) {
                int as = tokens.is(at + 2, "(") ? Syntax.afterGroup(tokens, at + 2) : at + 2;
                if (!tokens.is(as, "AS") || !tokens.is(as + 1, "(")) {
                    break;
                }
                names.add(tokens.name(at + 1).toLowerCase(Locale.ROOT));
                at = Syntax.afterGroup(tokens, as + 1);
            }
        }
        return names;
    }

    /** Where the list of a multi-table DELETE's targets ends; near the start for any other statement. */
    public static int endOfDeleteTargets(Tokens tokens) {
        Cursor cursor = new Cursor(tokens);
        if (!cursor.accept("DELETE") || !cursor.seek("FROM")) {
            return 0;
        }
        int from = cursor.position();
        int at = from + 1;
        while (tokens.is(Syntax.endOfName(tokens, at), ",")) {
            at = Syntax.endOfName(tokens, at) + 1;
        }
        at = Syntax.endOfName(tokens, at);
        return tokens.is(at, "USING") ? at : from;
    }
}
