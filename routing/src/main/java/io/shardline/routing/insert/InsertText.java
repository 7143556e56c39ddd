package io.shardline.routing.insert;

import io.shardline.routing.lex.Tokens;
import io.shardline.routing.plan.SessionView;
import io.shardline.routing.plan.ShardStatement;
import io.shardline.routing.scan.Splice;
import io.shardline.routing.schema.PhysicalTable;
import io.shardline.routing.transfer.PhysicalText;
import java.util.List;

/** The statement for one physical table. It starts with all that comes before the column list. */
final class InsertText {
    private final Tokens tokens;
    private final PhysicalTable table;
    private final Splice sql;

    InsertText(Tokens tokens, SessionView session, Head head, PhysicalTable table) {
        this.tokens = tokens;
        this.table = table;
        this.sql = new Splice(tokens, session)
                .verbatim(0, head.table().from())
                .table(table)
                .verbatim(head.table().to(), head.listAt());
    }

    void copy(int from, int to) {
        PhysicalText.copy(sql, tokens, from, to, table);
    }

    void verbatim(int from, int to) {
        sql.verbatim(from, to);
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
