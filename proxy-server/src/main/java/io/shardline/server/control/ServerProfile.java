package io.shardline.server.control;

import io.shardline.catalog.ServerZones;
import io.shardline.protocol.CharacterSet;
import io.shardline.routing.lex.Dialect;
import io.shardline.routing.lex.ServerVersion;
import io.shardline.routing.lex.SqlMode;

/**
 * The global settings that clients see as those of one server.
 *
 * @param version of the oldest server
 * @param isolation as in {@code REPEATABLE-READ}
 * @param maxAllowedPacket the lowest of any server, as is {@code waitTimeoutSeconds}
 */
public record ServerProfile(
        ServerVersion version,

        String sqlMode,
        String characterSet,
        String collation,
        String isolation,
        long maxAllowedPacket,
        long waitTimeoutSeconds,
        int divPrecisionIncrement,
        ServerZones zones) {

    /** That of a new session in utf8mb4. */
    public Dialect dialect() {
        return new Dialect(CharacterSet.UTF8MB4, SqlMode.parse(sqlMode), version);
    }
}
