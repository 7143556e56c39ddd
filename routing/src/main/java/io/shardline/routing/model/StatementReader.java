package io.shardline.routing.model;

import io.shardline.protocol.ErrorCode;
import io.shardline.routing.lex.Tokens;
import io.shardline.routing.plan.Functions;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Reads a statement into the model. JSqlParser only ever sees queries: the expressions and tables of an UPDATE, DELETE
 * or INSERT are given to it as those of a SELECT.
 */
public final class StatementReader {
    private static final Set<String> WRITE_OPTIONS = Functions.words("LOW_PRIORITY HIGH_PRIORITY DELAYED QUICK IGNORE");
    private static final Set<String> TAIL = Functions.words("WHERE ORDER LIMIT");

    private final Tokens tokens;
    private final Set<Integer> accounted = new HashSet<>();

    private StatementReader(Tokens tokens) {
        this.tokens = tokens;
    }

    /**
     * Reads a query, DO, UPDATE, DELETE, INSERT or REPLACE.
     *
     * @throws io.shardline.protocol.SqlException if it is malformed, too large, or of a form that is not understood
     */
    public static Statement read(Tokens tokens) {
        StatementReader reader = new StatementReader(tokens);
        Statement statement = reader.statement();
        reader.requireNothingMissed();
        return statement;
    }

    private Statement statement() {
        Span rest = new Span(afterOptions(1), tokens.count());
        return switch (Syntax.keyword(tokens, 0)) {
            case "UPDATE" -> update(rest);
            case "DELETE" -> delete(rest);
            case "INSERT", "REPLACE" -> insert(rest);
            case "DO" -> new Statement.Read(items(List.of(new Span(1, tokens.count())), null, null));
            default -> {
                Span all = new Span(0, tokens.count());
                if (tokens.is(0, "WITH") && findKeyword(all, "UPDATE", "DELETE") < findKeyword(all, "SELECT", "FOR")) {
                    throw ErrorCode.UNREADABLE_STATEMENT.exception("it has WITH before UPDATE or DELETE");
                }
                yield new Statement.Read(query(all));
            }
        };
    }

    /** Whether a write has IGNORE. */
    public static boolean ignoresErrors(Tokens tokens) {
        Span options = new Span(1, new StatementReader(tokens).afterOptions(1));
        return Syntax.find(tokens, options, i -> tokens.is(i, "IGNORE")) < options.to();
    }

    private int afterOptions(int from) {
        return Syntax.find(
                tokens, new Span(from, tokens.count()), i -> !WRITE_OPTIONS.contains(Syntax.keyword(tokens, i)));
    }

    private Statement update(Span rest) {
        int set = findKeyword(rest, "SET");
        if (set == rest.to()) {
            throw tokens.syntaxError(set);
        }
        int tail = findKeyword(new Span(set, rest.to()), "WHERE", "ORDER", "LIMIT");
        Query.Select rows =
                items(sidesOf(new Span(set + 1, tail)), new Span(rest.from(), set), new Span(tail, rest.to()));
        return new Statement.Update(rows, assignments(rows), selection(new Span(rest.from(), set), tail));
    }

    private Statement delete(Span rest) {
        int from = findKeyword(rest, "FROM");
        if (from == rest.to()) {
            throw tokens.syntaxError(rest.from());
        }
        Span targets = new Span(rest.from(), from);
        Span tables = new Span(from + 1, rest.to());
        int using = findKeyword(tables, "USING", "JOIN", "WHERE");
        if (tokens.is(rest.from(), "HISTORY") && targets.length() == 1) {
            throw ErrorCode.UNREADABLE_STATEMENT.exception("it has DELETE HISTORY");
        } else if (targets.isEmpty() && tokens.is(using, "USING")) {
            targets = new Span(from + 1, using);
            tables = new Span(using + 1, rest.to());
        }
        List<From.Table> named = new ArrayList<>();
        for (Span target : Syntax.split(tokens, targets)) {
            accounted.add(target.from());
            int end = tokens.is(target.to() - 1, "*") ? target.to() - 2 : target.to();
            named.add(table(tokens, new Span(target.from(), end), null));
        }
        Span fromClause = tables;
        Query.Select rows = block(text -> {
            // A SELECT needs an item; the keyword before the tables stands in.
            text.append("SELECT", from);
            text.placeholder(fromClause.from() - 1);
            text.define(Atom.Kind.OPAQUE, Span.at(fromClause.from() - 1));
            text.append("FROM", from);
            new CanonicalWriter(text).write(fromClause);
        });
        if (named.isEmpty() && !(rows.from() instanceof From.Table)) {
            throw tokens.syntaxError(tables.from());
        }
        int tail =
                Syntax.find(tokens, tables, i -> TAIL.contains(Syntax.keyword(tokens, i)) && !tokens.is(i - 1, "FOR"));
        return new Statement.Delete(rows, named, selection(new Span(tables.from(), tail), tail));
    }

    private Statement.Selection selection(Span tables, int tail) {
        int limit = findKeyword(new Span(tail, tokens.count()), "LIMIT");
        int order = findKeyword(new Span(tail, limit), "ORDER");
        return new Statement.Selection(tables, new Span(tail, order), new Span(order, limit));
    }

