package io.shardline.routing.model;

import io.shardline.protocol.ErrorCode;
import io.shardline.protocol.SqlException;
import io.shardline.routing.lex.TokenKind;
import io.shardline.routing.lex.Tokens;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Deque;
import java.util.Iterator;
import java.util.List;
import java.util.Set;
import net.sf.jsqlparser.expression.Alias;
import net.sf.jsqlparser.expression.LongValue;
import net.sf.jsqlparser.schema.Table;
import net.sf.jsqlparser.statement.select.FromItem;
import net.sf.jsqlparser.statement.select.Join;
import net.sf.jsqlparser.statement.select.ParenthesedFromItem;
import net.sf.jsqlparser.statement.select.ParenthesedSelect;
import net.sf.jsqlparser.statement.select.PlainSelect;
import net.sf.jsqlparser.statement.select.Select;
import net.sf.jsqlparser.statement.select.SetOperationList;
import net.sf.jsqlparser.statement.select.TableFunction;
import net.sf.jsqlparser.statement.select.WithItem;
import org.jspecify.annotations.Nullable;

/** Converts JSqlParser's tree of a canonical query into the model. */
final class QueryReader {
    /** The servers join at most 61 tables. */
    private static final int MAX_JOINS = 60;

    private static final Set<String> SET_OPERATORS = Set.of("UNION", "INTERSECT", "EXCEPT");

    /** A query and, if it stands in parentheses, its tokens with them. */
    record Located(Query query, Span span) {}

    private final CanonicalText text;
    private final Tokens tokens;
    private final ExpressionReader expressions;
    private final Set<Integer> accounted;

    /** @param accounted receives the token of each SELECT and table name that the model covers */
    QueryReader(CanonicalText text, Set<Integer> accounted) {
        this.text = text;
        this.tokens = text.tokens();
        this.accounted = accounted;
        this.expressions = new ExpressionReader(text, this);
    }

    Located read(Select node) {
        List<Query.CommonTable> with = new ArrayList<>();
        int withToken = node.getWithItemsList() == null ? -1 : commonTables(node.getWithItemsList(), with);
        if (node instanceof PlainSelect plain) {
            Query.Select select = select(plain, with, withToken);
            return new Located(select, select.head());
        }
        List<Located> branches = new ArrayList<>();
        List<Query.SetOperator> operators = new ArrayList<>();
        Span span;
        if (node instanceof SetOperationList compound) {
            takeTrailingClauses(compound);
            compound.getSelects().forEach(branch -> branches.add(read(branch)));
            span = branches.get(0).span();
            branches.stream()
                    .skip(1)
                    .forEach(
                            branch -> operators.add(operatorBefore(branch.span().from())));
        } else if (node instanceof ParenthesedSelect group) {
            branches.add(read(group.getSelect()));
            int open = branches.get(0).span().from() - 1;
            span = new Span(open, Syntax.afterGroup(tokens, open));
        } else {
            throw unknownForm();
        }
        List<OrderItem> orderBy = orderBy(node);
        Limit limit = limit(node);
        boolean bare = branches.size() == 1
                && with.isEmpty()
                && orderBy.isEmpty()
                && limit == null
                && !Syntax.startsLocking(tokens, span.to());
        return new Located(
                bare
                        ? branches.get(0).query()
                        : new Query.Compound(
                                with, branches.stream().map(Located::query).toList(), operators, orderBy, limit),
                withToken < 0 ? span : new Span(withToken, span.to()));
    }

    /** ORDER BY and LIMIT after a last branch without parentheses are the whole's. JSqlParser may leave them in it. */
    private static void takeTrailingClauses(SetOperationList compound) {
        if (compound.getSelects().get(compound.getSelects().size() - 1) instanceof PlainSelect last) {
            if (compound.getOrderByElements() == null) {
                compound.setOrderByElements(last.getOrderByElements());
                last.setOrderByElements(null);
            }
            if (compound.getLimit() == null) {
                compound.setLimit(last.getLimit());
                last.setLimit(null);
            }
        }
    }

    private Query.SetOperator operatorBefore(int branch) {
        boolean all = tokens.is(branch - 1, "ALL");
        int keyword = all || tokens.is(branch - 1, "DISTINCT") ? branch - 2 : branch - 1;
        return new Query.SetOperator(tokens.is(keyword, "UNION"), all);
    }

    /** Adds the tables of a WITH clause to a list, and returns the token of WITH. */
    private int commonTables(List<WithItem<?>> items, List<Query.CommonTable> with) {
        int withToken = -1;
        for (WithItem<?> item : items) {
            int name = text.take(item.getAliasName()).span().from();
            if (withToken < 0) {
                withToken = tokens.is(name - 1, "WITH") ? name - 1 : name - 2;
            }
            Located body = read(item.getSelect());
            with.add(new Query.CommonTable(
                    new Span(name, body.span().to()),
                    tokens.name(name),
                    Syntax.names(tokens, name + 1),
                    tokens.is(withToken + 1, "RECURSIVE"),
                    body.query()));
        }
        return withToken;
    }

