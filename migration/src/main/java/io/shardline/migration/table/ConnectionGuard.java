package io.shardline.migration.table;

import java.sql.Connection;
import java.sql.SQLException;

/** Sees each new connection to a writable node before it is used, and throws if this process may no longer work there. */
public interface ConnectionGuard {
    ConnectionGuard NONE = connection -> {};

    void admit(Connection connection) throws SQLException;
}
