package io.shardline.server.replica;

import io.shardline.routing.placement.Placement;
import io.shardline.routing.plan.ShardStatement;
import io.shardline.routing.schema.LogicalDatabase;
import io.shardline.routing.schema.LogicalTable;
import io.shardline.routing.schema.PhysicalTable;
import io.shardline.routing.schema.TableSchema;
import io.shardline.routing.schema.Topology;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicLongArray;
import java.util.function.LongSupplier;

/**
 * When this proxy last wrote each key, table and anything at all on one server. Every answer errs towards later, which
 * can only send a read to the primary.
 */
final class WriteClocks {
    static final long NEVER = Long.MIN_VALUE;

    /** Keys of all tables share 2^16 cells (512 KB), so memory does not grow with the data. */
    private static final int SLOT_BITS = 16;

    /** How far the effect of a write can reach beyond the rows that it names. */
    private enum Reach {
        /** A sharded table: triggers and cascades are refused on it, and a statement can be held to one key. */
        KEY,
        /** A broadcast table: the same, but it has no key. */
        TABLE,
        /** An unsharded table: its triggers and cascading foreign keys may write any other. */
        SERVER
    }

    /** All that gives a table's clocks their meaning. */
    private record Shape(Reach reach, TableSchema schema, String placement) {}

    private record TableClock(Reach reach, AtomicLong anyKey, AtomicLong everyKey) {
        TableClock(Reach reach) {
            this(reach, new AtomicLong(NEVER), new AtomicLong(NEVER));
        }

        boolean isHeldToOneKeyBy(ShardStatement statement) {
            return reach == Reach.KEY && statement.keySlot() != ShardStatement.NO_KEY;
        }
    }

    private final LongSupplier nanoClock;
    private final AtomicLong anything = new AtomicLong(NEVER);
    private final AtomicLong everything = new AtomicLong(NEVER);
    private final AtomicLongArray keys = new AtomicLongArray(1 << SLOT_BITS);
    private Map<PhysicalTable, Shape> shapes = Map.of();

    /** Lacks views and tables that are not known yet: those may show, or change, any table of the server. */
    private volatile Map<PhysicalTable, TableClock> tables = Map.of();

    WriteClocks(LongSupplier nanoClock) {
        this.nanoClock = nanoClock;
        for (int i = 0; i < keys.length(); i++) {
            keys.setPlain(i, NEVER);
        }
    }

    /** An edit that changes no table of the server keeps its clocks; any other counts as a write to all of it. */
    synchronized void reconfigure(Topology topology, String server) {
        Map<PhysicalTable, Shape> next = shapes(topology, server);
        if (next.equals(shapes)) {
            return;
        }
        Map<PhysicalTable, TableClock> clocks = new HashMap<>();
        next.forEach((table, shape) -> clocks.put(table, new TableClock(shape.reach())));
        shapes = next;
        // The first stamp is for readers who find the new, empty clocks; the second for writes that went to the old.
        wroteAnywhere();
        tables = clocks;
        wroteAnywhere();
    }

    private static Map<PhysicalTable, Shape> shapes(Topology topology, String server) {
        Map<PhysicalTable, Shape> shapes = new HashMap<>();
        for (LogicalDatabase database : topology.databases()) {
            for (LogicalTable table : database.tables()) {
                TableSchema schema = table.schema();
                if (schema == null || schema.view()) {
                    continue;
                }
                Placement placement = table.placement();
                Shape shape = placement != null
                        ? new Shape(Reach.KEY, schema, placement.fingerprint())
                        : new Shape(table.isUnsharded() ? Reach.SERVER : Reach.TABLE, schema, "");
                table.physicalTables().stream()
                        .filter(physical -> physical.shard().server().equals(server))
                        .forEach(physical -> shapes.put(physical, shape));
            }
        }
        return shapes;
    }

    void wrote(ShardStatement statement) {
        Map<PhysicalTable, TableClock> clocks = tables;
        long now = nanoClock.getAsLong();
        advance(anything, now);
        for (PhysicalTable table : statement.tables()) {
            TableClock clock = clocks.get(table);
            if (clock == null || clock.reach() == Reach.SERVER) {
                advance(everything, now);
                continue;
            }
            advance(clock.anyKey(), now);
            if (clock.isHeldToOneKeyBy(statement)) {
                keys.accumulateAndGet(cell(table, statement.keySlot()), now, Math::max);
            } else {
                advance(clock.everyKey(), now);
            }
        }
    }

    void wroteAnywhere() {
        long now = nanoClock.getAsLong();
        advance(anything, now);
        advance(everything, now);
    }

    long lastWrite() {
        return anything.get();
    }

    /** The time of the last write that could change what these statements read. */
    long lastWriteSeenBy(List<ShardStatement> statements) {
        Map<PhysicalTable, TableClock> clocks = tables;
        long last = everything.get();
        for (ShardStatement statement : statements) {
            for (PhysicalTable table : statement.tables()) {
                TableClock clock = clocks.get(table);
                if (clock == null) {
                    return anything.get();
                }
                long written = clock.isHeldToOneKeyBy(statement)
                        ? Math.max(clock.everyKey().get(), keys.get(cell(table, statement.keySlot())))
                        : clock.anyKey().get();
                last = Math.max(last, written);
            }
        }
        return last;
    }

    private static int cell(PhysicalTable table, int keySlot) {
        // Fibonacci hashing: the keys of one physical table are often congruent, so their low bits are alike.
        return ((table.hashCode() * 0x85EBCA6B + keySlot) * 0x9E3779B9) >>> (Integer.SIZE - SLOT_BITS);
    }

    private static void advance(AtomicLong clock, long now) {
        clock.accumulateAndGet(now, Math::max);
    }
}
