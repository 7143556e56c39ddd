package io.shardline.server.execute;

import com.google.common.base.CharMatcher;
import com.google.common.primitives.Longs;
import io.shardline.protocol.ErrorCode;
import io.shardline.protocol.OkPacket;
import io.shardline.routing.lex.Lexer;
import io.shardline.routing.lex.TokenKind;
import io.shardline.routing.lex.Tokens;
import io.shardline.routing.model.Span;
import io.shardline.routing.plan.Functions;
import io.shardline.routing.rewrite.SqlBuffer;
import io.shardline.server.backend.Settings;
import io.shardline.server.session.Session;
import io.shardline.server.session.VariableValue;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * The values of some expressions, each evaluated once by a routed SELECT.
 *
 * @param warnings how many the evaluation gave
 */
record Expressions(List<VariableValue> values, int warnings) {
    private static final String SCRATCH = "_shardline_value_";
    /** MySQL warns of every {@code :=} in an expression. */
    private static final int DEPRECATED_SYNTAX = 1287;

    static CompletableFuture<Expressions> evaluate(StatementExecutor executor, Tokens tokens, List<Span> spans) {
        Session session = executor.session();
        if (spans.stream().allMatch(span -> known(tokens, span, session) != null)) {
            return CompletableFuture.completedFuture(new Expressions(
                    spans.stream()
                            .map(span -> Objects.requireNonNull(known(tokens, span, session)))
                            .toList(),
                    0));
        }
        spans.forEach(span -> refuseAggregates(tokens, span));
        SqlBuffer select = new SqlBuffer(tokens.dialect().charset(), tokens.end(tokens.count()) - tokens.start(0));
        Map<String, VariableValue> unset = new HashMap<>();
        for (int i = 0; i < spans.size(); i++) {
            select.text((i == 0 ? "SELECT @" : ", @") + SCRATCH + i + " := (")
                    .copy(tokens, spans.get(i).from(), spans.get(i).to())
                    .text(")");
            unset.put(Settings.userVariable(SCRATCH + i), VariableValue.UNSET);
        }
        Tokens query = Lexer.lex(select.text(" LIMIT 1").toBytes(), 0, tokens.dialect());
        long foundRows = session.history().foundRows();
        return executor.execute(query, new FetchedRows())
                .thenApply(ok -> {
                    session.history().found(foundRows);
                    return new Expressions(
                            IntStream.range(0, spans.size())
                                    .mapToObj(i -> session.variable(SCRATCH + i))
                                    .toList(),
                            ownWarnings(ok, session));
                })
                .whenComplete((values, failure) -> session.assign(unset));
    }

    /** The SELECT would take them for its own. */
    private static void refuseAggregates(Tokens tokens, Span span) {
        for (int i = span.from(); i < span.to(); i++) {
            if (tokens.is(i, "(") && (tokens.is(i + 1, "SELECT") || tokens.is(i + 1, "WITH"))) {
                i = tokens.closing(i);
            } else if (tokens.is(i + 1, "(") && !tokens.is(i - 1, ".") && Functions.isAggregate(tokens.word(i))) {
                throw ErrorCode.INVALID_GROUP_FUNCTION.exception();
            }
        }
    }

    /** A value that no server need be asked for. */
    private static @Nullable VariableValue known(Tokens tokens, Span span, Session session) {
        if (span.length() != 1) {
            return null;
        }
        if (tokens.kind(span.from()) == TokenKind.USER_VARIABLE) {
            return session.variable(tokens.name(span.from()));
        }
        if (tokens.kind(span.from()) == TokenKind.STRING) {
            String text = tokens.name(span.from());
            // Other text may be converted, or be NULL under EMPTY_STRING_IS_NULL.
            return text.isEmpty() || !CharMatcher.ascii().matchesAllOf(text)
                    ? null
                    : VariableValue.ascii(text, session.context().connectionCollation());
        }
        Long number = tokens.kind(span.from()) == TokenKind.INTEGER ? Longs.tryParse(tokens.name(span.from())) : null;
        return number == null ? null : VariableValue.of(number);
    }

    /** The number of a reply's warnings, without those of the assignments that the proxy has added. */
    static int ownWarnings(OkPacket ok, Session session) {
        return ok.warnings() == 0 ? 0 : session.history().dismiss(DEPRECATED_SYNTAX);
    }
}
