package io.shardline.server.backend;

import io.netty.channel.Channel;
import io.netty.channel.EventLoop;
import io.shardline.config.PoolRule;
import io.shardline.protocol.ErrorCode;
import io.shardline.protocol.SqlException;
import io.shardline.server.metrics.PoolStatus;
import io.shardline.server.metrics.PoolWaits;
import java.time.Duration;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Executor;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;

/**
 * The connections to one endpoint, under one limit for all event loops.
 *
 * <p>Each loop keeps its own idle connections, so borrowing takes no lock. At the limit, borrowers queue in order of
 * arrival, and a connection that becomes free moves to the loop of the first.
 */
@SuppressWarnings("FutureReturnValueIgnored") // Every outcome reaches a waiter's own future.
public final class Pool {
    /** How long no connection is opened after the server has said that it is full. */
    private static final long FULL_NANOS = TimeUnit.SECONDS.toNanos(1);

    private record Waiter(
            EventLoop loop, Request request, CompletableFuture<BackendConnection> result, long sinceNanos) {}

    private final Endpoint endpoint;
    private final Connector connector;
    private final IdentityHashMap<EventLoop, IdleConnections> idle = new IdentityHashMap<>();
    private final IdentityHashMap<EventLoop, Lanes> lanes = new IdentityHashMap<>();
    /** Connections that are idle, borrowed or being opened. */
    private final AtomicInteger slots = new AtomicInteger();

    /** Connections that sessions keep for as long as they like, and which so must not take up slots. */
    private final AtomicInteger pinned = new AtomicInteger();

    private final Queue<Waiter> waiters = new ConcurrentLinkedQueue<>();
    private final Set<BackendConnection> open = ConcurrentHashMap.newKeySet();
    private final AtomicReference<PoolWaits> waits = new AtomicReference<>(PoolWaits.NONE);
    private volatile PoolRule rule;
    private volatile boolean retired;
    private volatile long fullUntilNanos = System.nanoTime();

    Pool(Endpoint endpoint, PoolRule rule, List<EventLoop> loops, Executor workers) {
        this.endpoint = endpoint;
        this.rule = rule;
        this.connector = new Connector(endpoint, workers);
        for (EventLoop loop : loops) {
            idle.put(loop, new IdleConnections());
            lanes.put(loop, new Lanes(loop, idleOn(loop)));
        }
    }

    /** Borrows a connection, waiting for one up to the pool's timeout. Called, and completed, on {@code loop}. */
    public CompletableFuture<BackendConnection> acquire(EventLoop loop, Request request) {
        BackendConnection free = waiters.isEmpty() ? idleOn(loop).take(request) : null;
        if (free != null) {
            return CompletableFuture.completedFuture(free);
        }
        Waiter waiter = new Waiter(loop, request, new CompletableFuture<>(), System.nanoTime());
        waiter.result().whenComplete((connection, failure) -> {
            long nanos = System.nanoTime() - waiter.sinceNanos();
            waits.updateAndGet(sum -> sum.plus(nanos, failure != null));
        });
        return enqueue(waiter);
    }

    /** Sends a read on a shared connection, if there is one for it. Lanes drain while anyone waits, so they starve nobody. */
    public boolean offerToLane(EventLoop loop, LaneRead read, Settings settings) {
        return waiters.isEmpty() && Objects.requireNonNull(lanes.get(loop)).offer(read, settings);
    }

    private CompletableFuture<BackendConnection> enqueue(Waiter waiter) {
        Duration timeout = rule.waitTimeout();
        Future<?> deadline = waiter.loop()
                .schedule(
                        () -> withdraw(waiter.result(), exhausted(timeout)),
                        waiter.sinceNanos() + timeout.toNanos() - System.nanoTime(),
                        TimeUnit.NANOSECONDS);
        // A loop that adds an idle connection looks at the queue afterwards, so one of us sees the other.
        waiters.add(waiter);
        serve(waiter.loop());
        for (Map.Entry<EventLoop, IdleConnections> other : idle.entrySet()) {
            EventLoop loop = other.getKey();
            if (other.getValue().size() > 0 && !waiters.isEmpty()) {
                loop.execute(() -> serve(loop));
            }
        }
        waiter.result().whenComplete((connection, failure) -> deadline.cancel(false));
        return waiter.result();
    }

    private SqlException exhausted(Duration timeout) {
        return isServerFull()
                ? ErrorCode.SERVER_FULL.exception(endpoint)
                : ErrorCode.POOL_TIMEOUT.exception(endpoint, timeout.toMillis(), rule.size());
    }

    private boolean isServerFull() {
        return fullUntilNanos - System.nanoTime() > 0;
    }

    /** Fails what {@link #acquire} returned, unless a connection is already on its way to it. */
    @SuppressWarnings("ReferenceEquality") // The future is the waiter's ticket.
    public void withdraw(CompletableFuture<BackendConnection> asked, SqlException error) {
        for (Waiter waiter : asked.isDone() ? List.<Waiter>of() : waiters) {
            if (waiter.result() == asked) {
                if (waiters.remove(waiter)) {
                    asked.completeExceptionally(error);
                }
                return;
            }
        }
    }

    void release(BackendConnection connection) {
        EventLoop loop = connection.channel().eventLoop();
        if (!connection.isOpen() || retired || slots.get() > rule.size()) {
            discard(connection);
        } else {
            idleOn(loop).add(connection);
        }
        serve(loop);
    }

