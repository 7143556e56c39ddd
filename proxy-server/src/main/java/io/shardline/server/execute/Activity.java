package io.shardline.server.execute;

import io.shardline.protocol.ErrorCode;
import io.shardline.protocol.SqlException;
import io.shardline.server.admin.ClientStatus;
import io.shardline.server.backend.Failures;
import io.shardline.server.session.Client;
import io.shardline.server.session.Pins;
import io.shardline.server.session.Session;
import io.shardline.server.stats.Trace;
import io.shardline.server.transaction.BlockedStatement;
import io.shardline.server.transaction.Link;
import io.shardline.server.transaction.Transaction;
import java.time.Duration;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** What a session is running at this moment, and the ways to stop it. */
public final class Activity {
    private final Session session;
    private final Runnable disconnect;
    private @Nullable Execution current;
    private @Nullable Snapshots snapshots;
    private @Nullable Runnable stopWaiting;
    private boolean currentWrites;
    private long statementNumber;
    private long arrivedNanos;
    private boolean interrupted;
    private @Nullable ErrorCode timeout;
    private boolean repeatable;
    private boolean abandoned;

    Activity(Session session, Runnable disconnect) {
        this.session = session;
        this.disconnect = disconnect;
    }

    void startStatement() {
        statementNumber++;
        arrivedNanos = System.nanoTime();
        interrupted = abandoned;
        timeout = null;
        repeatable = true;
        current = null;
        stopWaiting = null;
    }

    long arrivedNanos() {
        return arrivedNanos;
    }

    /** Starts the statement's next piece of work on the shards. */
    Execution newExecution(Services services, boolean writes) {
        requireNotInterrupted();
        current = new Execution(services, session, arrivedNanos, snapshots);
        currentWrites = writes;
        return current;
    }

    /** Makes the next executions read from these, or from none. */
    void readFrom(@Nullable Snapshots shared) {
        snapshots = shared;
    }

    boolean readsFromSnapshots() {
        return snapshots != null;
    }

    /** Ends the running execution with this error. */
    void fail(SqlException error) {
        if (current != null) {
            current.fail(error);
        }
    }

    /** Whether the statement, if it has failed, has left no trace: no rows sent, and no change that is not undone. */
    boolean isRepeatable() {
        return repeatable;
    }

    void becomeRepeatable() {
        repeatable = true;
    }

    void becomeUnrepeatable() {
        repeatable = false;
    }

    void requireNotInterrupted() {
        if (interrupted) {
            throw ErrorCode.INTERRUPTED.exception();
        }
    }

    /** Interrupts the statement if it takes longer than {@code limit}; zero means no limit. */
    <T> CompletableFuture<T> within(Duration limit, CompletableFuture<T> statement) {
        return within(limit, ErrorCode.QUERY_TIMEOUT, statement);
    }

    <T> CompletableFuture<T> within(Duration limit, ErrorCode late, CompletableFuture<T> statement) {
        if (limit.isZero() || statement.isDone()) {
            return statement;
        }
        Future<?> deadline =
                session.client().loop().schedule(() -> timeOut(late), limit.toNanos(), TimeUnit.NANOSECONDS);
        return statement
                .whenComplete((value, failure) -> deadline.cancel(false))
                .exceptionally(failure -> {
                    SqlException error = Failures.toError(failure);
                    throw timeout != null && error.is(ErrorCode.INTERRUPTED) ? timeout.exception() : error;
                });
    }

    private void timeOut(ErrorCode late) {
        timeout = late;
        interrupt();
    }

    /** For a statement that waits before it reaches the shards: how to end the wait. */
    public void whenInterrupted(Runnable endWait) {
        stopWaiting = endWait;
        if (interrupted) {
            endWait.run();
        }
    }

    /** Stops the running statement, if there is one. A commit is never stopped. */
    void interrupt() {
        interrupted = true;
        if (stopWaiting != null) {
            stopWaiting.run();
        }
        if (current != null) {
            current.interrupt(currentWrites);
        }
    }

    /** The client is gone: stops the running statement, and lets no other start. */
    public void abandon() {
        abandoned = true;
        interrupt();
    }

    void disconnect() {
        disconnect.run();
    }

    /** The running statement, if it arrived before that time and may be part of a deadlock that no server can see. */
    @Nullable
    BlockedStatement blockedSince(long nanos) {
        Transaction transaction = session.transactions().current();
        Execution execution = current;
        if (execution == null || arrivedNanos - nanos > 0 || !execution.isRunning()) {
            return null;
        }
        Set<Link> links = new LinkedHashSet<>(transaction == null ? List.of() : transaction.links());
        for (Pins.Pin pin : session.pins().usedFor(Pins.Use.TABLE_LOCKS)) {
            links.add(new Link(pin.server().rule(), pin.connection().threadId()));
        }
        return links.size() < 2
                ? null
                : new BlockedStatement(
                        client().connectionId(),
                        statementNumber,
                        transaction == null ? session.pins().sinceMillis() : transaction.startMillis(),
                        List.copyOf(links),
                        () -> client().loop().execute(execution::abortAsDeadlock));
    }

    ClientStatus status() {
        Trace trace = session.trace();
        Transaction transaction = session.transactions().current();
        Set<String> servers = new TreeSet<>();
        if (transaction != null) {
            transaction.links().forEach(link -> servers.add(link.server().name()));
        }
        for (Pins.Use use : Pins.Use.values()) {
            session.pins()
                    .usedFor(use)
                    .forEach(pin -> servers.add(pin.server().rule().name()));
        }
        return new ClientStatus(
                client().connectionId(),
                client().login().user(),
                client().host(),
                session.context().database(),
                trace.statement(),
                Duration.ofNanos(System.nanoTime() - trace.sinceNanos()),
                session.transactions().isActive(),
                List.copyOf(servers),
                trace.statementCount());
    }

    /** May be called from any thread. */
    Client client() {
        return session.client();
    }
}
