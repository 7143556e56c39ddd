package io.shardline.routing.ddl;

import io.shardline.routing.lex.StoredProgram;
import io.shardline.routing.lex.Tokens;
import io.shardline.routing.scan.Rewrite;

/** The proxy's users are not the servers', so all that it creates is defined by its own account. */
final class Definers {
    private Definers() {}

    /** Leaves out the DEFINER clause of a CREATE or ALTER. */
    static void drop(Tokens tokens, Rewrite sql) {
        for (int at = 1; at < StoredProgram.kindAt(tokens); at++) {
            int end = StoredProgram.afterDefiner(tokens, at);
            if (end > at) {
                sql.replace(at, end, "");
            }
        }
    }
}
