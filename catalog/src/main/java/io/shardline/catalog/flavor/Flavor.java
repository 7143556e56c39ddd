package io.shardline.catalog.flavor;

import io.shardline.routing.lex.ServerVersion;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;

/** What a kind and version of backend server does in its own way. */
public sealed interface Flavor permits MariaDb, MySql {
    static Flavor of(ServerVersion version) {
        return version.mariaDb() ? new MariaDb(version.number()) : new MySql(version.number());
    }

    /** The flavour of the server at the other end, from its greeting. */
    static Flavor of(Connection connection) throws SQLException {
        return of(ServerVersion.parse(connection.getMetaData().getDatabaseProductVersion()));
    }

    /** The system variable that holds the transaction isolation level. */
    String isolationVariable();

    /** The system variable that makes transactions read-only. */
    String readOnlyVariable();

    /** The version that the proxy announces: drivers choose their start-up queries by it, so this server must know them. */
    String greetingVersion();

    /** Ends a SELECT that takes shared locks, and fails at once where it would wait. */
    String shareLockNoWait();

    /**
     * A query for the waits on InnoDB locks: the waiter's connection id and transaction id, then the blocker's. Fails if
     * the server is set not to show them.
     */
    String lockWaitsQuery(Connection connection) throws SQLException;

    /** Makes {@code information_schema.TABLES} give this session current values. */
    void disableStatisticsCache(Connection connection) throws SQLException;

    /** The statement that gives the file and offset at which a primary's binary log ends. */
    String logStatus();

    /** How a primary writes its binary log. Needs the privilege to monitor it. */
    BinaryLog binaryLog(Connection primary) throws SQLException;

    /** A position at or after every transaction that the primary has acknowledged. */
    LogPosition loggedPosition(Connection primary, BinaryLog log) throws SQLException;

    /** The sources that a replica is set to copy from. Needs the privilege to monitor replication. */
    List<ReplicationChannel> channels(Connection replica) throws SQLException;

    /** A position in {@code log} through which every transaction is visible on the replica. */
    LogPosition appliedPosition(Connection replica, BinaryLog log) throws SQLException;
}
