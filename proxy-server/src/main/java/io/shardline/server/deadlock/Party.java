package io.shardline.server.deadlock;

import java.util.Comparator;

/** A transaction that waits, or is waited for. */
sealed interface Party {
    /** One that is known only by its connection: it stays on one server, is not blocked, or is not a proxy's. */
    record Local(String server, long threadId) implements Party {}

    /** A blocked statement of a proxy's transaction that spans servers. Only these become victims. */
    record Spanning(String proxy, long clientId, long statementNumber, long startMillis) implements Party {
        /** Every proxy agrees on this order, so each can tell by itself whether a victim is one of its own. */
        static final Comparator<Spanning> OLDEST_FIRST = Comparator.comparingLong(Spanning::startMillis)
                .thenComparing(Spanning::proxy)
                .thenComparingLong(Spanning::clientId);
    }
}
