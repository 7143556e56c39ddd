package io.shardline.server.execute;

import io.shardline.config.ReadMode;
import io.shardline.server.backend.Settings;

/**
 * The connections that a statement needs.
 *
 * @param reads PRIMARY unless a replica may answer
 * @param transactional whether it belongs to the session's transaction, if there is one
 * @param spread whether to use several connections to one server, where they are free
 */
record Demand(Settings settings, ReadMode reads, boolean mayWrite, boolean transactional, boolean spread) {
    /** For work that concerns no rows. */
    static Demand plain(Settings settings) {
        return new Demand(settings, ReadMode.PRIMARY, false, false, false);
    }
}
