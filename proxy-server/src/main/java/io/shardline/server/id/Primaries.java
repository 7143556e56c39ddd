package io.shardline.server.id;

import java.sql.Connection;
import java.sql.SQLException;

/** Connections to the primary of a server, under the rules in force. */
@FunctionalInterface
interface Primaries {
    Connection connect(String server) throws SQLException;
}
