package io.shardline.routing.derived;

import io.shardline.config.RulesException;
import io.shardline.protocol.SqlException;
import io.shardline.routing.lex.Dialect;
import io.shardline.routing.schema.DerivedTable;
import io.shardline.routing.schema.Topology;

/** What a derived table's rule comes to, with the tables that exist. */
public sealed interface Reading permits Definition, Reading.Waiting, Reading.Refused {
    /** A source has not been created, or is a derived table that has yet to be built. */
    record Waiting(String reason) implements Reading {}

    /** The rule must be changed; the reason says how. */
    record Refused(String reason) implements Reading {}

    /** Parses the SELECT, which takes some milliseconds. The dialect is that of a new session. */
    static Reading of(Topology topology, DerivedTable table, Dialect dialect) {
        try {
            Select select = new Select(topology.rules(), table.database(), table.rule(), dialect);
            select.requireForm(topology);
            String missing = select.missingSource(topology);
            return missing != null ? new Waiting(missing) : new Definition(select, topology);
        } catch (RulesException | SqlException refusal) {
            return new Refused(String.valueOf(refusal.getMessage()));
        }
    }
}
