package io.shardline.server.id;

import io.shardline.protocol.ErrorCode;
import io.shardline.protocol.SqlException;
import io.shardline.routing.schema.PhysicalTable;
import io.shardline.server.id.SegmentStock.Demand;
import io.shardline.server.id.SequenceStore.Reading;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;

/**
 * Ids for one table, in blocks from a row that all proxies share, in the database or in Redis.
 *
 * <p>An explicit id may lie in a block that another proxy holds. So before it is stored, the row's epoch is changed,
 * which cancels the others' blocks, and the statement waits until they must have noticed: a proxy issues only for a
 * short time after it last read the epoch. Nobody waits where no other proxy issues ids.
 *
 * <p>The methods that use the server are synchronized, and run on the executor. Event loops touch only the stock.
 */
final class SegmentSequence {
    /** All that a sequence depends on; when it changes, the sequence is replaced. */
    record Definition(
            String database,
            String table,
            IdHome home,
            @Nullable RedisScripts redis,
            IdColumn column,
            List<PhysicalTable> tables) {}

    private static final long RECLAIM_INTERVAL = Duration.ofSeconds(1).toNanos();

    private final String self = UUID.randomUUID().toString();
    private final Definition definition;
    private final Primaries primaries;
    private final Executor executor;
    private final SequenceStore store;
    private final SegmentStock stock;
    private final BlockSize blockSize = new BlockSize();
    private @Nullable SequenceRow known;
    private long grantedEnd;
    private long nextReclaim = Long.MIN_VALUE;
    private volatile boolean scanned;

    /** The highest id in use at the last scan of this generation. */
    private long stored;

    private boolean listed;

    SegmentSequence(Definition definition, Primaries primaries, Executor executor) {
        this.definition = definition;
        this.primaries = primaries;
        this.executor = executor;
        SequenceTable table =
                new SequenceTable(primaries, definition.home(), definition.database(), definition.table());
        RedisScripts redis = definition.redis();
        this.store = redis == null
                ? table
                : new RedisSequence(
                        redis,
                        definition.database(),
                        definition.table(),
                        table,
                        definition.column().limit());
        this.stock = new SegmentStock(() -> executor.execute(this::refill));
    }

    /** After a cutover the same rows lie in other tables, and held inserts should not wait for those to be scanned. */
    void succeed(SegmentSequence before) {
        scanned = before.scanned;
    }

    Definition definition() {
        return definition;
    }

    CompletableFuture<Long> take(int count) {
        return stock.take(count);
    }

    CompletableFuture<Void> observe(long id) {
        // The server refuses a value that the column cannot hold, and that must not use up the sequence.
        boolean storable = id <= limit() || limit() == IdColumn.BIGINT_LIMIT;
        return id > 0 && storable ? stock.observe(Math.min(id, limit())) : CompletableFuture.completedFuture(null);
    }

    private long limit() {
        return definition.column().limit();
    }

    private void refill() {
        for (Demand demand = stock.demand(); demand != null; demand = stock.demand()) {
            try {
                meet(demand);
            } catch (SQLException | InterruptedException | RuntimeException e) {
                stock.failed(unavailable(String.valueOf(e.getMessage())));
            }
        }
    }

