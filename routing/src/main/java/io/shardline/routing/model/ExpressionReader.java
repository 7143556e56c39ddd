package io.shardline.routing.model;

import io.shardline.protocol.ErrorCode;
import io.shardline.routing.lex.TokenKind;
import io.shardline.routing.lex.Tokens;
import io.shardline.routing.plan.Functions;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import net.sf.jsqlparser.expression.BinaryExpression;
import net.sf.jsqlparser.expression.Function;
import net.sf.jsqlparser.expression.NotExpression;
import net.sf.jsqlparser.expression.SignedExpression;
import net.sf.jsqlparser.expression.operators.arithmetic.Addition;
import net.sf.jsqlparser.expression.operators.arithmetic.Multiplication;
import net.sf.jsqlparser.expression.operators.conditional.AndExpression;
import net.sf.jsqlparser.expression.operators.conditional.OrExpression;
import net.sf.jsqlparser.expression.operators.relational.Between;
import net.sf.jsqlparser.expression.operators.relational.EqualsTo;
import net.sf.jsqlparser.expression.operators.relational.ParenthesedExpressionList;
import net.sf.jsqlparser.schema.Column;
import net.sf.jsqlparser.statement.select.ParenthesedSelect;
import org.jspecify.annotations.Nullable;

/** Converts JSqlParser's tree of a canonical expression into the model. See {@link CanonicalWriter} for its form. */
final class ExpressionReader {
    /** A longer chain of arithmetic is opaque, which keeps the model shallow. */
    private static final int MAX_ARITHMETIC_OPERANDS = 16;

    private static final int MAX_ORDINAL_DIGITS = 9;

    private static final Map<String, Operator> COMPARISONS = Map.of(
            "=", Operator.EQUAL,
            "<=>", Operator.NULL_SAFE_EQUAL,
            "<>", Operator.NOT_EQUAL,
            "!=", Operator.NOT_EQUAL,
            "<", Operator.LESS,
            "<=", Operator.LESS_OR_EQUAL,
            ">", Operator.GREATER,
            ">=", Operator.GREATER_OR_EQUAL);

    private static final Map<String, Operator> ARITHMETIC = Map.of(
            "+", Operator.ADD,
            "-", Operator.SUBTRACT,
            "*", Operator.MULTIPLY,
            "/", Operator.DIVIDE,
            "DIV", Operator.INTEGER_DIVIDE,
            "%", Operator.MODULO,
            "MOD", Operator.MODULO);

    private static final Set<Operator> ADDITIVE = Set.of(Operator.ADD, Operator.SUBTRACT);

    private final CanonicalText text;
    private final Tokens tokens;
    private final QueryReader queries;

    ExpressionReader(CanonicalText text, QueryReader queries) {
        this.text = text;
        this.tokens = text.tokens();
        this.queries = queries;
    }

    /** @param node one of JSqlParser's expressions, whose interface has the name of ours */
    Expression read(Object node) {
        if (node instanceof Column column) {
            return leaf(text.take(column.getColumnName()));
        } else if (node instanceof Function function) {
            return call(text.take(function.getName()), readAll(function.getParameters()));
        } else if (node instanceof ParenthesedSelect select) {
            QueryReader.Located query = queries.read(select);
            return new Expression.Subquery(query.span(), query.query());
        } else if (node instanceof ParenthesedExpressionList<?> list) {
            return list.size() == 1 ? read(list.get(0)) : row(readAll(list));
        } else if (node instanceof OrExpression) {
            return disjunction(chain(node, OrExpression.class::isInstance));
        } else if (node instanceof AndExpression) {
            return conjunction(chain(node, AndExpression.class::isInstance));
        } else if (node instanceof Addition || node instanceof Multiplication) {
            return arithmetic(chain(node, link -> link instanceof Addition || link instanceof Multiplication));
        } else if (node instanceof EqualsTo comparison) {
            return comparison(read(comparison.getLeftExpression()), comparison.getRightExpression());
        } else if (node instanceof Between between) {
            Expression operand = read(between.getLeftExpression());
            Expression low = read(between.getBetweenExpressionStart());
            Expression high = read(between.getBetweenExpressionEnd());
            return new Expression.Between(
                    span(operand, high), tokens.is(outer(operand).to(), "NOT"), operand, low, high);
        } else if (node instanceof NotExpression not) {
            Expression operand = read(not.getExpression());
            return new Expression.Not(withPrefix(operand), operand);
        } else if (node instanceof SignedExpression signed) {
            Expression operand = read(signed.getExpression());
            return new Expression.Negation(withPrefix(operand), operand);
        }
        throw ErrorCode.UNREADABLE_STATEMENT.exception("it has an expression of an unknown form");
    }

