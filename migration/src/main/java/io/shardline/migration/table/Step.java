package io.shardline.migration.table;

import java.sql.Connection;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;

/**
 * Takes targets from one state of their sources to a later one, so that readers of a target server see nothing in
 * between: one snapshot on each source server, and one transaction on each target server. For one thread.
 */
public final class Step implements AutoCloseable {
    private final ServerPools servers;
    private final Map<String, Transaction> snapshots = new HashMap<>();
    private final Map<String, Transaction> transactions = new TreeMap<>();

    public Step(ServerPools servers) {
        this.servers = servers;
    }

    /** Fixes the state that is read from a source server, in place of any earlier one. */
    public void takeSnapshot(String server) throws SQLException {
        Optional.ofNullable(snapshots.remove(server)).ifPresent(Transaction::close);
        snapshots.put(server, Transaction.snapshot(servers, server));
    }

    Connection snapshot(String server) {
        return Objects.requireNonNull(snapshots.get(server), server).connection();
    }

    Transaction transaction(String server) throws SQLException {
        Transaction open = transactions.get(server);
        if (open == null) {
            open = Transaction.begin(servers, server);
            transactions.put(server, open);
        }
        return open;
    }

    public void commit() throws SQLException {
        snapshots.values().forEach(Transaction::close);
        snapshots.clear();
        for (Transaction transaction : transactions.values()) {
            transaction.commit();
        }
    }

    @Override
    public void close() {
        snapshots.values().forEach(Transaction::close);
        transactions.values().forEach(Transaction::close);
    }
}
