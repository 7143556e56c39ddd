package io.shardline.server.execute;

import io.shardline.routing.lex.Lexer;
import io.shardline.routing.lex.Tokens;
import io.shardline.routing.model.TableScan;
import io.shardline.routing.plan.ShardStatement;
import io.shardline.server.session.Condition;
import io.shardline.server.session.Session;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;

/** What SHOW WARNINGS shows after a statement that ran in pieces. */
final class PieceWarnings {
    private PieceWarnings() {}

    /** Makes the pieces' warnings the session's, and returns their number. */
    static int keep(List<Piece> pieces, Session session) {
        if (pieces.size() > 1) {
            RepeatedWarnings.drop(pieces, session);
        }
        int count = 0;
        List<Condition> kept = List.of();
        for (Piece piece : pieces) {
            count += piece.result().warnings();
            if (!piece.conditions().isEmpty() && kept.size() < Condition.MAX_KEPT) {
                kept = new ArrayList<>(kept);
                kept.addAll(piece.conditions());
            }
        }
        // As on a server, a statement that uses no table and has nothing to say leaves the earlier ones.
        if (count > 0
                || (session.history().warningCount() > 0
                        && usesTables(pieces.get(0).statement(), session))) {
            session.history()
                    .warned(kept.size() > Condition.MAX_KEPT ? kept.subList(0, Condition.MAX_KEPT) : kept, count);
        }
        return count;
    }

    /** Derived tables and those of information_schema count too. */
    private static boolean usesTables(ShardStatement statement, Session session) {
        if (!statement.tables().isEmpty()) {
            return true;
        }
        Tokens tokens = Lexer.lex(statement.sql(), 0, session.dialect());
        return tokens.is(0, "SHOW")
                || !TableScan.tableNames(tokens).isEmpty()
                || IntStream.range(0, tokens.count())
                        .anyMatch(i -> tokens.is(i, "FROM") && tokens.is(i + 1, "(") && tokens.is(i + 2, "SELECT"));
    }
}
