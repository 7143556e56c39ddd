package io.shardline.catalog.move;

import java.sql.Connection;
import java.sql.SQLException;

/** Lends connections to the primaries, in autocommit mode. */
public interface Connections {
    /** The caller closes it. */
    Connection to(String server) throws SQLException;
}
