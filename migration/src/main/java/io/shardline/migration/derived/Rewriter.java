package io.shardline.migration.derived;

import io.shardline.migration.verify.Parallel;
import io.shardline.protocol.ErrorCode;
import io.shardline.routing.derived.Part;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReadWriteLock;
import java.util.concurrent.locks.ReentrantReadWriteLock;

/** Has the servers compute parts of a build anew, each in one transaction. */
final class Rewriter {
    static final int BATCH = 5000;

    /** The transactions that may run at once. Each waits for the proxy and the servers in turn. */
    static final int WIDTH = Math.min(4, Runtime.getRuntime().availableProcessors() + 1);

    private static final int BATCH_CHARACTERS = 1 << 20;
    private static final int BATCHES_PER_THREAD = 4;
    private static final int ATTEMPTS = 5;
    private static final int DEADLOCK = 1213;

    /** A source row that is moving between servers can be read twice. */
    private static final int DUPLICATE_KEY = 1062;

    private final Plan plan;
    private final Clients clients;
    private final Seat seat;
    private final Runnable committed;
    private final int width;
    private final ReadWriteLock turns = new ReentrantReadWriteLock();
    private final List<List<List<String>>> batches = new ArrayList<>();
    private final Set<List<String>> pending = new LinkedHashSet<>();
    private int pendingCharacters;

    /** @param committed runs after each transaction that changed rows, on its thread */
    Rewriter(Plan plan, Clients clients, Seat seat, Runnable committed) {
        this.plan = plan;
        this.clients = clients;
        this.seat = seat;
        this.committed = committed;
        // Two batches may mean the same rows, and only a primary key keeps both from inserting them.
        this.width = plan.hasNumberedRows() ? 1 : WIDTH;
    }

    /** They are rewritten by the next {@link #flush}, at the latest. For one thread. */
    void add(Collection<List<String>> units) throws SQLException {
        for (List<String> unit : units) {
            if (pending.add(unit)) {
                pendingCharacters += unit.stream().mapToInt(String::length).sum();
            }
            if (pending.size() >= BATCH || pendingCharacters >= BATCH_CHARACTERS) {
                endBatch();
                if (batches.size() >= width * BATCHES_PER_THREAD) {
                    flush();
                }
            }
        }
    }

    private void endBatch() {
        if (!pending.isEmpty()) {
            batches.add(List.copyOf(pending));
            pending.clear();
            pendingCharacters = 0;
        }
    }

    void flush() throws SQLException {
        endBatch();
        try {
            Parallel.each(batches, width, this::rewrite);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new SQLException("this proxy is no longer the maintainer", e);
        }
        batches.clear();
    }

    private void rewrite(List<List<String>> units) throws SQLException {
        try {
            replace(Objects.requireNonNull(plan.definition().units()).of(units));
        } catch (SQLException e) {
            if (!isTooLarge(e) || units.size() == 1) {
                throw e;
            }
            rewrite(units.subList(0, units.size() / 2));
            rewrite(units.subList(units.size() / 2, units.size()));
        }
    }

    static boolean isTooLarge(SQLException e) {
        return e.getErrorCode() == ErrorCode.GATHER_BUDGET.code()
                || e.getErrorCode() == ErrorCode.LIMIT_EXCEEDED.code();
    }

    /** Gives the number of rows that the part now has. For any thread. */
    long replace(Part part) throws SQLException {
        for (int attempt = 1; ; attempt++) {
            // What has met another of these transactions tries again alone.
            Lock turn = attempt == 1 ? turns.readLock() : turns.writeLock();
            turn.lock();
            try {
                return clients.with(session -> replace(session, part));
            } catch (SQLException e) {
                if (attempt == ATTEMPTS || (e.getErrorCode() != DEADLOCK && e.getErrorCode() != DUPLICATE_KEY)) {
                    throw e;
                }
            } finally {
                turn.unlock();
            }
        }
    }

    /**
     * The seat is confirmed while the rows are locked. So if this commit comes after an election, the successor's work on
     * these rows comes after it in turn.
     */
    private long replace(Connection session, Part part) throws SQLException {
        Clients.execute(session, "START TRANSACTION");
        long deleted = Clients.execute(session, "DELETE FROM " + plan.sqlName() + " WHERE " + part.condition());
        long inserted = Clients.execute(
                session, "INSERT INTO " + plan.sqlName() + " (" + plan.columnList() + ") " + part.select());
        seat.confirm();
        Clients.execute(session, "COMMIT");
        if (deleted + inserted > 0) {
            committed.run();
        }
        return inserted;
    }
}