    /** One attempt. If another proxy changes the row meanwhile, those who still wait cause another. */
    private synchronized void meet(Demand demand) throws SQLException, InterruptedException {
        if (demand.issuing() && !scanned) {
            // Rows may have been loaded without the proxy. After a restart, late inserts must arrive first.
            Thread.sleep(read().millisUntilQuiet());
            stored = scan().highest();
            stock.discardThrough(stored);
            scanned = true;
        }
        long sent = System.nanoTime();
        Reading reading = read();
        if (demand.issuing() && !scanned) {
            return;
        }
        SequenceRow row = reading.row();
        if (demand.ids() > 0 && row.next() > limit() && stock.runsLow(demand.ids()) && reclaim(reading)) {
            return;
        }
        boolean fences = demand.explicitId() > 0 || stored >= row.next();
        if (fences) {
            row = row.fenced(self, Math.max(demand.explicitId(), stored), reading.nowMillis());
        }
        if (demand.issuing()) {
            row = row.issuedBy(self);
        }
        long first = row.next();
        long left = Math.max(0, limit() - first + 1);
        boolean grants = (fences || demand.issuing()) && stock.runsLow(Math.max(1, demand.ids()));
        // Explicit ids are given a block too: those that follow within it then need no write to the row.
        long size = grants ? blockSize.next(sent, left) : 0;
        if (grants) {
            row = row.withNext(first + Math.min(left, size + demand.ids()));
        }
        if (!store.replace(reading.row(), row)) {
            return;
        }
        known = row;
        listed = (listed || demand.issuing()) && row.listsIssuer(self);
        boolean exhausted = row.next() > limit();
        if (grants) {
            grantedEnd = row.next();
            stock.grant(first, row.next(), exhausted ? 0 : size / 2);
        }
        if (fences) {
            stock.fenced(row.next() - 1, row.millisUntilQuiet(reading.nowMillis()));
        }
        stock.confirmed(sent, listed, exhausted ? this::exhausted : null);
    }

    /** Restarts a sequence that an explicit id used up although its row was never stored. True if it tried to. */
    private boolean reclaim(Reading reading) throws SQLException {
        long now = System.nanoTime();
        if (now < nextReclaim) {
            return false;
        }
        nextReclaim = now + RECLAIM_INTERVAL;
        // A column that is really filling up may have inserts on their way with the ids that would be issued again.
        if (scan().highest() > limit() / 2) {
            return false;
        }
        if (!store.replace(reading.row(), reading.row().restarted(reading.nowMillis()))) {
            nextReclaim = now;
        }
        return true;
    }

    /** Reads the row, and drops what it has cancelled. */
    private Reading read() throws SQLException {
        Reading reading = store.read();
        SequenceRow row = reading.row();
        // A row that has gone back, as after a failover that lost its last changes, would grant this proxy's ids again.
        boolean restarted = known != null && (known.generation() != row.generation() || grantedEnd > row.next());
        if (restarted) {
            scanned = false;
            stored = 0;
            grantedEnd = 0;
        }
        if (restarted || (known != null && known.epoch() != row.epoch())) {
            stock.cancel(restarted);
            blockSize.reset();
            listed = false;
        }
        known = row;
        return reading;
    }

    private StoredIds scan() throws SQLException {
        return StoredIds.scan(primaries, definition.tables(), definition.column());
    }

    /** Follows the tables' own counters after DDL, as one server's sequence would. */
    CompletableFuture<Void> afterDdl() {
        return CompletableFuture.supplyAsync(this::restartOrScan, executor).thenCompose(this::observe);
    }

    /**
     * Returns the id to raise the sequence past. It goes back only where no insert can be on its way with an id that
     * would be issued again: when the table is empty, or the ids have run out.
     */
    private synchronized long restartOrScan() {
        try {
            StoredIds stored = scan();
            while (true) {
                Reading reading = read();
                SequenceRow row = reading.row();
                if (row.next() == 1) {
                    scanned = false;
                    return 0;
                }
                if (!stored.empty() && row.next() <= limit()) {
                    return stored.highest();
                }
                if (store.replace(row, row.restarted(reading.nowMillis()))) {
                    read();
                    return 0;
                }
            }
        } catch (SQLException e) {
            scanned = false;
            throw unavailable(String.valueOf(e.getMessage()));
        }
    }

    /** Gives back the unissued ids if they are still the last ones granted, so that a restart leaves no gap. */
    synchronized void release() throws SQLException {
        if (known != null) {
            SequenceRow row = read().row();
            store.replace(row, row.withNext(stock.surrender(row.next())).leftBy(self));
        }
    }

    private SqlException exhausted() {
        IdColumn column = definition.column();
        return unavailable("column " + column.name() + " (" + column.type() + ") has too few values left; widen it");
    }

    private SqlException unavailable(String reason) {
        return ErrorCode.IDS_UNAVAILABLE.exception(definition.table(), reason);
    }
}
