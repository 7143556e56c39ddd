package io.shardline.routing.insert;

import io.shardline.routing.lex.Tokens;
import io.shardline.routing.placement.Literal;
import io.shardline.routing.plan.SessionView;
import io.shardline.routing.plan.ShardStatement;
import io.shardline.routing.scan.Splice;
import io.shardline.routing.schema.PhysicalTable;
import java.util.List;
import java.util.Map;

/** The statement for one physical table. It starts with all that comes before the column list. */
final class InsertText {
    private final Tokens tokens;
    private final PhysicalTable table;
    private final Splice sql;

    /** The values that stand for some calls, by their first tokens. */
    private final Map<Integer, Literal> fixed;

    InsertText(Tokens tokens, SessionView session, Head head, PhysicalTable table, Map<Integer, Literal> fixed) {
        this.fixed = fixed;
        this.tokens = tokens;
        this.table = table;
        this.sql = new Splice(tokens, session)
                .verbatim(0, head.table().from())
                .table(table)
                .verbatim(head.table().to(), head.listAt());
    }

    /** Copies tokens, with the physical table's name wherever the logical one qualifies a column. */
    void copy(int from, int to) {
        int copied = from;
        for (int at = from; at < to; at++) {
            Literal value = fixed.isEmpty() ? null : fixed.get(at);
            if (value != null) {
                sql.copy(copied, at).text(" (" + value.sql() + ")");
                copied = at + FixedCalls.TOKENS;
            } else if (tokens.kind(at).isName() && tokens.is(at + 1, ".") && !tokens.is(at - 1, ".")) {
                int name = tokens.is(at + 3, ".")
                                && tokens.name(at).equals(table.shard().database())
                        ? at + 2
                        : at;
                if (tokens.name(name).equals(table.logicalName()) && !tokens.is(name + 3, ".")) {
                    sql.copy(copied, at).table(table).text(".").name(tokens.name(name + 2));
                    copied = name + 3;
                }
            }
        }
        sql.copy(copied, to);
    }

    void text(String text) {
        sql.text(text);
    }

    void name(String name) {
        sql.name(name);
    }

    ShardStatement statement(int keySlot, boolean needsSchema) {
        return new ShardStatement(table.shard(), sql.toBytes(), List.of(table), keySlot, needsSchema);
    }
}
