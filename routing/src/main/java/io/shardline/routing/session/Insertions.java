package io.shardline.routing.session;

import io.shardline.routing.lex.TokenKind;
import io.shardline.routing.lex.Tokens;
import io.shardline.routing.model.Span;
import io.shardline.routing.plan.ShardStatement;
import io.shardline.routing.rewrite.SqlBuffer;
import java.util.Map;
import java.util.TreeMap;

/** ASCII text to be added to a shard's statement. */
final class Insertions {
    private final Tokens tokens;
    private final TreeMap<Integer, String> byOffset = new TreeMap<>();

    Insertions(Tokens tokens) {
        this.tokens = tokens;
    }

    /** Give an outer span before those inside it. */
    void around(Span span, String before, String after) {
        byOffset.merge(tokens.start(span.from()), before, String::concat);
        byOffset.merge(tokens.end(span.to() - 1), after, (outer, inner) -> inner + outer);
    }

    /** Lengthens a name, inside its quotes if it has any. */
    void suffix(int name, String text) {
        byOffset.put(tokens.end(name) - (tokens.kind(name) == TokenKind.WORD ? 0 : 1), text);
    }

    ShardStatement appliedTo(ShardStatement statement) {
        SqlBuffer sql = new SqlBuffer(tokens.dialect().charset(), tokens.text().length);
        int copied = 0;
        for (Map.Entry<Integer, String> insertion : byOffset.entrySet()) {
            sql.append(tokens.text(), copied, insertion.getKey()).text(insertion.getValue());
            copied = insertion.getKey();
        }
        sql.append(tokens.text(), copied, tokens.text().length);
        return new ShardStatement(
                statement.shard(), sql.toBytes(), statement.tables(), statement.keySlot(), statement.needsSchema());
    }
}
