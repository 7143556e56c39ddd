package io.shardline.server.deadlock;

import io.shardline.catalog.Jdbc;
import io.shardline.catalog.flavor.Flavor;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;

/** One connection waiting for a lock that another holds, or has asked for first. */
record LockWait(long waiterThread, String waiterTransaction, long blockerThread, String blockerTransaction) {
    /**
     * INNODB_TRX is refreshed only after 100 ms without a reader, so proxies that polled at their own pace would
     * keep it stale for each other. All read at the same quarter-seconds of the server's clock instead.
     */
    private static final String AWAIT_TURN = "DO SLEEP((250000 - MICROSECOND(NOW(6)) % 250000) / 1e6)";

    /**
     * No server says by default who holds a metadata lock, or keeps out the ALTER that a statement queues behind. A cycle
     * across servers must leave through a transaction that is idle on this one, so each of those counts as a holder.
     */
    private static final String METADATA_WAITS = """
            SELECT p.id, 0, t.trx_mysql_thread_id, t.trx_id
            FROM information_schema.processlist p JOIN information_schema.innodb_trx t ON t.trx_query IS NULL
            WHERE p.state = 'Waiting for table metadata lock' AND p.id <> t.trx_mysql_thread_id""";

    /** Takes up to a quarter of a second. */
    static List<LockWait> readAll(Connection connection) throws SQLException {
        String query = Flavor.of(connection).lockWaitsQuery(connection) + " UNION ALL " + METADATA_WAITS;
        Jdbc jdbc = new Jdbc(connection);
        jdbc.execute(AWAIT_TURN);
        return jdbc.list(
                query, row -> new LockWait(row.getLong(1), row.getString(2), row.getLong(3), row.getString(4)));
    }
}
