package io.shardline.migration.stream;

import com.google.common.collect.Maps;
import io.shardline.migration.table.Row;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Changed rows on their way from the followers to the consumer. A row that changes often is in it once. */
final class Backlog {
    private static final int MAX_ROWS = 50_000;
    private static final long MAX_BYTES = 16 << 20;

    /** How far a server's log has been reported; see {@link Changes}. */
    record Reach(Position read, Position resume, @Nullable Long undecidedSinceNanos) {}

    private final int watches;
    private final Map<String, Reach> reaches = new HashMap<>();
    private final List<Map<String, Position>> awaited = new ArrayList<>();
    private List<Set<Row>> rows;
    private Map<String, Set<String>> committed = new HashMap<>();
    private int size;
    private long bytes;
    private long count;
    private boolean woken;
    private boolean closed;

    Backlog(int watches, Map<String, Position> starts) {
        this.watches = watches;
        this.rows = empty();
        starts.forEach((server, start) -> reaches.put(server, new Reach(start, start, null)));
    }

    private List<Set<Row>> empty() {
        return Stream.<Set<Row>>generate(LinkedHashSet::new).limit(watches).toList();
    }

    synchronized boolean isFull() {
        return size >= MAX_ROWS || bytes >= MAX_BYTES;
    }

    /** Waits while it is full. */
    synchronized void add(String server, int watch, Row row) throws InterruptedException {
        while (isFull()) {
            wait();
        }
        committed.computeIfAbsent(server, first -> new HashSet<>());
        force(watch, row);
    }

    synchronized void force(int watch, Row row) {
        if (rows.get(watch).add(row)) {
            size++;
            bytes += row.bytes();
            if (isFull()) {
                notifyAll();
            }
        }
    }

    synchronized void count(int changes) {
        count += changes;
    }

    /** Comes before the branch's rows. */
    synchronized void committed(String server, String xid) {
        committed.computeIfAbsent(server, first -> new HashSet<>()).add(xid);
    }

    synchronized void advance(String server, Reach reach) {
        reaches.put(server, reach);
        for (Map<String, Position> ends : awaited) {
            if (hasRead(ends)) {
                notifyAll();
            }
        }
    }

    private boolean hasRead(Map<String, Position> ends) {
        for (Map.Entry<String, Position> end : ends.entrySet()) {
            if (!Objects.requireNonNull(reaches.get(end.getKey())).read().covers(end.getValue())) {
                return false;
            }
        }
        return true;
    }

    /** Whether the logs have been read this far, before the time ran out, it was closed or, if so asked, it filled up. */
    synchronized boolean awaitRead(Map<String, Position> ends, boolean unlessFull, Duration limit)
            throws InterruptedException {
        awaited.add(ends);
        try {
            await(() -> hasRead(ends) || (unlessFull && isFull()), limit);
            return hasRead(ends);
        } finally {
            awaited.remove(ends);
        }
    }

    synchronized void awaitWork(Duration limit) throws InterruptedException {
        await(() -> woken || isFull(), limit);
        woken = false;
    }

    private void await(BooleanSupplier done, Duration limit) throws InterruptedException {
        long deadline = System.nanoTime() + limit.toNanos();
        for (long left = limit.toNanos();
                left > 0 && !closed && !done.getAsBoolean();
                left = deadline - System.nanoTime()) {
            TimeUnit.NANOSECONDS.timedWait(this, left);
        }
    }

    synchronized void wake() {
        woken = true;
        notifyAll();
    }

    synchronized void close() {
        closed = true;
        notifyAll();
    }

    synchronized Changes take() {
        Changes taken = new Changes(
                rows,
                count,
                isFull(),
                Map.copyOf(Maps.transformValues(reaches, Reach::read)),
                Map.copyOf(Maps.transformValues(reaches, Reach::resume)),
                reaches.values().stream()
                        .map(Reach::undecidedSinceNanos)
                        .filter(Objects::nonNull)
                        .min(Long::compare)
                        .orElse(null),
                committed);
        rows = empty();
        committed = new HashMap<>();
        size = 0;
        bytes = 0;
        count = 0;
        notifyAll();
        return taken;
    }

    /** Leaves them in the backlog too. */
    synchronized void copyTo(List<Set<Row>> sets) {
        for (int watch = 0; watch < watches; watch++) {
            sets.get(watch).addAll(rows.get(watch));
        }
    }
}