    private Query.Select select(PlainSelect node, List<Query.CommonTable> with, int withToken) {
        List<SelectItem> items = node.getSelectItems().stream().map(this::item).toList();
        int firstItem = items.get(0).span().from();
        int keyword = firstItem - 1;
        boolean distinct = false;
        while (Syntax.isSelectOption(tokens, keyword)) {
            distinct |= tokens.is(keyword, "DISTINCT") || tokens.is(keyword, "DISTINCTROW");
            keyword--;
        }
        accounted.add(keyword);

        From from = node.getFromItem() == null ? null : joins(node.getFromItem(), node.getJoins());
        Expression where = node.getWhere() == null ? null : expressions.read(node.getWhere());
        List<OrderItem> groupBy = new ArrayList<>();
        if (node.getGroupBy() != null) {
            for (Object key : node.getGroupBy().getGroupByExpressionList()) {
                groupBy.add(expressions.orderItem(expressions.read(key)));
            }
        }
        Expression having = node.getHaving() == null ? null : expressions.read(node.getHaving());

        int afterItems = items.get(items.size() - 1).span().to();
        int end = Syntax.find(tokens, new Span(afterItems, tokens.count()), this::endsBlock);
        Span clauses = new Span(afterItems, end);
        int windows = Syntax.find(tokens, clauses, i -> Clauses.afterWindows(tokens, i) > i);
        int locking = Syntax.find(tokens, clauses, i -> Syntax.startsLocking(tokens, i));
        int rollup = Syntax.find(tokens, clauses, i -> tokens.is(i, "WITH") && tokens.is(i + 1, "ROLLUP"));
        if (rollup < end && groupBy.isEmpty()) {
            throw tokens.syntaxError(rollup);
        }
        int start = withToken < 0 ? keyword : withToken;
        List<OrderItem> orderBy = orderBy(node);
        Limit limit = limit(node);
        // After the last branch of a UNION, these clauses are those of the whole.
        int own = orderBy.isEmpty() && limit == null ? Syntax.find(tokens, clauses, this::startsOrderOrLimit) : end;
        return new Query.Select(
                new Span(start, own),
                with,
                new Span(start, firstItem),
                distinct,
                items,
                new Span(
                        afterItems,
                        Syntax.find(
                                tokens,
                                clauses,
                                i -> followsWhere(i)
                                        || (i > afterItems
                                                && Syntax.keyword(tokens, i).equals("INTO")))),
                from,
                where,
                groupBy,
                rollup < end,
                having,
                new Span(windows, Clauses.afterWindows(tokens, windows)),
                orderBy,
                limit,
                new Span(locking, Clauses.afterLocking(tokens, locking)));
    }

    private boolean startsOrderOrLimit(int i) {
        return (tokens.is(i, "ORDER") && tokens.is(i + 1, "BY") && !tokens.is(i - 1, "FOR"))
                || Clauses.startsLimit(tokens, i);
    }

    private boolean endsBlock(int i) {
        return tokens.is(i, ")") || SET_OPERATORS.contains(Syntax.keyword(tokens, i));
    }

    private boolean followsWhere(int i) {
        return (tokens.is(i + 1, "BY") && !tokens.is(i - 1, "FOR"))
                || Syntax.keyword(tokens, i).equals("HAVING")
                || Clauses.afterWindows(tokens, i) > i
                || Clauses.startsLimit(tokens, i)
                || Syntax.startsLocking(tokens, i);
    }

    private SelectItem item(net.sf.jsqlparser.statement.select.SelectItem<?> node) {
        Expression expression = expressions.read(node.getExpression());
        Span span = expressions.outer(expression);
        if (node.getAlias() == null) {
            return new SelectItem(span, expression, null);
        }
        int alias = aliasToken(node.getAlias());
        String name = tokens.kind(alias) == TokenKind.STRING
                ? new String(
                        tokens.stringValue(alias), tokens.dialect().charset().java())
                : tokens.name(alias);
        return new SelectItem(new Span(span.from(), alias + 1), expression, name);
    }

    private int aliasToken(Alias alias) {
        return text.take(alias.getName()).span().from();
    }

    private List<OrderItem> orderBy(Select node) {
        return node.getOrderByElements() == null
                ? List.of()
                : node.getOrderByElements().stream()
                        .map(element -> expressions.orderItem(expressions.read(element.getExpression())))
                        .toList();
    }

    private @Nullable Limit limit(Select node) {
        if (node.getLimit() == null) {
            return null;
        }
        if (node.getLimit().getRowCount() instanceof LongValue token) {
            return Clauses.limit(tokens, (int) token.getValue());
        }
        throw unknownForm();
    }

