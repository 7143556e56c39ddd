package io.shardline.server.transaction;

import java.sql.SQLException;
import java.util.Optional;

/** The primaries of the rules in force, as far as they answered when last asked, so that a dead one delays nobody. */
interface Peers {
    /** The caller closes it. */
    Optional<Primary> named(String server) throws SQLException;

    /** The caller closes it. Empty too for the server of another cluster. */
    Optional<Primary> deciderOf(Xid xid) throws SQLException;
}
