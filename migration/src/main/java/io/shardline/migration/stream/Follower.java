package io.shardline.migration.stream;

import io.shardline.migration.table.Row;
import java.nio.ByteBuffer;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Follows one server's log into the backlog. A prepared XA branch has its rows in the log long before its outcome, so
 * they are held until then, and the position to resume from stays before the oldest branch that is held.
 */
final class Follower {
    /** Past this, a branch keeps only its position, and is read again when it commits. */
    private static final long HELD_BYTES = 8 << 20;

    private static final int MARIADB_GTID_FLAGS = 12;
    private static final int PREPARED_XA = 64;
    private static final long ORPHAN_CHECK_NANOS = TimeUnit.SECONDS.toNanos(5);

    private record Change(int watch, Row row) {}

    private static final class Branch {
        final Position start;
        final long seenNanos = System.nanoTime();
        final List<Change> changes = new ArrayList<>();
        long bytes;
        int rows;
        boolean overflowed;

        Branch(Position start) {
            this.start = start;
        }
    }

    private final SourceLog log;
    private final WatchedTables tables;
    private final Backlog backlog;
    private final RowEvents rowEvents;
    private final Map<String, Branch> held = new LinkedHashMap<>();
    private long heldBytes;
    private long checkedNanos = System.nanoTime();
    private @Nullable Branch open;
    private Position read;
    private Position transactionStart;

    Follower(SourceLog log, WatchedTables tables, Backlog backlog, Position start) {
        this.log = log;
        this.tables = tables;
        this.backlog = backlog;
        this.rowEvents = new RowEvents(tables);
        this.read = start;
        this.transactionStart = start;
    }

    /** Ends only by an exception. */
    void follow(LogDump dump) throws SQLException {
        try {
            dump.read(read, (event, after) -> {
                handle(event, after);
                read = after;
                Branch oldest = held.isEmpty() ? null : held.values().iterator().next();
                backlog.advance(
                        log.server(),
                        oldest == null
                                ? new Backlog.Reach(read, transactionStart, null)
                                : new Backlog.Reach(read, oldest.start, oldest.seenNanos));
                return true;
            });
        } catch (UnreadableChangeException e) {
            throw new UnreadableChangeException(
                    "on server " + log.server() + ", at " + read.file() + ":" + read.offset() + ", " + e.getMessage());
        }
    }

    private void handle(Event event, Position after) throws SQLException, InterruptedException {
        ByteBuffer body = event.body();
        switch (event.type()) {
            case Event.MYSQL_GTID, Event.ANONYMOUS_GTID, Event.TAGGED_GTID, Event.MARIADB_GTID -> {
                transactionStart = read;
                open = event.type() == Event.MARIADB_GTID
                                && (body.get(body.position() + MARIADB_GTID_FLAGS) & PREPARED_XA) != 0
                        ? new Branch(read)
                        : null;
                rowEvents.betweenTransactions();
                releaseOrphans();
            }
            case Event.ROTATE, Event.COMMIT, Event.PAYLOAD -> transactionStart = after;
            case Event.HEARTBEAT, Event.HEARTBEAT_V2 -> releaseOrphans();
            case Event.TABLE_MAP -> rowEvents.map(body);
            case Event.QUERY, Event.COMPRESSED_QUERY, Event.LOAD_QUERY -> statement(LoggedStatement.of(event));
            case Event.XA_PREPARE -> prepared(body);
            default -> rows(event);
        }
    }

    private void rows(Event event) throws InterruptedException {
        RowEvents.Kind kind = RowEvents.Kind.of(event.type());
        Branch branch = open;
        if (kind == null) {
            if (!event.isKnown()) {
                throw new UnreadableChangeException("the log has an event of unknown type " + event.type());
            }
        } else if (branch == null) {
            backlog.count(rowEvents.read(kind, event.body(), this::report));
        } else {
            branch.rows += rowEvents.read(kind, event.body(), (watch, row) -> hold(branch, watch, row));
        }
    }