    /** JSqlParser gives joins as a flat list. JOIN groups from the left, and binds tighter than a comma. */
    private From joins(FromItem first, @Nullable List<Join> joins) {
        From beforeComma = null;
        From current = source(first);
        if (joins != null && joins.size() > MAX_JOINS) {
            throw ErrorCode.LIMIT_EXCEEDED.exception("it joins more than " + (MAX_JOINS + 1) + " tables");
        }
        List<Join> all = joins == null ? List.of() : joins;
        BitSet nesting = nesting(all);
        Deque<Join> open = new ArrayDeque<>();
        Deque<From> lefts = new ArrayDeque<>();
        for (int i = 0; i < all.size(); i++) {
            Join join = all.get(i);
            From right = source(join.getFromItem());
            if (join.isSimple()) {
                beforeComma = product(beforeComma, current);
                current = right;
            } else if (nesting.get(i)) {
                open.push(join);
                lefts.push(current);
                current = right;
            } else {
                Iterator<?> conditions = join.getOnExpressions().iterator();
                boolean ownsOne = conditions.hasNext() && !hasImpliedCondition(join);
                current = join(join, current, right, ownsOne ? conditions.next() : null);
                while (conditions.hasNext()) {
                    current = join(open.pop(), lefts.pop(), current, conditions.next());
                }
            }
        }
        return product(beforeComma, current);
    }

    /** The joins whose ON follows a later join's, as the first does in {@code a JOIN b JOIN c ON x ON y}. */
    private static BitSet nesting(List<Join> joins) {
        BitSet nesting = new BitSet();
        Deque<Integer> withoutCondition = new ArrayDeque<>();
        for (int i = 0; i < joins.size(); i++) {
            Join join = joins.get(i);
            if (join.isSimple()) {
                withoutCondition.clear();
            } else if (!hasImpliedCondition(join)) {
                withoutCondition.push(i);
            }
            for (int count = join.getOnExpressions().size(); count > 0; count--) {
                if (withoutCondition.isEmpty()) {
                    throw ErrorCode.UNREADABLE_STATEMENT.exception("it has an ON that belongs to no join");
                }
                int owner = withoutCondition.pop();
                nesting.set(owner, owner != i);
            }
        }
        return nesting;
    }

    private static boolean hasImpliedCondition(Join join) {
        return join.isNatural() || !join.getUsingColumns().isEmpty();
    }

    private static From product(@Nullable From left, From right) {
        return left == null ? right : new From.Join(From.Kind.INNER, left, right, null, List.of(), false);
    }

    private From join(Join node, From left, From right, @Nullable Object on) {
        List<String> using = new ArrayList<>();
        node.getUsingColumns()
                .forEach(column -> using.add(
                        plainName(text.take(column.getColumnName()).span().from())));
        From.Kind kind = node.isLeft() ? From.Kind.LEFT : node.isRight() ? From.Kind.RIGHT : From.Kind.INNER;
        int conditions = (on == null ? 0 : 1) + (using.isEmpty() ? 0 : 1) + (node.isNatural() ? 1 : 0);
        if (conditions > 1 || (conditions == 0 && kind != From.Kind.INNER)) {
            throw ErrorCode.UNREADABLE_STATEMENT.exception("a join lacks its condition");
        }
        return new From.Join(kind, left, right, on == null ? null : expressions.read(on), using, node.isNatural());
    }

    private From source(FromItem node) {
        if (node instanceof ParenthesedFromItem group && node.getAlias() == null) {
            return joins(group.getFromItem(), group.getJoins());
        }
        if (node instanceof Table table) {
            Atom name = text.take(table.getName());
            if (name.kind() != Atom.Kind.NAME) {
                throw tokens.syntaxError(name.span().from());
            }
            return table(name.span(), node.getAlias() == null ? null : plainName(aliasToken(node.getAlias())));
        }
        if (node instanceof ParenthesedSelect select) {
            Located query = read(select);
            if (node.getAlias() == null) {
                throw tokens.syntaxError(query.span().to());
            }
            int alias = aliasToken(node.getAlias());
            int end = tokens.is(alias + 1, "(") ? Syntax.afterGroup(tokens, alias + 1) : alias + 1;
            return new From.Derived(
                    new Span(query.span().from(), end),
                    query.query(),
                    plainName(alias),
                    Syntax.names(tokens, alias + 1),
                    tokens.is(query.span().from() - 1, "LATERAL"));
        }
        if (node instanceof TableFunction function && node.getAlias() != null) {
            Expression call = expressions.read(function.getFunction());
            if (tokens.is(call.span().from(), "JSON_TABLE")) {
                return new From.TableFunction(call, plainName(aliasToken(node.getAlias())));
            }
        }
        throw unknownForm();
    }

    private From.Table table(Span name, @Nullable String alias) {
        accounted.add(name.from());
        return StatementReader.table(tokens, name, alias);
    }

    private String plainName(int token) {
        if (!Syntax.isName(tokens, token)) {
            throw tokens.syntaxError(token);
        }
        return tokens.name(token);
    }

    private static SqlException unknownForm() {
        return ErrorCode.UNREADABLE_STATEMENT.exception("it has a query or table of an unknown form");
    }
}
