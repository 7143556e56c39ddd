package io.shardline.catalog.flavor;

import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;

/** MariaDB 10.11 and later. It always writes GTIDs, and a replica tracks them even if it connects by file position. */
record MariaDb(int version) implements Flavor {
    private static final int TRANSACTION_VARIABLES_RENAMED = 110101;

    @Override
    public String isolationVariable() {
        return version < TRANSACTION_VARIABLES_RENAMED ? "tx_isolation" : "transaction_isolation";
    }

    @Override
    public String readOnlyVariable() {
        return version < TRANSACTION_VARIABLES_RENAMED ? "tx_read_only" : "transaction_read_only";
    }

    @Override
    public String greetingVersion() {
        return "5.7.44-Shardline";
    }

    @Override
    public String shareLockNoWait() {
        return "LOCK IN SHARE MODE NOWAIT";
    }

    /** Transactions that have taken only shared locks all have id 0; any of them that holds a lock may be the blocker. */
    @Override
    public String lockWaitsQuery(Connection connection) {
        return """
                SELECT DISTINCT r.trx_mysql_thread_id, r.trx_id, b.trx_mysql_thread_id, b.trx_id
                FROM information_schema.innodb_lock_waits w
                JOIN information_schema.innodb_trx r
                  ON r.trx_id = w.requesting_trx_id AND r.trx_requested_lock_id = w.requested_lock_id
                JOIN information_schema.innodb_trx b
                  ON b.trx_id = w.blocking_trx_id AND (b.trx_id <> 0 OR b.trx_rows_locked > 0)
                WHERE r.trx_mysql_thread_id <> b.trx_mysql_thread_id""";
    }

    @Override
    public void disableStatisticsCache(Connection connection) {
        // MariaDB has no such cache.
    }

    @Override
    public BinaryLog binaryLog(Connection primary) throws SQLException {
        return BinaryLog.read(primary, logStatus(), true);
    }

    @Override
    public String logStatus() {
        return "SHOW BINLOG STATUS";
    }

    @Override
    public LogPosition loggedPosition(Connection primary, BinaryLog log) throws SQLException {
        return DomainPosition.parse(StatusRow.value(primary, "SELECT @@global.gtid_binlog_pos"));
    }

    @Override
    public List<ReplicationChannel> channels(Connection replica) throws SQLException {
        return ReplicationChannel.read(replica, "SHOW ALL REPLICAS STATUS");
    }

    @Override
    public LogPosition appliedPosition(Connection replica, BinaryLog log) throws SQLException {
        return DomainPosition.parse(StatusRow.value(replica, "SELECT @@global.gtid_slave_pos"));
    }
}
