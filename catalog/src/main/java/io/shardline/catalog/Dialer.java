package io.shardline.catalog;

import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;

/** Opens a JDBC connection, for a caller that has something to do with each one first. */
public interface Dialer {
    Dialer DIRECT = endpoint -> DriverManager.getConnection(endpoint.url(), endpoint.properties());

    Connection dial(Endpoint endpoint) throws SQLException;
}