    private Statement insert(Span rest) {
        int name = tokens.is(rest.from(), "INTO") ? rest.from() + 1 : rest.from();
        accounted.add(name);
        From.Table target = table(tokens, new Span(name, Syntax.endOfName(tokens, name)), null);
        int i = target.aliasPosition();
        List<String> columns = List.of();
        if (tokens.is(i, "(") && !tokens.is(i + 1, "SELECT") && !tokens.is(i + 1, "WITH") && !tokens.is(i + 1, "(")) {
            columns = Syntax.names(tokens, i);
            i = Syntax.afterGroup(tokens, i);
        }
        int duplicate = Syntax.find(
                tokens,
                new Span(i, rest.to()),
                at -> tokens.is(at, "ON") && tokens.is(at + 1, "DUPLICATE") && tokens.is(at + 2, "KEY"));
        List<Statement.Assignment> onDuplicate = duplicate + 4 < rest.to()
                ? assignments(items(sidesOf(new Span(duplicate + 4, rest.to())), null, null))
                : List.of();
        Span values = new Span(i + 1, duplicate);
        return switch (Syntax.keyword(tokens, i)) {
            case "VALUES", "VALUE" -> {
                boolean oneRow = Syntax.afterGroup(tokens, values.from()) == duplicate;
                List<Span> items = Syntax.split(tokens, oneRow ? Syntax.inside(tokens, values.from()) : values);
                yield new Statement.Insert(target, columns, items(items, null, null), oneRow, onDuplicate);
            }
            case "SET" -> {
                List<Span> sides = sidesOf(values);
                List<String> assigned = new ArrayList<>();
                List<Span> items = new ArrayList<>();
                for (int side = 0; side < sides.size(); side += 2) {
                    assigned.add(tokens.name(sides.get(side).to() - 1));
                    items.add(sides.get(side + 1));
                }
                yield new Statement.Insert(target, assigned, items(items, null, null), true, onDuplicate);
            }
            default -> {
                Query query = query(new Span(i, duplicate));
                yield new Statement.Insert(target, columns, query, query instanceof Query.Select, onDuplicate);
            }
        };
    }

    /** The column and the value of each assignment in a list, in turn. */
    private List<Span> sidesOf(Span assignments) {
        List<Span> sides = new ArrayList<>();
        for (Span assignment : Syntax.split(tokens, assignments)) {
            int sign = Syntax.endOfName(tokens, assignment.from());
            if (!assignment.contains(sign) || !(tokens.is(sign, "=") || tokens.is(sign, ":="))) {
                throw tokens.syntaxError(assignment.from());
            }
            sides.add(new Span(assignment.from(), sign));
            sides.add(new Span(sign + 1, assignment.to()));
        }
        return sides;
    }

    private List<Statement.Assignment> assignments(Query.Select sides) {
        List<Statement.Assignment> assignments = new ArrayList<>();
        for (int i = 0; i < sides.items().size(); i += 2) {
            SelectItem target = sides.items().get(i);
            if (!(target.expression() instanceof Expression.Column column)) {
                throw tokens.syntaxError(target.span().from());
            }
            assignments.add(
                    new Statement.Assignment(column, sides.items().get(i + 1).expression()));
        }
        return assignments;
    }

    /** Reads {@code SELECT items [FROM tables] [tail]}, made of pieces of the statement. */
    private Query.Select items(List<Span> items, @Nullable Span tables, @Nullable Span tail) {
        return block(text -> {
            String separator = "SELECT";
            for (Span item : items) {
                text.append(separator, item.from());
                new CanonicalWriter(text).write(item);
                separator = ",";
            }
            if (tables != null) {
                text.append("FROM", tables.from());
                CanonicalWriter writer = new CanonicalWriter(text);
                writer.write(tables);
                if (tail != null) {
                    writer.write(tail);
                }
            }
        });
    }

    private Query.Select block(Consumer<CanonicalText> content) {
        if (parse(content) instanceof Query.Select select) {
            return select;
        }
        throw tokens.syntaxError(findKeyword(new Span(0, tokens.count()), "UNION", "INTERSECT", "EXCEPT"));
    }

    private Query query(Span span) {
        return parse(text -> new CanonicalWriter(text).write(span));
    }

    private Query parse(Consumer<CanonicalText> content) {
        CanonicalText text = new CanonicalText(tokens);
        content.accept(text);
        Query query = new QueryReader(text, accounted).read(text.parse()).query();
        text.requireAllTaken();
        return query;
    }

    /** Checks the model against the tokens, so that no subquery or table can go unrouted. */
    private void requireNothingMissed() {
        List<Integer> expected = new ArrayList<>();
        TableScan.tableNames(tokens).forEach(name -> expected.add(name.from()));
        for (int i = 0; i < tokens.count(); i++) {
            if (tokens.is(i, "SELECT") && !Syntax.keyword(tokens, i).isEmpty()) {
                expected.add(i);
            }
        }
        for (int token : expected) {
            if (!accounted.contains(token)) {
                throw ErrorCode.UNREADABLE_STATEMENT.exception(
                        "'" + tokens.source(token, token + 1) + "' stands in an unexpected place");
            }
        }
    }

    private int findKeyword(Span span, String... keywords) {
        Set<String> wanted = Set.of(keywords);
        return Syntax.find(tokens, span, i -> wanted.contains(Syntax.keyword(tokens, i)));
    }

    /** The table whose name, with or without a database, is in a span. */
    public static From.Table table(Tokens tokens, Span name, @Nullable String alias) {
        int last = name.to() - 1;
        boolean qualified = name.length() == 3 && tokens.is(last - 1, ".");
        if ((name.length() != 1 && !qualified) || !Syntax.isName(tokens, name.from()) || !Syntax.isName(tokens, last)) {
            throw tokens.syntaxError(name.from());
        }
        int aliasPosition = tokens.is(name.to(), "PARTITION") ? Clauses.afterList(tokens, name.to()) : name.to();
        int end = alias == null ? aliasPosition : aliasPosition + (tokens.is(aliasPosition, "AS") ? 2 : 1);
        return new From.Table(
                name,
                qualified ? tokens.name(name.from()) : null,
                tokens.name(last),
                alias,
                aliasPosition,
                Clauses.afterIndexHints(tokens, end));
    }
}
