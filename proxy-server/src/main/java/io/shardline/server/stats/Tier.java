package io.shardline.server.stats;

import io.shardline.routing.plan.Route;
import java.util.Locale;

/** How a statement was served. One that takes several ways counts under the last of them here. */
public enum Tier {
    /** Carried out by the session, as BEGIN and SET are. */
    PROXY,
    RELAY,
    MERGE,
    GATHER,
    WRITE,
    DDL;

    private final String label = name().toLowerCase(Locale.ROOT);

    static Tier of(Route route) {
        if (route instanceof Route.Read read) {
            return read.statements().size() == 1 ? RELAY : MERGE;
        } else if (route instanceof Route.Evaluate) {
            return GATHER;
        } else if (route instanceof Route.Write || route instanceof Route.Atomic) {
            return WRITE;
        }
        return route instanceof Route.Ddl || route instanceof Route.Schema ? DDL : PROXY;
    }

    /** As EXPLAIN ROUTE spells it. */
    public String label() {
        return label;
    }
}
