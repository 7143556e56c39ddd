package io.shardline.server.transaction;

import io.shardline.catalog.Jdbc;
import io.shardline.catalog.flavor.Flavor;
import io.shardline.config.ServerRule;
import io.shardline.server.control.ControlPools;
import java.nio.charset.StandardCharsets;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.util.HashSet;
import java.util.HexFormat;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.BooleanSupplier;
import java.util.function.Predicate;

/**
 * A control connection to a node that has just shown itself to be a server's writable primary. Recovery must use no
 * other: a replica lists prepared branches too, may lack a decision row, and stops replicating if a branch is ended on it.
 */
final class Primary implements AutoCloseable {
    private static final String DECISIONS = "_shardline.decisions";

    private static final int UNKNOWN_XID = 1397;
    private static final int BRANCH_ROLLED_BACK = 1402;
    private static final int LOCK_NOT_FREE = 3572;

    /** A committed decision row, with the names of the servers that prepared a branch. */
    record Decision(String xid, List<String> participants) {}

    private record Identity(String name, String id, boolean readOnly) {}

    private final Connection connection;
    private final Jdbc jdbc;
    private final String server;
    private final BooleanSupplier undisputed;
    private final String digest;

    private Primary(Connection connection, String server, BooleanSupplier undisputed) throws SQLException {
        this.undisputed = undisputed;
        this.connection = connection;
        this.jdbc = new Jdbc(connection);
        this.server = server;
        Identity identity = jdbc
                .list(
                        "SELECT name, id, @@global.read_only + 0 FROM _shardline.server",
                        row -> new Identity(row.getString(1), row.getString(2), row.getBoolean(3)))
                .stream()
                .filter(found -> found.name.equals(server))
                .findAny()
                .orElseThrow(() -> new SQLException("another server is at its address"));
        if (identity.readOnly) {
            throw new SQLException("it is read-only, so it is not a primary");
        }
        this.digest = Xid.digest(identity.id);
    }

    /** {@code undisputed} probes whether the rule's primary is its server's only writable node. */
    static Primary connect(ControlPools pools, ServerRule rule, Predicate<ServerRule> undisputed) throws SQLException {
        Connection connection = pools.source(rule, rule.primary()).getConnection();
        try {
            return new Primary(connection, rule.name(), () -> undisputed.test(rule));
        } catch (SQLException | RuntimeException e) {
            connection.close();
            throw e;
        }
    }

    /** The statement that records a decision, for the decider's own transaction. NOW() would follow the client's {@code SET timestamp}. Servers' names have no commas. */
    static String insertDecision(Xid xid, List<String> participants) {
        byte[] names = String.join(",", participants).getBytes(StandardCharsets.UTF_8);
        return "INSERT INTO " + DECISIONS + " (xid, decided_at, participants) VALUES ('" + xid.text()
                + "', SYSDATE(3), x'" + HexFormat.of().formatHex(names) + "')";
    }

    String server() {
        return server;
    }

    /** See {@link Xid#decider}. */
    String digest() {
        return digest;
    }

    /** The prepared branches of any Shardline proxy, those whose commits are under way included. */
    Set<BranchId> preparedBranches() throws SQLException {
        Set<BranchId> branches = new HashSet<>();
        List<Optional<BranchId>> rows = jdbc.list("XA RECOVER", row -> {
            String data = new String(row.getBytes("data"), StandardCharsets.ISO_8859_1);
            int split = row.getInt("gtrid_length");
            return row.getLong("formatID") == 1
                    ? BranchId.parse(data.substring(0, split), data.substring(split))
                    : Optional.empty();
        });
        rows.forEach(row -> row.ifPresent(branches::add));
        return branches;
    }

    /** Only a locking read tells an open transaction's row from none. The lock is shared, so probes do not disturb each other. */
    Outcome outcome(Xid xid) throws SQLException {
        if (!xid.decider().equals(digest)) {
            throw new SQLException("it is not the server that decided " + xid.text());
        }
        String lock = Flavor.of(connection).shareLockNoWait();
        try {
            boolean found = jdbc.number("SELECT 1 FROM " + DECISIONS + " WHERE xid = ? " + lock, xid.text()) == 1;
            requireUndisputed();
            return found ? Outcome.COMMIT : Outcome.ROLLBACK;
        } catch (SQLException e) {
            if (Jdbc.isLockWait(e) || e.getErrorCode() == LOCK_NOT_FREE) {
                return Outcome.UNDECIDED;
            }
            throw e;
        }
    }

    /** An old primary that has come back writable passes for the server, yet lacks all that its successor did. */
    void requireUndisputed() throws SQLException {
        if (!undisputed.getAsBoolean()) {
            throw new SQLException("it is not settled which node is the primary of server " + server);
        }
    }

    /** Ends a prepared branch. False says nothing of its fate: another proxy may have it, or its owner still. */
    boolean settle(BranchId branch, boolean commit) throws SQLException {
        requireUndisputed();
        try {
            jdbc.execute((commit ? "XA COMMIT " : "XA ROLLBACK ") + branch.sql());
            return true;
        } catch (SQLException e) {
            // MariaDB reports the end of a branch that changed nothing as a rollback.
            if (e.getErrorCode() == BRANCH_ROLLED_BACK || e.getErrorCode() == UNKNOWN_XID) {
                return e.getErrorCode() == BRANCH_ROLLED_BACK;
            }
            throw e;
        }
    }

    /** The connection that holds a named lock; 0 for none. */
    long holder(String lock) throws SQLException {
        return jdbc.number("SELECT IS_USED_LOCK(?)", lock);
    }

    void disconnect(long threadId) throws SQLException {
        jdbc.disconnect(threadId);
    }

    /** Up to {@code limit} decisions of at least that age, in order of their xids, from after {@code after}. */
    List<Decision> decisionsOlderThan(long seconds, String after, int limit) throws SQLException {
        return jdbc.list(
                "SELECT xid, participants FROM " + DECISIONS + " WHERE xid > ? AND participants IS NOT NULL"
                        + " AND UNIX_TIMESTAMP(decided_at) < UNIX_TIMESTAMP() - ? ORDER BY xid LIMIT ?",
                row -> new Decision(
                        new String(row.getBytes(1), StandardCharsets.UTF_8),
                        List.of(new String(row.getBytes(2), StandardCharsets.UTF_8).split(",", -1))),
                after,
                seconds,
                limit);
    }

    void delete(List<Decision> decisions) throws SQLException {
        // Row by row and without gap locks: a range, a list or a row that another proxy deleted would block new
        // commits.
        connection.setTransactionIsolation(Connection.TRANSACTION_READ_COMMITTED);
        connection.setAutoCommit(false);
        try (PreparedStatement delete = connection.prepareStatement("DELETE FROM " + DECISIONS + " WHERE xid = ?")) {
            for (Decision decision : decisions) {
                delete.setString(1, decision.xid());
                delete.addBatch();
            }
            delete.executeBatch();
        } finally {
            connection.setAutoCommit(true);
        }
    }

    @Override
    public void close() throws SQLException {
        connection.close();
    }
}
