package io.shardline.routing.view;

import io.shardline.protocol.ErrorCode;
import io.shardline.protocol.SqlException;
import io.shardline.routing.lex.SqlText;
import io.shardline.routing.lex.Tokens;
import io.shardline.routing.model.Span;
import io.shardline.routing.model.Syntax;
import io.shardline.routing.scan.Rewrite;
import io.shardline.routing.scan.TableName;
import io.shardline.routing.scan.TableNames;
import io.shardline.routing.schema.TableSchema;
import io.shardline.routing.schema.Topology;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Turns an INSERT, REPLACE, UPDATE or DELETE of a view of one table into the same on that table. */
final class ViewWrite {
    private static final Set<String> TAIL = TableNames.WRITE_TAIL;

    private final Tokens tokens;
    private final TableName target;
    private final ViewQuery query;
    private final Rewrite sql;
    private final String viewName;
    private final String exposedName;

    /** The table that the view reads, as a name in the view's query. */
    private final TableName base;

    /** Whether the statement has another table that goes by the view's name or its table's. */
    private final boolean namesClash;

    /** By the name of the view's column. */
    private final Map<String, Span> columns = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);

    private final Set<String> baseColumns = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);

    ViewWrite(Tokens tokens, TableName target, ViewQuery query, Rewrite sql, Topology topology) {
        this.tokens = tokens;
        this.target = target;
        this.query = query;
        this.sql = sql;
        this.viewName = target.name();
        int alias = inserts() ? -1 : target.aliasAt(tokens);
        this.exposedName = alias < 0 ? viewName : tokens.name(alias);
        this.base = onlyTable();
        List<String> taken = List.of(base.name(), exposedName);
        this.namesClash = TableNames.of(tokens).stream()
                .anyMatch(other -> !other.equals(target) && taken.contains(exposed(other)));
        for (int item = 0; item < query.items().size(); item++) {
            columns.put(query.columnName(item), query.items().get(item));
        }
        TableSchema schema = Objects.requireNonNull(topology.database(Objects.requireNonNull(base.database())))
                .tableToDrop(base.name())
                .schema();
        Objects.requireNonNull(schema).columns().forEach(column -> baseColumns.add(column.name()));
    }

    private boolean inserts() {
        return tokens.is(0, "INSERT") || tokens.is(0, "REPLACE");
    }

    private TableName onlyTable() {
        Span source = query.source();
        if (!query.rowForRow() || source.isEmpty()) {
            throw notWritable();
        }
        List<TableName> tables = TableNames.of(query.tokens());
        TableName table = tables.stream()
                .filter(name -> name.from() == source.from()
                        && Math.max(name.to(), name.aliasAt(query.tokens()) + 1) == source.to())
                .findFirst()
                .orElseThrow(() -> refusal("it does not read exactly one table"));
        if (query.view().options().check() != null && !tokens.is(0, "DELETE")) {
            throw refusal("its CHECK OPTION could not be enforced");
        }
        if (tables.stream()
                .anyMatch(other -> other.from() < source.from()
                        || (!other.equals(table) && other.name().equals(table.name())))) {
            throw refusal("it has a subquery in its columns, or on its own table");
        }
        return table;
    }

    void rewrite() {
        int after = inserts() ? target.to() : Math.max(target.to(), target.aliasAt(tokens) + 1);
        sql.replace(target.from(), after, query.tokens().source(base.from(), base.to()));
        if (inserts()) {
            insert();
            return;
        }
        Span rest = new Span(after, tokens.count());
        int tail = Syntax.find(tokens, rest, i -> TAIL.contains(Syntax.keyword(tokens, i)));
        assignments(new Span(Math.min(after + 1, tail), tail));
        expressions(new Span(tail, rest.to()));
        int afterWhere = Syntax.find(
                tokens,
                new Span(tail, rest.to()),
                i -> TAIL.contains(Syntax.keyword(tokens, i)) && !tokens.is(i, "WHERE"));
        if (!query.where().isEmpty()) {
            String condition = "(" + onBase(query.where()) + ")";
            if (tail < afterWhere) {
                sql.addAfter(tail, " " + condition + " AND (");
                sql.addAfter(afterWhere - 1, ")");
            } else {
                sql.addAfter(tail - 1, " WHERE " + condition);
            }
        }
        if (!query.orderBy().isEmpty() && tokens.is(afterWhere, "LIMIT")) {
            throw refusal("with LIMIT the statement needs an ORDER BY of its own");
        }
    }

    private void insert() {
        List<String> all = IntStream.range(0, query.items().size())
                .mapToObj(item -> baseColumn(query.items().get(item)))
                .filter(Objects::nonNull)
                .distinct()
                .toList();
        if (all.size() < columns.size()) {
            throw notWritable();
        }
        int at = target.to();
        Span rest = new Span(at, tokens.count());
        int duplicate = Syntax.find(tokens, rest, i -> tokens.is(i, "ON") && tokens.is(i + 1, "DUPLICATE"));
        if (tokens.is(at, "SET")) {
            assignments(new Span(at + 1, duplicate));
        } else if (tokens.is(at, "(") && !TableNames.opensQuery(tokens, at) && !tokens.is(at + 1, "(")) {
            Syntax.split(tokens, Syntax.inside(tokens, at)).forEach(this::assigned);
            rows(tokens.closing(at) + 1, duplicate);
        } else {
            if (!tokens.is(at + 1, "(") || !tokens.is(at + 2, ")")) {
                sql.addAfter(at - 1, " (" + String.join(", ", all) + ")");
            }
            rows(at, duplicate);
        }
        if (duplicate < rest.to()) {
            assignments(new Span(duplicate + 4, rest.to()));
        }
    }

    /** A value may name the columns before it. */
    private void rows(int from, int to) {
        if (tokens.is(from, "VALUES") || tokens.is(from, "VALUE")) {
            expressions(new Span(from + 1, to));
        }
    }

    private void assignments(Span list) {
        for (Span assignment : Syntax.split(tokens, list)) {
            int sign = Syntax.endOfName(tokens, assignment.from());
            assigned(new Span(assignment.from(), sign));
            expressions(new Span(sign, assignment.to()));
        }
    }

    private void assigned(Span name) {
        String column = tokens.name(name.to() - 1);
        Span expression =
                name.length() == 1 || tokens.name(name.to() - 3).equals(exposedName) ? columns.get(column) : null;
        if (expression == null) {
            throw ErrorCode.UNKNOWN_COLUMN.exception(column, "field list");
        }
        String stored = baseColumn(expression);
        if (stored == null) {
            throw ErrorCode.COLUMN_NOT_UPDATABLE.exception(column);
        }
        sql.replace(name.from(), name.to(), stored);
    }

    private void expressions(Span span) {
        int subqueryEnd = -1;
        for (int i = span.from(); i < span.to(); i++) {
            if (i > subqueryEnd && TableNames.opensQuery(tokens, i)) {
                subqueryEnd = tokens.closing(i);
            } else if (tokens.kind(i).isName()) {
                Span name = new Span(i, Syntax.endOfName(tokens, i));
                if (!Rewrite.endsOperand(tokens, i - 1)
                        && !tokens.is(i - 1, "AS")
                        && !tokens.is(name.to(), "(")
                        && !tokens.kind(name.to()).isLiteral()) {
                    column(name, i < subqueryEnd);
                }
                i = name.to() - 1;
            }
        }
    }

    private void column(Span name, boolean inSubquery) {
        String column = tokens.name(name.to() - 1);
        Span expression = columns.get(column);
        boolean qualified = name.length() > 1;
        if (qualified && !tokens.name(name.to() - 3).equals(exposedName)) {
            return;
        }
        if (inSubquery) {
            checkSubquery(column, expression, qualified);
        }
        if (inSubquery && !qualified) {
            return;
        }
        if (expression != null) {
            String stored = baseColumn(expression);
            sql.replace(
                    name.from(),
                    name.to(),
                    stored == null ? "(" + onBase(expression) + ")" : inSubquery ? onBase(expression) : stored);
        } else if (qualified || baseColumns.contains(column)) {
            throw ErrorCode.UNKNOWN_COLUMN.exception(column, "field list");
        }
    }

    /** Which table a name in a subquery belongs to is not known here, so the statement must not depend on it. */
    private void checkSubquery(String column, @Nullable Span expression, boolean qualified) {
        boolean unclear = qualified
                ? namesClash
                : expression != null && !SqlText.quoteName(column).equalsIgnoreCase(baseColumn(expression));
        if (unclear) {
            throw refusal(
                    "'" + column
                            + "' in a subquery may or may not be its column; give each table an alias of its own, and qualify the name");
        }
    }

    private String exposed(TableName table) {
        int alias = table.aliasAt(tokens);
        return alias < 0 ? table.name() : tokens.name(alias);
    }

    /** The quoted name of the table's column that an item is; null if the item is computed. */
    private @Nullable String baseColumn(Span item) {
        Tokens text = query.tokens();
        boolean plain = item.length() > 1
                && text.kind(item.from()).isName()
                && Syntax.endOfName(text, item.from()) == item.to();
        return plain ? SqlText.quoteName(text.name(item.to() - 1)) : null;
    }

    /** A part of the view's query, with its table called by its own name: a DELETE takes no alias. */
    private String onBase(Span span) {
        Tokens text = query.tokens();
        Rewrite renamed = new Rewrite(text);
        int aliasAt = base.aliasAt(text);
        for (int i = span.from(); aliasAt > 0 && i < span.to(); i++) {
            if (text.kind(i).isName()
                    && text.name(i).equals(text.name(aliasAt))
                    && !text.is(i - 1, ".")
                    && !text.is(i + 3, ".")) {
                if (!text.is(i + 1, ".")) {
                    throw refusal("it uses one alias twice");
                }
                renamed.replace(i, i + 1, SqlText.quoteName(base.name()));
            }
        }
        return renamed.text(span.from(), span.to());
    }

    private SqlException notWritable() {
        return inserts()
                ? ErrorCode.NOT_INSERTABLE.exception(viewName)
                : ErrorCode.NOT_UPDATABLE.exception(viewName, tokens.word(0));
    }

    private SqlException refusal(String reason) {
        return ErrorCode.UNSUPPORTED.exception("this write through the view '" + viewName + "': " + reason);
    }
}