    /** Frees the slot of a borrowed connection. */
    void excuse(BackendConnection connection) {
        int limit = Math.max(rule.size(), PoolRule.DEFAULT.size());
        if (pinned.getAndUpdate(count -> count < limit ? count + 1 : count) >= limit) {
            throw ErrorCode.TOO_MANY_PINNED.exception(limit, endpoint);
        }
        slots.decrementAndGet();
        serve(connection.channel().eventLoop());
    }

    /** Counts an excused connection again, whose release then closes it if the pool has filled up. */
    void readmit() {
        slots.incrementAndGet();
        pinned.decrementAndGet();
    }

    /** Gives this loop's idle connections, and any free slots, to those who wait. */
    private void serve(EventLoop loop) {
        while (!waiters.isEmpty()) {
            IdleConnections own = idleOn(loop);
            boolean reuse = own.size() > 0;
            if (!reuse && !reserveSlot()) {
                return;
            }
            Waiter waiter = waiters.poll();
            if (waiter == null) {
                slots.addAndGet(reuse ? 0 : -1);
                continue;
            }
            BackendConnection connection = reuse ? own.take(waiter.request()) : null;
            if (connection != null) {
                handOver(connection, waiter);
            } else {
                if (reuse) {
                    // None will do, so the waiter gets the slot of one.
                    own.takeOldest().close();
                }
                openFor(waiter);
            }
        }
    }

    private void handOver(BackendConnection connection, Waiter waiter) {
        Channel channel = connection.channel();
        // A task of its own: the connection may be in the middle of reading its last reply.
        channel.eventLoop().execute(() -> {
            if (!connection.isOpen()) {
                openFor(waiter);
            } else if (waiter.loop().inEventLoop()) {
                waiter.result().complete(connection);
            } else {
                // Netty fires the old loop's last events in a task, which has to run before the new loop starts.
                channel.deregister().addListener(left -> channel.eventLoop().execute(() -> move(connection, waiter)));
            }
        });
    }

    private void move(BackendConnection connection, Waiter waiter) {
        if (!connection.isOpen()) {
            openFor(waiter);
            return;
        }
        waiter.loop().register(connection.channel()).addListener(joined -> {
            if (joined.isSuccess()) {
                waiter.loop().execute(() -> waiter.result().complete(connection));
            } else {
                connection.close();
                openFor(waiter);
            }
        });
    }

    private void openFor(Waiter waiter) {
        waiter.loop()
                .execute(() -> open(waiter.loop(), waiter.request()).whenComplete((connection, failure) -> {
                    if (failure == null) {
                        waiter.result().complete(connection);
                    } else if (Failures.toError(failure).is(ErrorCode.SERVER_FULL)) {
                        enqueue(waiter);
                    } else {
                        waiter.result().completeExceptionally(failure);
                    }
                }));
    }

    /** Opens a connection in a slot that the caller has reserved. */
    private CompletableFuture<BackendConnection> open(EventLoop loop, Request request) {
        return connector.open(this, loop, request.counting()).whenComplete((connection, failure) -> {
            if (failure != null) {
                if (Failures.toError(failure).is(ErrorCode.SERVER_FULL)) {
                    fullUntilNanos = System.nanoTime() + FULL_NANOS;
                }
                slots.decrementAndGet();
                serve(loop);
            } else {
                open.add(connection);
                connection.channel().closeFuture().addListener(closed -> open.remove(connection));
            }
        });
    }

    private boolean reserveSlot() {
        int limit = rule.size();
        return !isServerFull() && slots.getAndUpdate(used -> used < limit ? used + 1 : used) < limit;
    }

    private void discard(BackendConnection connection) {
        connection.close();
        slots.decrementAndGet();
    }

    /** Closes this loop's idle connections that are dead, old, or beyond a lowered limit. */
    void sweep(EventLoop loop) {
        IdleConnections own = idleOn(loop);
        long now = System.nanoTime();
        long limit = rule.idleTimeout().toNanos();
        own.takeAll(connection -> retired || !connection.isOpen() || connection.isIdleTooLong(now, limit))
                .forEach(this::discard);
        while (own.size() > 0 && slots.get() > rule.size()) {
            discard(own.takeOldest());
        }
        serve(loop);
    }

    /** Fails every connection, borrowed or idle, since a frozen server would never answer or hang up. */
    void abort() {
        open.forEach(Pool::abort);
    }

    private static void abort(BackendConnection connection) {
        EventLoop loop = connection.channel().eventLoop();
        if (loop.inEventLoop()) {
            connection.fail(ErrorCode.CONNECTION_LOST.exception(
                    connection.endpoint(), ": it stopped answering or changed its role"));
        } else {
            // By then it may have moved to another loop.
            loop.execute(() -> abort(connection));
        }
    }

    void setRule(PoolRule newRule) {
        rule = newRule;
    }

    /** Statements under the old rules may still borrow, but no connection is kept. */
    void retire() {
        retired = true;
    }

    boolean isDrained() {
        return pinned.get() == 0 && slots.get() == 0 && waiters.isEmpty();
    }

    public Endpoint endpoint() {
        return endpoint;
    }

    PoolStatus status() {
        int free = idle.values().stream().mapToInt(IdleConnections::size).sum();
        return new PoolStatus(
                endpoint.server(),
                endpoint.role(),
                endpoint.address(),
                free,
                Math.max(0, slots.get() - free) + pinned.get(),
                waiters.size(),
                rule.size(),
                Objects.requireNonNull(waits.get()));
    }

    private IdleConnections idleOn(EventLoop loop) {
        return Objects.requireNonNull(idle.get(loop));
    }
}
