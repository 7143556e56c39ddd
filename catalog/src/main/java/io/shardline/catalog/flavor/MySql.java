package io.shardline.catalog.flavor;

import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;

/** MySQL 8.0 and later. GTIDs are off by default; positions are then offsets in the primary's log files. */
record MySql(int version) implements Flavor {
    private static final int REPLICA_STATUS_RENAMED = 80022;
    private static final int LOG_STATUS_RENAMED = 80200;

    @Override
    public String isolationVariable() {
        return "transaction_isolation";
    }

    @Override
    public String readOnlyVariable() {
        return "transaction_read_only";
    }

    @Override
    public String greetingVersion() {
        return version / 10000 + "." + version / 100 % 100 + "." + version % 100 + "-Shardline";
    }

    @Override
    public String shareLockNoWait() {
        return "FOR SHARE NOWAIT";
    }

    @Override
    public String lockWaitsQuery(Connection connection) throws SQLException {
        if (StatusRow.value(connection, "SELECT @@global.performance_schema + 0")
                .equals("0")) {
            throw new SQLException("its performance_schema is off");
        }
        // Not by the thread ids in the same table: a lock on an inserted row bears that of the first to wait for it.
        return """
                SELECT DISTINCT r.trx_mysql_thread_id, r.trx_id, b.trx_mysql_thread_id, b.trx_id
                FROM performance_schema.data_lock_waits w
                JOIN information_schema.innodb_trx r ON r.trx_id = w.requesting_engine_transaction_id
                JOIN information_schema.innodb_trx b ON b.trx_id = w.blocking_engine_transaction_id""";
    }

    @Override
    public void disableStatisticsCache(Connection connection) throws SQLException {
        try (Statement statement = connection.createStatement()) {
            statement.execute("SET SESSION information_schema_stats_expiry = 0");
        }
    }

    @Override
    public BinaryLog binaryLog(Connection primary) throws SQLException {
        // In the permissive modes some transactions have no GTID.
        boolean gtids = StatusRow.value(primary, "SELECT @@global.gtid_mode").equals("ON");
        return BinaryLog.read(primary, logStatus(), gtids);
    }

    @Override
    public LogPosition loggedPosition(Connection primary, BinaryLog log) throws SQLException {
        if (log.gtids()) {
            return executedGtids(primary);
        }
        StatusRow status = StatusRow.first(primary, logStatus());
        return FilePosition.of(status.text("File"), status.number("Position"));
    }

    @Override
    public List<ReplicationChannel> channels(Connection replica) throws SQLException {
        return ReplicationChannel.read(replica, replicaStatus());
    }

    @Override
    public LogPosition appliedPosition(Connection replica, BinaryLog log) throws SQLException {
        if (log.gtids()) {
            return executedGtids(replica);
        }
        for (StatusRow channel : StatusRow.all(replica, replicaStatus())) {
            if (channel.number("Source_Server_Id") == log.serverId()) {
                // With parallel appliers this is a low-water mark, which is what is needed.
                return FilePosition.of(channel.text("Relay_Source_Log_File"), channel.number("Exec_Source_Log_Pos"));
            }
        }
        return FilePosition.of("", 0);
    }

    private static LogPosition executedGtids(Connection connection) throws SQLException {
        return GtidSet.parse(StatusRow.value(connection, "SELECT @@global.gtid_executed"));
    }

    @Override
    public String logStatus() {
        return version < LOG_STATUS_RENAMED ? "SHOW MASTER STATUS" : "SHOW BINARY LOG STATUS";
    }

    private String replicaStatus() {
        return version < REPLICA_STATUS_RENAMED ? "SHOW SLAVE STATUS" : "SHOW REPLICA STATUS";
    }
}
