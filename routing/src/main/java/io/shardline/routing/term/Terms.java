package io.shardline.routing.term;

import io.shardline.routing.analysis.SourceColumn;
import io.shardline.routing.lex.TokenKind;
import io.shardline.routing.lex.Tokens;
import io.shardline.routing.model.Expression;
import io.shardline.routing.model.Nulls;
import io.shardline.routing.model.Span;
import io.shardline.routing.plan.Functions;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Makes {@link Term}s of one statement's expressions, writing out the aliases in them, and looks inside them. */
public final class Terms {
    private static final int LABEL_TOKENS = 24;

    private final Function<Expression.Column, @Nullable SourceColumn> columns;
    private final Tokens tokens;
    private final Map<Expression.Column, Term> substitutes = new HashMap<>();

    /** @param columns the column of the FROM clause that a name means */
    public Terms(Function<Expression.Column, @Nullable SourceColumn> columns, Tokens tokens) {
        this.columns = columns;
        this.tokens = tokens;
    }

    /** Records that this occurrence of a name stands for {@code target}. */
    public void substitute(Expression.Column name, Term target) {
        substitutes.put(name, target);
    }

    public static Term of(SourceColumn column, int position) {
        String qualifier = column.qualifier();
        String name = column.name();
        return new Term(sql -> sql.name(qualifier).text(".").name(name), name, null, column, position);
    }

    public Term of(Expression expression, int position) {
        SourceColumn column = null;
        if (expression instanceof Expression.Column name) {
            Term substitute = substitutes.get(name);
            if (substitute != null) {
                return substitute;
            }
            column = columns.apply(name);
        }
        return new Term(sql(expression), label(expression.span()), expression, column, position);
    }

    public List<Term> arguments(Expression expression) {
        return expression.children().stream()
                .map(child -> of(child, Term.UNSELECTED))
                .toList();
    }

    /** The term and all that it is made of, without entering subqueries. */
    public Stream<Part> parts(Term term) {
        Expression expression = term.expression();
        if (expression == null) {
            return Stream.of(new Part(null, term.column()));
        }
        return expression.walk().flatMap(node -> {
            if (!(node instanceof Expression.Column name)) {
                return Stream.of(new Part(node, null));
            }
            Term substitute = substitutes.get(name);
            return substitute != null ? parts(substitute) : Stream.of(new Part(name, columns.apply(name)));
        });
    }

    /** A node of an expression; {@code column} is set for a column that is known. */
    public record Part(@Nullable Expression node, @Nullable SourceColumn column) {}

    public boolean has(Term term, Class<? extends Expression> kind) {
        return parts(term).anyMatch(part -> kind.isInstance(part.node()));
    }

    /** Goes by the tokens, since an opaque expression has no nodes for its operators. */
    public boolean hasSymbol(Term term, String symbol) {
        Expression expression = term.expression();
        return expression != null
                && (IntStream.range(expression.span().from(), expression.span().to())
                                .anyMatch(i -> tokens.is(i, symbol))
                        || names(expression).stream()
                                .map(substitutes::get)
                                .anyMatch(substitute -> substitute != null && hasSymbol(substitute, symbol)));
    }

    /** Whether it is one string literal, with nothing before or after it. */
    public boolean isString(Term term) {
        Expression expression = term.expression();
        return expression != null && expression.span().length() == 1 && lastToken(expression) == TokenKind.STRING;
    }

    /** Whether it is a CAST or CONVERT to a type whose name is this one word. */
    public boolean castsTo(Expression.Call call, String type) {
        return (call.name().equals("CAST") || call.name().equals("CONVERT"))
                && tokens.is(call.span().to() - 2, type);
    }

    /** Whether the statement has a JSON function, to which it matters how its arguments were computed. */
    public boolean mentionsJson() {
        return IntStream.range(0, tokens.count()).anyMatch(i -> tokens.word(i).startsWith("JSON_"));
    }

    public String source(Span span) {
        return tokens.source(span.from(), span.to());
    }

    /** Whether it is certainly NULL where all its columns are. */
    public boolean isNullWithItsColumns(Term term) {
        return term.expression() == null || Nulls.propagates(term.expression(), tokens);
    }

    public boolean hasAggregate(Term term) {
        return has(term, Expression.Aggregate.class);
    }

    /** Whether writing the term twice would give two values. */
    public boolean isVolatile(Term term) {
        return parts(term)
                .anyMatch(part -> part.node() instanceof Expression.Call call
                        && Functions.isVolatile(tokens, call.span().from()));
    }

    /** Whether it is an integer literal, perhaps under signs. */
    public boolean isInteger(Expression expression) {
        return expression instanceof Expression.Negation negation
                ? isInteger(negation.operand())
                : expression instanceof Expression.Constant && lastToken(expression) == TokenKind.INTEGER;
    }

    public TokenKind lastToken(Expression expression) {
        return tokens.kind(expression.span().to() - 1);
    }

    /**
     * Equal for terms that are written alike, but for the case of function names and the qualifiers of columns. Null for one
     * that uses an alias inside an expression, since its literals then lie elsewhere.
     */
    @Nullable
    public Object signature(Term term) {
        Expression expression = term.expression();
        if (term.column() != null || expression == null) {
            return term.column();
        }
        List<Object> signature = new ArrayList<>();
        int at = expression.span().from();
        for (Expression.Column name : names(expression)) {
            if (substitutes.containsKey(name)) {
                return null;
            }
            SourceColumn column = columns.apply(name);
            if (column != null) {
                IntStream.range(at, name.span().from()).forEach(i -> signature.add(canonical(i)));
                signature.add(column);
                at = name.span().to();
            }
        }
        IntStream.range(at, expression.span().to()).forEach(i -> signature.add(canonical(i)));
        return signature;
    }

    public boolean hasLiterals(Expression expression) {
        Span span = expression.span();
        return IntStream.range(span.from(), span.to())
                .anyMatch(i -> tokens.kind(i).isLiteral() || tokens.is(i, "IN"));
    }

    private String canonical(int token) {
        String source = tokens.source(token, token + 1);
        return tokens.kind(token) == TokenKind.WORD && tokens.is(token + 1, "(")
                ? source.toUpperCase(Locale.ROOT)
                : source;
    }

    private static List<Expression.Column> names(Expression expression) {
        return expression
                .walk()
                .filter(Expression.Column.class::isInstance)
                .map(Expression.Column.class::cast)
                .sorted(Comparator.comparingInt(name -> name.span().from()))
                .toList();
    }

    private Fragment sql(Expression expression) {
        List<Fragment> pieces = new ArrayList<>();
        int at = expression.span().from();
        for (Expression.Column name : names(expression)) {
            Term substitute = substitutes.get(name);
            if (substitute != null) {
                pieces.add(Fragment.copy(new Span(at, name.span().from())));
                pieces.add(substitute.sql().between("(", ")"));
                at = name.span().to();
            }
        }
        pieces.add(Fragment.copy(new Span(at, expression.span().to())));
        return Fragment.join(" ", pieces);
    }

    private String label(Span span) {
        StringBuilder label = new StringBuilder();
        for (int i = span.from(); i < Math.min(span.to(), span.from() + LABEL_TOKENS); i++) {
            label.append(i > span.from() && tokens.start(i) > tokens.end(i - 1) ? " " : "");
            label.append(tokens.kind(i).isLiteral() ? "?" : tokens.source(i, i + 1));
        }
        return span.length() > LABEL_TOKENS ? label + "..." : label.toString();
    }
}