    private List<Expression> readAll(@Nullable List<?> nodes) {
        List<Expression> all = new ArrayList<>();
        if (nodes != null) {
            nodes.forEach(node -> all.add(read(node)));
        }
        return all;
    }

    /** The operands of a chain of operators, found without recursion since it may be very long. */
    private List<Expression> chain(Object root, Predicate<Object> isLink) {
        List<Expression> operands = new ArrayList<>();
        Deque<Object> pending = new ArrayDeque<>(List.of(root));
        while (!pending.isEmpty()) {
            Object node = pending.pop();
            if (isLink.test(node) && node instanceof BinaryExpression link) {
                pending.push(link.getRightExpression());
                pending.push(link.getLeftExpression());
            } else {
                operands.add(read(node));
            }
        }
        return operands;
    }

    private Expression leaf(Atom atom) {
        Span span = atom.span();
        return switch (atom.kind()) {
            case NAME ->
                new Expression.Column(span, qualifier(span, 2), qualifier(span, 1), tokens.name(span.to() - 1));
            case STAR -> new Expression.Star(span, qualifier(span, 2), qualifier(span, 1));
            case CONSTANT -> new Expression.Constant(span);
            case CONSTANT_LIST -> new Expression.ConstantList(span);
            case CALL, OPAQUE -> new Expression.Opaque(span, List.of());
        };
    }

    /** The part of a dotted name that stands some places before the last. */
    @Nullable
    String qualifier(Span name, int places) {
        int token = name.to() - 1 - 2 * places;
        return name.contains(token) ? tokens.name(token) : null;
    }

    private Expression call(Atom atom, List<Expression> operands) {
        Span span = atom.span();
        if (atom.kind() != Atom.Kind.CALL) {
            return new Expression.Opaque(span, operands);
        }
        int parenthesis = Syntax.endOfName(tokens, span.from());
        Span inside = Syntax.inside(tokens, parenthesis);
        int over = Syntax.find(tokens, new Span(parenthesis, span.to()), i -> tokens.is(i, "OVER"));
        if (over < span.to()) {
            return window(span, over, operands);
        }
        String name = tokens.name(parenthesis - 1).toUpperCase(Locale.ROOT);
        if (!Functions.isAggregate(Syntax.keyword(tokens, span.from()))) {
            return new Expression.Call(span, name, operands);
        }
        int options = Syntax.find(tokens, inside, i -> tokens.is(i, "SEPARATOR") || tokens.is(i, "LIMIT"));
        int order = Syntax.find(tokens, new Span(inside.from(), options), i -> tokens.is(i + 1, "BY"));
        return new Expression.Aggregate(
                span,
                name,
                tokens.is(inside.from(), "DISTINCT"),
                within(operands, new Span(inside.from(), order)),
                within(operands, new Span(order, options)).stream()
                        .map(this::orderItem)
                        .toList());
    }

    private Expression window(Span span, int over, List<Expression> operands) {
        Span definition = tokens.is(over + 1, "(") ? Syntax.inside(tokens, over + 1) : Span.at(over + 1);
        int order = Syntax.find(tokens, definition, i -> tokens.is(i, "ORDER") && tokens.is(i + 1, "BY"));
        Span partition = new Span(definition.from(), order);
        return new Expression.Window(
                span,
                within(operands, partition),
                operands.stream()
                        .filter(operand -> !partition.contains(operand.span()))
                        .toList());
    }

    private static List<Expression> within(List<Expression> expressions, Span span) {
        return expressions.stream()
                .filter(expression -> span.contains(expression.span()))
                .toList();
    }

    /** The server takes {@code (2)} and {@code +2} for the second column too, and MariaDB {@code TRUE} for the first. */
    OrderItem orderItem(Expression expression) {
        Span span = expression.span();
        int digits = span.to() - 1;
        int ordinal = OrderItem.NO_ORDINAL;
        if (expression instanceof Expression.Constant && tokens.kind(digits) == TokenKind.INTEGER) {
            String number = tokens.source(digits, digits + 1);
            boolean signed = Syntax.find(tokens, span, i -> tokens.is(i, "-")) < digits;
            ordinal = signed || number.length() > MAX_ORDINAL_DIGITS ? 0 : Integer.parseInt(number);
        } else if (expression instanceof Expression.Constant
                && span.length() == 1
                && tokens.dialect().version().mariaDb()) {
            ordinal = tokens.is(digits, "TRUE") ? 1 : tokens.is(digits, "FALSE") ? 0 : ordinal;
        }
        return new OrderItem(expression, tokens.is(outer(expression).to(), "DESC"), ordinal);
    }

