package io.shardline.server.execute;

import io.shardline.config.ReadMode;
import io.shardline.server.backend.Settings;
import io.shardline.server.session.Pins;
import org.jspecify.annotations.Nullable;

/**
 * The connections that a statement needs.
 *
 * @param reads PRIMARY unless a replica may answer
 * @param transactional whether it belongs to the session's transaction, if there is one
 * @param pin what the session is to keep them for, if anything
 */
record Demand(
        Settings settings,
        ReadMode reads,
        boolean mayWrite,
        boolean transactional,
        Concurrency concurrency,
        Pins.@Nullable Use pin) {
    enum Concurrency {
        /** All servers at once, each in one snapshot. */
        SNAPSHOTS,
        /** All servers at once. */
        PER_SERVER,
        /**
         * One server after another, always in the same order. Statements that lock rows would otherwise deadlock across
         * servers, where on one server they would only queue.
         */
        NONE
    }

    Demand(Settings settings, ReadMode reads, boolean mayWrite, boolean transactional, Concurrency concurrency) {
        this(settings, reads, mayWrite, transactional, concurrency, null);
    }

    /** For work that leaves something of the session's on its connections. */
    static Demand pinning(Settings settings, Pins.Use use) {
        return new Demand(settings, ReadMode.PRIMARY, false, false, Concurrency.NONE, use);
    }

    /** For work that concerns no rows. */
    static Demand plain(Settings settings) {
        return new Demand(settings, ReadMode.PRIMARY, false, false, Concurrency.PER_SERVER);
    }
}
