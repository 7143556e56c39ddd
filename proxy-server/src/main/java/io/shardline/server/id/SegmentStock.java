package io.shardline.server.id;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import io.shardline.protocol.SqlException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The in-memory side of one sequence: the ids in hand, and the statements that wait for the server. It never blocks.
 * When it needs the server it calls {@code refill}, which must work through {@link #demand} until that gives null.
 */
final class SegmentStock {
    private static final long TRUST = MILLISECONDS.toNanos(SequenceRow.TRUST_MILLIS);

    private static final long NEVER = Long.MIN_VALUE;

    /**
     * What the server is needed for, beyond confirming the epoch.
     *
     * @param ids the number that statements wait for
     * @param issuing whether statements wait for ids, or are taking them
     * @param explicitId the highest explicit id that statements wait to store, or 0
     */
    record Demand(long ids, boolean issuing, long explicitId) {}

    private record Take(int count, long arrived, CompletableFuture<Long> first) {}

    private record Observe(long id, long arrived, CompletableFuture<Void> done) {}

    private final Runnable refill;
    private final IdBlocks blocks = new IdBlocks();
    private final Deque<Take> takes = new ArrayDeque<>();
    private final List<Observe> observes = new ArrayList<>();
    private boolean refilling;
    private boolean refreshWanted;
    private boolean taking;
    private boolean mayIssue;
    private long lowWater;
    private long trustedUntil = NEVER;
    private long refreshAt = NEVER;

    /** From {@link #fencedFrom} on, no other proxy issues an id up to this one. */
    private long fencedThrough;

    private long fencedFrom = NEVER;

    SegmentStock(Runnable refill) {
        this.refill = refill;
    }

    synchronized CompletableFuture<Long> take(int count) {
        long now = System.nanoTime();
        taking = true;
        long first = takes.isEmpty() && mayIssue && now < trustedUntil ? blocks.take(count) : IdBlocks.NONE;
        if (first != IdBlocks.NONE) {
            if (now >= refreshAt || blocks.remaining() < lowWater) {
                requestRefill();
            }
            return CompletableFuture.completedFuture(first);
        }
        Take take = new Take(count, now, new CompletableFuture<>());
        takes.add(take);
        requestRefill();
        return take.first();
    }

    synchronized CompletableFuture<Void> observe(long id) {
        long now = System.nanoTime();
        blocks.discardThrough(id);
        if (id <= fencedThrough && now >= fencedFrom && now < trustedUntil) {
            if (now >= refreshAt) {
                requestRefill();
            }
            return CompletableFuture.completedFuture(null);
        }
        Observe observe = new Observe(id, now, new CompletableFuture<>());
        observes.add(observe);
        requestRefill();
        return observe.done();
    }

    private void requestRefill() {
        refreshWanted = true;
        if (!refilling) {
            refilling = true;
            refill.run();
        }
    }

    /** Null once nothing is needed, which ends the refill. */
    synchronized @Nullable Demand demand() {
        if (!refreshWanted && takes.isEmpty() && observes.isEmpty()) {
            refilling = false;
            return null;
        }
        Demand demand = new Demand(
                takes.stream().mapToLong(Take::count).sum(),
                taking || !takes.isEmpty(),
                observes.stream()
                        .mapToLong(Observe::id)
                        .filter(id -> id > fencedThrough)
                        .max()
                        .orElse(0));
        refreshWanted = false;
        taking = false;
        return demand;
    }

    /** Whether the ids in hand are too few, or too scattered, for those who wait and those who will come. */
    synchronized boolean runsLow(long waitedFor) {
        return blocks.remaining() < lowWater + waitedFor || blocks.longestRun() < waitedFor;
    }

    synchronized void cancel(boolean newGeneration) {
        blocks.clear();
        mayIssue = false;
        if (newGeneration) {
            fencedThrough = 0;
            trustedUntil = NEVER;
        }
    }

    synchronized void discardThrough(long id) {
        blocks.discardThrough(id);
    }

    synchronized void grant(long first, long end, long refillBelow) {
        blocks.add(first, end);
        lowWater = refillBelow;
        // These arrived while the block was on its way.
        observes.forEach(observe -> blocks.discardThrough(observe.id()));
    }

    synchronized void fenced(long through, long quietInMillis) {
        fencedThrough = through;
        fencedFrom = System.nanoTime() + MILLISECONDS.toNanos(quietInMillis);
    }

    /** Stops issuing. Returns where the unissued ids that run up to {@code end} begin. */
    synchronized long surrender(long end) {
        long start = blocks.startOfTail(end);
        cancel(true);
        return start;
    }

    /**
     * Answers the statements that can be answered, now that a query sent at {@code sentNanos} has confirmed the epoch.
     *
     * @param exhausted gives the error for a run that does not fit, if no more ids can be had
     */
    void confirmed(long sentNanos, boolean listedAsIssuer, @Nullable Supplier<SqlException> exhausted) {
        List<Runnable> answers = new ArrayList<>();
        synchronized (this) {
            mayIssue = listedAsIssuer;
            trustedUntil = sentNanos + TRUST;
            refreshAt = sentNanos + TRUST / 2;
            answer(answers, exhausted);
        }
        answers.forEach(Runnable::run);
    }

    /** Fails the statements that wait. The ids in hand are no help: they may have been cancelled. */
    void failed(SqlException error) {
        List<Runnable> answers = new ArrayList<>();
        synchronized (this) {
            refreshWanted = false;
            takes.forEach(take -> answers.add(() -> take.first().completeExceptionally(error)));
            observes.forEach(observe -> answers.add(() -> observe.done().completeExceptionally(error)));
            takes.clear();
            observes.clear();
        }
        answers.forEach(Runnable::run);
    }

    private void answer(List<Runnable> answers, @Nullable Supplier<SqlException> noMoreIds) {
        long wait = Math.max(System.nanoTime(), fencedFrom) - System.nanoTime();
        observes.removeIf(observe -> {
            boolean ready = observe.id() <= fencedThrough && observe.arrived() < trustedUntil;
            if (ready && wait > 0) {
                observe.done().completeOnTimeout(null, wait, NANOSECONDS);
            } else if (ready) {
                answers.add(() -> observe.done().complete(null));
            }
            return ready;
        });
        while (mayIssue && !takes.isEmpty() && takes.getFirst().arrived() < trustedUntil) {
            Take take = takes.getFirst();
            long first = blocks.take(take.count());
            if (first != IdBlocks.NONE) {
                answers.add(() -> take.first().complete(first));
            } else if (noMoreIds != null) {
                answers.add(() -> take.first().completeExceptionally(noMoreIds.get()));
            } else {
                return;
            }
            takes.removeFirst();
        }
    }
}