    private Expression disjunction(List<Expression> operands) {
        Span span = span(operands);
        for (int i = 1; i < operands.size(); i++) {
            String operator = operatorBetween(operands.get(i - 1), operands.get(i));
            if (!operator.equals("OR") && !operator.equals("||")) {
                return new Expression.Opaque(span, operands);
            }
        }
        return new Expression.Or(span, operands);
    }

    /** Operands that are joined by something other than AND are the pieces of one chain of comparisons. */
    private Expression conjunction(List<Expression> operands) {
        List<Expression> terms = new ArrayList<>();
        int start = 0;
        for (int i = 1; i <= operands.size(); i++) {
            String operator = i < operands.size() ? operatorBetween(operands.get(i - 1), operands.get(i)) : "AND";
            if (operator.equals("AND") || operator.equals("&&")) {
                List<Expression> pieces = List.copyOf(operands.subList(start, i));
                terms.add(pieces.size() == 1 ? pieces.get(0) : new Expression.Opaque(span(pieces), pieces));
                start = i;
            }
        }
        return terms.size() == 1 ? terms.get(0) : new Expression.And(span(operands), terms);
    }

    private Expression arithmetic(List<Expression> operands) {
        List<Operator> operators = new ArrayList<>();
        for (int i = 1; i < operands.size(); i++) {
            Operator operator = ARITHMETIC.get(operatorBetween(operands.get(i - 1), operands.get(i)));
            if (operator == null || operands.size() > MAX_ARITHMETIC_OPERANDS) {
                return new Expression.Opaque(span(operands), operands);
            }
            operators.add(operator);
        }
        return grouped(operands, operators);
    }

    /** Splits at the operator that binds last: the last + or -, or else the last of all. */
    private Expression grouped(List<Expression> operands, List<Operator> operators) {
        if (operators.isEmpty()) {
            return operands.get(0);
        }
        int last = operators.size() - 1;
        int split = last;
        while (split >= 0 && !ADDITIVE.contains(operators.get(split))) {
            split--;
        }
        split = split < 0 ? last : split;
        Expression left = grouped(operands.subList(0, split + 1), operators.subList(0, split));
        Expression right = grouped(operands.subList(split + 1, last + 2), operators.subList(split + 1, last + 1));
        return new Expression.Binary(span(left, right), operators.get(split), left, right);
    }

    private Expression comparison(Expression left, Object rightNode) {
        int after = outer(left).to();
        boolean notIn = tokens.is(after, "NOT");
        boolean in = tokens.is(notIn ? after + 1 : after, "IN");
        Expression right =
                in && rightNode instanceof ParenthesedExpressionList<?> list ? row(readAll(list)) : read(rightNode);
        Span span = span(left, right);
        Operator operator = COMPARISONS.get(operatorBetween(left, right));
        if (operator != null) {
            return new Expression.Binary(span, operator, left, right);
        }
        if (in
                && (right instanceof Expression.ConstantList
                        || right instanceof Expression.Row
                        || right instanceof Expression.Subquery)) {
            return new Expression.In(span, notIn, left, right);
        }
        boolean notNull = tokens.is(after + 1, "NOT");
        if (tokens.is(after, "IS") && span.to() == after + (notNull ? 3 : 2) && tokens.is(span.to() - 1, "NULL")) {
            return new Expression.IsNull(span, notNull, left);
        }
        return new Expression.Opaque(span, List.of(left, right));
    }

    private Expression row(List<Expression> items) {
        // The parentheses of a list of one item are among those around the item.
        Span inside = span(items);
        return new Expression.Row(items.size() == 1 ? inside : new Span(inside.from() - 1, inside.to() + 1), items);
    }

    /** The one token between two operands, or "" if there are more or none. */
    private String operatorBetween(Expression left, Expression right) {
        int token = outer(left).to();
        return token + 1 == outer(right).from() ? Syntax.keyword(tokens, token) : "";
    }

    private Span withPrefix(Expression operand) {
        Span outer = outer(operand);
        return new Span(outer.from() - 1, outer.to());
    }

    private Span span(List<Expression> operands) {
        return span(operands.get(0), operands.get(operands.size() - 1));
    }

    private Span span(Expression first, Expression last) {
        return new Span(outer(first).from(), outer(last).to());
    }

    /** The expression's span with all the parentheses around it, and any plus signs before it. */
    Span outer(Expression expression) {
        int from = expression.span().from();
        int to = expression.span().to();
        while (text.isOmittedPlus(from - 1) || (tokens.is(from - 1, "(") && tokens.is(to, ")"))) {
            to += text.isOmittedPlus(from - 1) ? 0 : 1;
            from--;
        }
        return new Span(from, to);
    }
}
