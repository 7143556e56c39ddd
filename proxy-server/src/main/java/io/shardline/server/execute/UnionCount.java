package io.shardline.server.execute;

import io.shardline.protocol.ErrorCode;
import io.shardline.protocol.OkPacket;
import io.shardline.routing.analysis.Traits;
import io.shardline.routing.lex.SessionReference;
import io.shardline.routing.lex.SessionValue;
import io.shardline.routing.lex.Tokens;
import io.shardline.routing.model.Span;
import io.shardline.routing.model.Syntax;
import io.shardline.routing.plan.Functions;
import io.shardline.routing.scan.Rewrite;
import io.shardline.server.session.History;
import io.shardline.server.session.Session;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.BiFunction;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * After a UNION with LIMIT, MariaDB's FOUND_ROWS() counts all its rows. The shards are asked for the page alone, so the
 * rest are counted only if the client asks.
 */
final class UnionCount {
    private static final Set<String> OPERATORS = Set.of("UNION", "INTERSECT", "EXCEPT");

    /** These change neither rows nor settings. What an EXECUTE runs is seen on its own. */
    private static final Set<String> HARMLESS = Set.of("DEALLOCATE", "EXECUTE", "PREPARE", "SHOW");

    private record Pending(Tokens query, @Nullable String database) {}

    private final Session session;
    private final BiFunction<Tokens, ResultStream, CompletableFuture<OkPacket>> executor;

    /** The union, while it would give the same rows again. */
    private @Nullable Pending pending;

    UnionCount(Session session, BiFunction<Tokens, ResultStream, CompletableFuture<OkPacket>> executor) {
        this.session = session;
        this.executor = executor;
    }

    CompletableFuture<OkPacket> execute(Tokens statement, ResultStream out) {
        if (session.history().foundRows() == History.UNCOUNTED) {
            if (readsFoundRows(statement)) {
                return count().thenCompose(counted -> noting(statement, out));
            }
            pending = HARMLESS.contains(statement.word(0)) ? pending : null;
        }
        return noting(statement, out);
    }

    private CompletableFuture<OkPacket> noting(Tokens statement, ResultStream out) {
        if (!isLimitedUnion(statement)) {
            return executor.apply(statement, out);
        }
        return executor.apply(statement, out).thenApply(ok -> {
            if (session.history().rowCount() < 0) {
                session.history().found(History.UNCOUNTED);
                pending = new Pending(statement, session.context().database());
            }
            return ok;
        });
    }

    private CompletableFuture<OkPacket> count() {
        Pending union = pending;
        if (union == null
                || !Objects.equals(union.database(), session.context().database())
                || firstSelect(union.query()) < 0
                || !isRepeatable(union.query())) {
            throw ErrorCode.UNSUPPORTED.exception(
                    "FOUND_ROWS() here, after a UNION with LIMIT that lacks SQL_CALC_FOUND_ROWS");
        }
        Tokens query = union.query();
        Rewrite sql = new Rewrite(query);
        sql.addAfter(firstSelect(query), " SQL_CALC_FOUND_ROWS");
        sql.replace(limit(query), query.count(), "LIMIT 1");
        return executor.apply(sql.toTokens(), new FetchedRows());
    }

    private static boolean isLimitedUnion(Tokens tokens) {
        return tokens.endsWithLimit()
                && tokens.dialect().version().mariaDb()
                && (tokens.is(0, "SELECT") || tokens.is(0, "(") || tokens.is(0, "WITH"))
                && operator(tokens) < limit(tokens)
                && limit(tokens) < tokens.count()
                && !Traits.of(tokens).countsFoundRows();
    }

    private static int operator(Tokens tokens) {
        return Syntax.find(tokens, new Span(0, tokens.count()), i -> OPERATORS.contains(Syntax.keyword(tokens, i)));
    }

    private static int limit(Tokens tokens) {
        return Syntax.find(
                tokens,
                new Span(0, tokens.count()),
                i -> Syntax.keyword(tokens, i).equals("LIMIT"));
    }

    /** That of the first branch, or -1. */
    private static int firstSelect(Tokens tokens) {
        int operator = operator(tokens);
        int select = tokens.is(0, "(") ? 1 : Syntax.find(tokens, new Span(0, operator), i -> tokens.is(i, "SELECT"));
        return tokens.is(select, "SELECT") ? select : -1;
    }

    private static boolean isRepeatable(Tokens tokens) {
        return !Traits.of(tokens).locking()
                && IntStream.range(0, tokens.count())
                        .noneMatch(i -> Traits.assigns(tokens, i)
                                || Functions.isVolatile(tokens, i)
                                || Functions.isStoredFunction(tokens, i));
    }

    private static boolean readsFoundRows(Tokens tokens) {
        return IntStream.range(0, tokens.count())
                .mapToObj(i -> SessionReference.at(tokens, i))
                .anyMatch(reference -> reference != null && reference.value() == SessionValue.FOUND_ROWS);
    }
}
