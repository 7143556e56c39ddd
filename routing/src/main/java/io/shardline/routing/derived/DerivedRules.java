package io.shardline.routing.derived;

import io.shardline.config.Rules;
import io.shardline.config.RulesException;
import io.shardline.protocol.CharacterSet;
import io.shardline.protocol.SqlException;
import io.shardline.routing.lex.Dialect;
import io.shardline.routing.lex.ServerVersion;
import io.shardline.routing.schema.Catalog;
import io.shardline.routing.schema.DerivedTable;
import io.shardline.routing.schema.Topology;
import java.util.Set;

/** The checks of derived tables' SELECTs that need no source to exist. */
public final class DerivedRules {
    private static final Dialect WITHOUT_SERVER =
            new Dialect(CharacterSet.UTF8MB4, Set.of(), new ServerVersion(true, 101100));

    private DerivedRules() {}

    /** Throws {@link RulesException} for a cycle, and for a SELECT that its refresh mode cannot keep. */
    public static void check(Rules rules) {
        if (rules.databases().values().stream()
                .anyMatch(database -> !database.derived().isEmpty())) {
            check(rules, WITHOUT_SERVER);
        }
    }

    public static void check(Rules rules, Dialect dialect) {
        Topology empty = Topology.tolerating(rules, Catalog.EMPTY);
        for (DerivedTable table : empty.derivedTables()) {
            try {
                Select select = new Select(rules, table.database(), table.rule(), dialect);
                select.requireForm(empty);
            } catch (RulesException | SqlException refusal) {
                throw rejection(table, String.valueOf(refusal.getMessage()));
            }
        }
    }

    public static RulesException rejection(DerivedTable table, String reason) {
        return new RulesException("derived table " + table + ": " + reason);
    }
}
