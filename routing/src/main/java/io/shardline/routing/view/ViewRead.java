package io.shardline.routing.view;

import com.google.common.primitives.Bytes;
import io.shardline.routing.lex.SqlText;
import io.shardline.routing.lex.TokenKind;
import io.shardline.routing.lex.Tokens;
import io.shardline.routing.model.Span;
import io.shardline.routing.model.Syntax;
import io.shardline.routing.plan.Functions;
import io.shardline.routing.scan.Rewrite;
import io.shardline.routing.scan.TableName;
import io.shardline.routing.scan.TableNames;
import java.util.Set;
import java.util.StringJoiner;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Puts a derived table in a view's place, and makes up for the ways in which a server treats the two differently. */
public final class ViewRead {
    private static final Set<String> AFTER_WHERE = Functions.words("LIMIT OFFSET FETCH FOR LOCK INTO");
    private static final Set<String> UNORDERING =
            Functions.words("DISTINCT DISTINCTROW GROUP ORDER HAVING WINDOW UNION EXCEPT INTERSECT");

    private ViewRead() {}

    static void rewrite(Tokens statement, TableName name, ViewQuery query, Rewrite sql) {
        boolean ordered = !query.orderBy().isEmpty() && takesOrderOf(name, statement);

        Rewrite body = new Rewrite(query.tokens());
        int last = query.tokens().count() - 1;
        String order = ordered ? keepOrder(statement, name, query, sql, body) : "";
        if (query.rowForRow()) {
            body.addAfter(last, lockingClause(statement, name));
        }
        sql.replaceTable(name, Bytes.concat(new byte[] {'('}, body.bytes(0, last + 1), new byte[] {')'}));
        if (!order.isEmpty()) {
            Span all = new Span(name.to(), endOfQuery(statement, name.from()));
            int end = Syntax.find(statement, all, i -> AFTER_WHERE.contains(Syntax.keyword(statement, i)));
            sql.addAfter(end - 1, order);
        }
    }

    /** That of the query which names a table, after a space; empty if it has none. It does not reach into a derived table. */
    public static String lockingClause(Tokens statement, TableName name) {
        Span all = new Span(name.to(), endOfQuery(statement, name.from()));
        int locking = Syntax.find(statement, all, i -> Syntax.startsLocking(statement, i));
        int end = Syntax.find(statement, new Span(locking, all.to()), i -> statement.is(i, "INTO"));
        return locking < all.to() ? " " + statement.source(locking, end) : "";
    }

    private static int endOfQuery(Tokens statement, int inside) {
        int closed = 0;
        for (int i = inside; i >= 0; i--) {
            if (closed == 0 && TableNames.opensQuery(statement, i)) {
                return statement.closing(i);
            }
            closed += statement.is(i, ")") ? 1 : statement.is(i, "(") && closed > 0 ? -1 : 0;
        }
        return statement.count();
    }

    /** A view's ORDER BY holds for a query that reads the view alone, and neither groups nor sorts. */
    private static boolean takesOrderOf(TableName name, Tokens statement) {
        Span all = new Span(0, statement.count());
        int from = Syntax.find(statement, all, i -> statement.is(i, "FROM"));
        int after = Math.max(name.to(), name.aliasAt(statement) + 1);
        return statement.is(0, "SELECT")
                && name.from() == from + 1
                && (after == all.to() || statement.is(after, "WHERE") || AFTER_WHERE.contains(statement.word(after)))
                && Syntax.find(statement, all, i -> UNORDERING.contains(Syntax.keyword(statement, i))) == all.to()
                && !ViewQuery.groups(statement, new Span(1, from));
    }

    /** The ORDER BY for the outer query, which names hidden columns where the view does not show its sort keys. */
    private static String keepOrder(Tokens statement, TableName name, ViewQuery query, Rewrite sql, Rewrite body) {
        Tokens tokens = query.tokens();
        int aliasAt = name.aliasAt(statement);
        String alias = SqlText.quoteName(aliasAt < 0 ? name.name() : statement.name(aliasAt));
        StringJoiner order = new StringJoiner(", ", " ORDER BY ", "");
        StringBuilder hidden = new StringBuilder();
        for (Span item : query.orderBy()) {
            boolean descending = tokens.is(item.to() - 1, "DESC");
            Span key = new Span(item.from(), item.to() - (descending ? 1 : 0));
            String column = columnOf(key, query);
            if (column == null) {
                if (query.isDistinct()) {
                    return "";
                }
                column = "_shardline_order_" + item.from();
                hidden.append(", ")
                        .append(withoutAliases(key, query))
                        .append(" AS ")
                        .append(column);
            }
            order.add(alias + "." + SqlText.quoteName(column) + (descending ? " DESC" : ""));
        }
        if (!hidden.isEmpty()) {
            body.addAfter(query.items().get(query.items().size() - 1).to() + 1, hidden.toString());
            spellOutStars(statement, name, query, alias, sql);
        }

        return order.toString();
    }

    /** A select list cannot name its own aliases. A server prints real columns with their table, and aliases bare. */
    private static String withoutAliases(Span key, ViewQuery query) {
        Tokens tokens = query.tokens();
        Rewrite sql = new Rewrite(tokens);
        for (int i = key.from(); i < key.to(); i++) {
            boolean bare = tokens.kind(i) == TokenKind.QUOTED_NAME
                    && !tokens.is(i - 1, ".")
                    && !tokens.is(i - 1, "AS")
                    && !tokens.is(i + 1, ".")
                    && !tokens.is(i + 1, "(");
            for (int item = 0; bare && item < query.items().size(); item++) {
                if (query.columnName(item).equals(tokens.name(i))) {
                    sql.replace(i, i + 1, "(" + query.text(query.items().get(item)) + ")");
                }
            }
        }
        return new String(
                sql.bytes(key.from(), key.to()), tokens.dialect().charset().java());
    }

    /** The view's column that a sort key stands for: by its position, its name or its expression. */
    private static @Nullable String columnOf(Span key, ViewQuery query) {
        String text = query.text(key);
        for (int item = 0; item < query.items().size(); item++) {
            if (text.equals(String.valueOf(item + 1))
                    || text.equals(SqlText.quoteName(query.columnName(item)))
                    || text.equals(query.text(query.items().get(item)))) {
                return query.columnName(item);
            }
        }
        return null;
    }

    private static void spellOutStars(Tokens statement, TableName name, ViewQuery query, String alias, Rewrite sql) {
        String columns = IntStream.range(0, query.items().size())
                .mapToObj(item -> alias + "." + SqlText.quoteName(query.columnName(item)))
                .collect(Collectors.joining(", "));
        Span items = new Span(Syntax.afterSelectOptions(statement, 1), name.from() - 1);
        for (Span item : Syntax.split(statement, items)) {
            if (statement.is(item.to() - 1, "*")) {
                sql.replace(item.from(), item.to(), columns);
            }
        }
    }
}
