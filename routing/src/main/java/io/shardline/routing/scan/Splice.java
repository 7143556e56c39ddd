package io.shardline.routing.scan;

import io.shardline.routing.lex.SessionReference;
import io.shardline.routing.lex.Tokens;
import io.shardline.routing.plan.SessionView;
import io.shardline.routing.rewrite.SqlBuffer;
import io.shardline.routing.schema.PhysicalTable;

/** A shard's statement, put together from the client's tokens and the proxy's own text. */
public final class Splice {
    private static final byte[] SPACE = {' '};
    private static final int EXPECTED_LENGTH = 256;

    private final Tokens tokens;
    private final SessionView session;
    private final SqlBuffer sql;

    public Splice(Tokens tokens, SessionView session) {
        this.tokens = tokens;
        this.session = session;
        this.sql = new SqlBuffer(tokens.dialect().charset(), EXPECTED_LENGTH);
    }

    /** Copies tokens, with the session's values in place of references to them. */
    public Splice copy(int from, int to) {
        int copied = from;
        for (int at = from; at < to; at++) {
            SessionReference reference = SessionReference.at(tokens, at);
            if (reference != null) {
                verbatim(copied, at).value(reference);
                copied = at + reference.tokenCount();
            }
        }
        return verbatim(copied, to);
    }

    public Splice verbatim(int from, int to) {
        if (from > 0 && from < to) {
            sql.append(SPACE);
        }
        sql.copy(tokens, from, to);
        return this;
    }

    public Splice value(SessionReference reference) {
        sql.append(SPACE).append(session.sqlFor(reference));
        return this;
    }

    public Splice table(PhysicalTable table) {
        sql.append(SPACE).append(table.qualifiedName(tokens.dialect().charset()));
        return this;
    }

    public Splice name(String name) {
        sql.name(name);
        return this;
    }

    public Splice text(String text) {
        sql.text(text);
        return this;
    }

    public byte[] toBytes() {
        return sql.toBytes();
    }
}