    private void report(int watch, Row row) throws InterruptedException {
        backlog.add(log.server(), watch, row);
    }

    private void hold(Branch branch, int watch, Row row) {
        if (!branch.overflowed) {
            branch.changes.add(new Change(watch, row));
            branch.bytes += row.bytes();
            if (heldBytes + branch.bytes > HELD_BYTES) {
                branch.overflowed = true;
                branch.changes.clear();
                branch.bytes = 0;
            }
        }
    }

    private void statement(LoggedStatement statement) throws SQLException, InterruptedException {
        String start = statement.start();
        if (start.startsWith("xa start")) {
            open = new Branch(transactionStart);
        } else if (start.startsWith("xa commit")) {
            resolve(xidIn(start), true);
        } else if (start.startsWith("xa rollback")) {
            resolve(xidIn(start), false);
        } else if (!start.equals("begin") && !start.equals("commit") && !start.startsWith("xa ")) {
            statement.requireHarmless(tables);
        }
    }

    private static String xidIn(String statement) {
        return statement.substring(statement.indexOf("x'"), statement.lastIndexOf('\'') + 1);
    }

    private void prepared(ByteBuffer event) throws SQLException, InterruptedException {
        boolean onePhase = event.get() != 0;
        Event.skip(event, Integer.BYTES);
        int globalLength = event.getInt();
        int branchLength = event.getInt();
        String xid = SourceLog.xid(Event.bytes(event, globalLength + branchLength), globalLength, branchLength);
        Branch branch = open;
        open = null;
        if (branch != null && branch.rows > 0) {
            // Only a branch that a crash has lost can still be held under the same name.
            resolve(xid, false);
            held.put(xid, branch);
            heldBytes += branch.bytes;
            if (onePhase) {
                resolve(xid, true);
            }
        }
    }

    /** A branch that is not held has no watched rows, or was reported before the position at which the stream began. */
    private void resolve(String xid, boolean committed) throws SQLException, InterruptedException {
        Branch branch = held.remove(xid);
        if (branch == null) {
            return;
        }
        heldBytes -= branch.bytes;
        if (committed) {
            backlog.committed(log.server(), xid);
            backlog.count(branch.rows);
            for (Change change : branch.changes) {
                report(change.watch(), change.row());
            }
            if (branch.overflowed) {
                readAgain(branch);
            }
        }
    }

    private void readAgain(Branch branch) throws SQLException {
        RowEvents again = new RowEvents(tables);
        try (LogDump dump = log.dump()) {
            dump.read(branch.start, (event, after) -> {
                RowEvents.Kind kind = RowEvents.Kind.of(event.type());
                if (kind != null) {
                    again.read(kind, event.body(), this::report);
                } else if (event.type() == Event.TABLE_MAP) {
                    again.map(event.body());
                }
                return event.type() != Event.XA_PREPARE;
            });
        }
    }

    /** A crash of MariaDB, which starts a new file, can lose a branch whose XA PREPARE it has logged. */
    private void releaseOrphans() throws SQLException, InterruptedException {
        if (held.isEmpty() || System.nanoTime() - checkedNanos < ORPHAN_CHECK_NANOS) {
            return;
        }
        checkedNanos = System.nanoTime();
        List<String> suspects = held.entrySet().stream()
                .filter(entry -> !entry.getValue().start.file().equals(read.file())
                        && checkedNanos - entry.getValue().seenNanos > ORPHAN_CHECK_NANOS)
                .map(Map.Entry::getKey)
                .toList();
        Set<String> prepared = suspects.isEmpty() ? Set.of() : log.preparedBranches();
        for (String xid : suspects) {
            if (!prepared.contains(xid)) {
                // Its XA COMMIT may lie further on in the log.
                resolve(xid, true);
            }
        }
    }
}
