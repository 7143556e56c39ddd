package io.shardline.routing.derived;

import io.shardline.config.RulesException;
import io.shardline.routing.lex.SessionReference;
import io.shardline.routing.lex.TokenKind;
import io.shardline.routing.lex.Tokens;
import io.shardline.routing.model.Expression;
import io.shardline.routing.model.From;
import io.shardline.routing.model.Query;
import io.shardline.routing.model.Syntax;
import io.shardline.routing.plan.Functions;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The form of a SELECT that can be recomputed in parts: blocks that join tables and further such blocks. It is told without
 * the tables' definitions.
 */
final class Nesting {
    private static final String FULL = "use 'refresh: full'";
    static final String LAYER = "make the inner query a derived table of its own, or " + FULL;
    private static final Set<String> UNSTEADY = Functions.words("CURRENT_ROLE SLEEP VERSION");

    private final Tokens tokens;
    private final List<Query.CommonTable> unread = new ArrayList<>();

    private Nesting(Tokens tokens) {
        this.tokens = tokens;
    }

    /** Throws {@link RulesException} with the reason if the SELECT has another form. */
    static void require(Select select) {
        Nesting nesting = new Nesting(select.tokens);
        for (int i = 0; i < select.tokens.count(); i++) {
            nesting.requireSteady(i);
        }
        nesting.read(Objects.requireNonNull(select.statement()).query());
        if (!nesting.unread.isEmpty()) {
            throw refusal("it does not read '" + nesting.unread.get(0).name() + "'", "remove that");
        }
    }

    static RulesException refusal(String reason, String remedy) {
        return new RulesException("it cannot be kept live or incrementally, since " + reason + "; " + remedy);
    }

    static RulesException refusal(String reason) {
        return refusal(reason, FULL);
    }

    private void requireSteady(int i) {
        boolean givenTime = tokens.is(i, "UNIX_TIMESTAMP") && !tokens.is(i + 2, ")");
        boolean column = tokens.is(i - 1, ".") || (tokens.kind(i) == TokenKind.QUOTED_NAME && !tokens.is(i + 1, "("));
        if ((Functions.isClock(tokens, i) && !givenTime && !column)
                || Functions.isVolatile(tokens, i)
                || tokens.kind(i) == TokenKind.SYSTEM_VARIABLE
                || tokens.kind(i) == TokenKind.USER_VARIABLE
                || SessionReference.at(tokens, i) != null
                || (UNSTEADY.contains(tokens.word(i)) && tokens.is(i + 1, "("))) {
            throw refusal("the value of " + tokens.source(i, i + 1) + " can change while no source does");
        }
    }

    private void read(Query query) {
        if (!(query instanceof Query.Select select)) {
            throw refusal("it has a UNION, INTERSECT or EXCEPT");
        }
        if (select.limit() != null || select.rollup()) {
            throw refusal("with " + (select.rollup() ? "ROLLUP" : "LIMIT") + " each row depends on all others");
        }
        if (!select.windows().isEmpty()) {
            throw refusal("it has a WINDOW clause", "write each window out after OVER, or " + FULL);
        }
        if (select.with().stream().anyMatch(Query.CommonTable::recursive)) {
            throw refusal("it is recursive");
        }
        unread.addAll(select.with());
        From from = select.from();
        if (from == null) {
            throw refusal("it reads no table");
        }
        if (Stream.of(select.outputExpressions(), Stream.ofNullable(select.where()), conditions(from))
                .flatMap(expressions -> expressions)
                .flatMap(Expression::walk)
                .anyMatch(Expression.Subquery.class::isInstance)) {
            throw refusal("it has a subquery", "write that as a join, or " + FULL);
        }
        read(from);
    }

    private @Nullable Query queryOf(From from) {
        if (from instanceof From.Table table && table.database() == null) {
            for (int i = unread.size() - 1; i >= 0; i--) {
                if (Syntax.commonTableKey(tokens, unread.get(i).name())
                        .equals(Syntax.commonTableKey(tokens, table.name()))) {
                    return unread.remove(i).query();
                }
            }
        }
        return from instanceof From.Derived derived ? derived.query() : null;
    }

    private void read(From from) {
        if (from instanceof From.Join join) {
            if (join.natural()) {
                throw refusal("it has a NATURAL JOIN", "write ON or USING");
            }
            read(join.left());
            read(join.right());
        } else if (from instanceof From.TableFunction) {
            throw refusal("it has JSON_TABLE");
        } else if (from instanceof From.Derived derived && derived.lateral()) {
            throw refusal("it has a LATERAL query");
        } else {
            Stream.ofNullable(queryOf(from)).forEach(this::read);
        }
    }

    private static Stream<Expression> conditions(From from) {
        return from instanceof From.Join join
                ? Stream.of(Stream.ofNullable(join.on()), conditions(join.left()), conditions(join.right()))
                        .flatMap(conditions -> conditions)
                : Stream.empty();
    }
}
