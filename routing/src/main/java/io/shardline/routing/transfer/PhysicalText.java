package io.shardline.routing.transfer;

import io.shardline.routing.lex.SqlText;
import io.shardline.routing.lex.Tokens;
import io.shardline.routing.scan.Splice;
import io.shardline.routing.schema.PhysicalTable;

/** Copies expressions into a statement whose table can have no alias. */
public final class PhysicalText {
    private PhysicalText() {}

    /** Copies tokens, with the physical table's name wherever the logical one qualifies a column. */
    public static void copy(Splice sql, Tokens tokens, int from, int to, PhysicalTable table) {
        copy(sql, tokens, from, to, table, () -> sql.table(table).text("."));
    }

    /** Copies tokens without the logical table's name where it qualifies a column. */
    public static void copyUnqualified(Splice sql, Tokens tokens, int from, int to, PhysicalTable table) {
        copy(sql, tokens, from, to, table, () -> sql.text(" "));
    }

    private static void copy(Splice sql, Tokens tokens, int from, int to, PhysicalTable table, Runnable qualify) {
        int copied = from;
        for (int at = from; at < to; at++) {
            if (tokens.kind(at).isName() && tokens.is(at + 1, ".") && !tokens.is(at - 1, ".")) {
                int name = tokens.is(at + 3, ".")
                                && tokens.name(at).equals(table.shard().database())
                        ? at + 2
                        : at;
                if (tokens.name(name).equals(table.logicalName()) && !tokens.is(name + 3, ".")) {
                    sql.copy(copied, at);
                    qualify.run();
                    sql.text(tokens.is(name + 2, "*") ? "*" : SqlText.quoteName(tokens.name(name + 2)));
                    copied = name + 3;
                }
            }
        }
        sql.copy(copied, to);
    }
}
