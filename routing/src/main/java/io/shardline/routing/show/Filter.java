package io.shardline.routing.show;

import io.shardline.protocol.ErrorCode;
import io.shardline.routing.lex.TokenKind;
import io.shardline.routing.lex.Tokens;
import io.shardline.routing.plan.Functions;
import io.shardline.routing.scan.Cursor;
import io.shardline.routing.scan.Splice;
import java.util.stream.IntStream;

/** The LIKE or WHERE that ends a SHOW: the tokens from {@code from} on, which may be none. */
record Filter(Tokens tokens, int from) {
    static Filter read(Cursor cursor) {
        Filter filter = new Filter(cursor.tokens(), cursor.position());
        if (cursor.accept("LIKE") && cursor.tokens().kind(cursor.position()) == TokenKind.STRING) {
            cursor.skip();
        } else if (cursor.accept("WHERE") && !cursor.atEnd()) {
            // The condition may be put inside a SELECT, which it must not be able to extend.
            while (!cursor.atEnd() && !cursor.sees(")") && !cursor.sees("UNION") && !cursor.sees("INTO")) {
                cursor.skip();
            }
        } else if (cursor.position() > filter.from) {
            throw cursor.syntaxError();
        }
        cursor.expectEnd();
        return filter;
    }

    /** Refuses whatever would let a condition read a table or change the backend's session. */
    static void refuseUnsafe(Tokens tokens) {
        Functions.refuseUnsafe(tokens);
        boolean inCondition = false;
        for (int at = 0; at < tokens.count(); at++) {
            if (inCondition
                    && (tokens.is(at, "SELECT")
                            || tokens.is(at, "TABLE")
                            || tokens.is(at, ":=")
                            || Functions.isStoredFunction(tokens, at))) {
                throw ErrorCode.UNSUPPORTED.exception("subqueries, assignments and stored functions in SHOW");
            }
            inCondition |= tokens.is(at, "WHERE");
        }
    }

    boolean mentions(String column) {
        return IntStream.range(from, tokens.count())
                .anyMatch(at -> tokens.kind(at).isName() && tokens.name(at).equalsIgnoreCase(column));
    }

    /** What a server adds to the first column's name: the LIKE pattern in parentheses. */
    String labelSuffix() {
        return tokens.is(from, "LIKE") ? " (" + tokens.name(from + 1) + ")" : "";
    }

    String text() {
        return " " + tokens.source(from, tokens.count());
    }

    /** Writes the clause as it stands, for a SHOW. */
    void copyTo(Splice sql) {
        sql.copy(from, tokens.count());
    }

    /** Writes the clause for a SELECT, in which LIKE applies to this column, and sorts by it. */
    void applyTo(Splice sql, String column) {
        if (tokens.is(from, "LIKE")) {
            sql.text(" WHERE ").name(column);
        }
        copyTo(sql);
        sql.text(" ORDER BY CAST(").name(column).text(" AS BINARY)");
    }
}
