package io.shardline.server.move;

import io.shardline.catalog.move.Attendance;
import io.shardline.protocol.ErrorCode;
import io.shardline.routing.control.Control;
import io.shardline.routing.lex.Tokens;
import io.shardline.server.backend.Failures;
import io.shardline.server.control.Reach;
import io.shardline.server.control.Steering;
import io.shardline.server.session.Session;
import io.shardline.server.transaction.Transaction;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * One session's way through the gate. A session is held only where the drain cannot be waiting for it: work that has
 * touched a moving table always runs to its end.
 */
@SuppressWarnings("ReferenceEquality") // Gates, switches and transactions are told apart by identity.
public final class Passage {
    private static final CompletableFuture<Void> DONE = CompletableFuture.completedFuture(null);

    private static final long WATCH_MILLIS = 10;

    /**
     * A statement, a transaction or table locks that are under way.
     *
     * @param involved whether it has touched a moving table
     * @param exposed whether it is a transaction that may yet turn to one
     * @param keepsSnapshot whether a cutover would leave it with a snapshot that lacks rows
     * @param unknown whether it began before the move, so that nobody has watched what it touched
     */
    record Work(
            long connectionId,
            String user,
            long sinceNanos,
            boolean involved,
            boolean exposed,
            boolean keepsSnapshot,
            boolean unknown,
            List<String> threads) {
        /** Whether a cutover should wait for it however long it has run. */
        boolean isAwaited(boolean patient) {
            return involved || (patient && exposed && (keepsSnapshot || unknown));
        }

        @Override
        public String toString() {
            return "connection " + connectionId + " of user '" + user + "' has a long "
                    + (involved ? "statement, transaction or lock on a moving table" : "transaction")
                    + "; let it end, or KILL it through its proxy";
        }
    }

    private final Gatekeeper keeper;
    private final Session session;
    private Gate seen;

    /** The last gate that needed nothing of this session. */
    private @Nullable Gate clear;

    /** Whether the running attempt is the first thing that its transaction has done. */
    private boolean beganEmpty;

    private int depth;
    private long sinceNanos;
    private boolean involved;
    private boolean exposed;
    private boolean unknown;

    /** A transaction whose snapshot is older than the last switch. */
    private @Nullable Transaction outdated;

    Passage(Gatekeeper keeper, Session session) {
        this.keeper = keeper;
        this.session = session;
        this.seen = keeper.gate();
    }

    /** True if a statement can run without {@link #admit}, as it can whenever no move is under way. */
    public boolean isClear(long arrivedNanos) {
        return keeper.gateFor(arrivedNanos) == clear;
    }

    /** Runs a statement, once it may. */
    public <T> CompletableFuture<T> admit(
            Tokens statement, @Nullable Control control, Supplier<CompletableFuture<T>> work) {
        Gate gate = notice();
        if (gate.doubt() != null && !(control instanceof Control.End)) {
            return after(gate.doubt(), statement, control, work);
        }
        requireCurrentSnapshot(statement);
        Steering steering = gate.steering();
        if (steering == null) {
            return work.get();
        }
        if (!isBusy()) {
            sinceNanos = System.nanoTime();
            involved = false;
            exposed = false;
            unknown = false;
        }
        Reach reach = steering.reach();
        boolean concerned = reach.isOpenTo(session.context().user());
        boolean touches = concerned
                && (control instanceof Control.Begin begin ? begin.consistentSnapshot() : reach.covers(statement));
        boolean exposes = concerned && joinsTransaction(control);
        if (gate.hold() != null && !involved && (isUnderWay() ? touches && gate.sealed() : touches || exposes)) {
            keeper.metrics().held();
            return after(gate.hold(), statement, control, work);
        }
        involved |= touches;
        exposed |= exposes;
        depth++;
        return Failures.attempt(work).whenComplete((result, failure) -> depth--);
    }

    /** A transaction may turn to a moving table later, when it has a snapshot and locks and can no longer be held. */
    private boolean joinsTransaction(@Nullable Control control) {
        return session.inTransaction()
                && !(control instanceof Control.End
                        || control instanceof Control.Begin
                        || control instanceof Control.Kill);
    }

    private <T> CompletableFuture<T> after(
            CompletableFuture<Void> wait,
            Tokens statement,
            @Nullable Control control,
            Supplier<CompletableFuture<T>> work) {
        return wait.thenComposeAsync(
                over -> {
                    session.follow(keeper.newest());
                    return admit(statement, control, work);
                },
                session.client().loop());
    }

    /** Takes in what has happened since the session last looked. */
    private Gate notice() {
        Gate gate = keeper.gate();
        if (gate.lastSwitch() != seen.lastSwitch()
                && hasBranches()
                && session.transactions().keepsSnapshot()) {
            outdated = session.transactions().current();
        }
        if (gate.steering() != null && seen.steering() == null) {
            Transaction transaction = session.transactions().current();
            long sinceMillis = transaction != null
                    ? transaction.startMillis()
                    : session.pins().sinceMillis();
            sinceNanos = System.nanoTime() - TimeUnit.MILLISECONDS.toNanos(System.currentTimeMillis() - sinceMillis);
            involved = false;
            unknown = gate.steering().reach().isOpenTo(session.context().user());
            exposed = unknown;
        }
        outdated = outdated == session.transactions().current() ? outdated : null;
        seen = gate;
        clear = gate.isOpen() && outdated == null ? gate : null;
        return gate;
    }

    private void requireCurrentSnapshot(Tokens statement) {
        Reach moved = seen.lastSwitch();
        if (outdated != null && moved != null && moved.covers(statement)) {
            throw ErrorCode.SNAPSHOT_PREDATES_MOVE.exception();
        }
    }

    /** Call before each attempt at a statement. Gives the state of the move, for {@link #hasChangedSince}. */
    public Object startAttempt() {
        beganEmpty = !hasBranches();
        return keeper.gate();
    }

    public boolean hasChangedSince(Object state) {
        return keeper.gate() != state;
    }

    /**
     * Waits for the look at the servers that a missing table has called for. A transaction keeps its lock on the name that
     * it missed, which would keep the cutover from giving that name back. So it starts over, or is a deadlock's victim.
     */
    public CompletableFuture<Void> awaitOutcome(Tokens statement, CompletableFuture<Void> look) {
        if (!hasBranches() || look.isDone()) {
            return look;
        }
        Steering steering = keeper.gate().steering();
        if (steering == null || !steering.holding() || !steering.reach().covers(statement)) {
            return look.copy()
                    .completeOnTimeout(null, WATCH_MILLIS, TimeUnit.MILLISECONDS)
                    .thenComposeAsync(
                            waited -> awaitOutcome(statement, look),
                            session.client().loop());
        }
        return session.transactions().end(false, beganEmpty).thenCompose(ended -> {
            if (!beganEmpty) {
                throw ErrorCode.DEADLOCK.exception();
            }
            return look;
        });
    }

    /** For a statement that met a missing table: throws if that is a fence which nobody is able to settle. */
    public void requireSettled(Tokens statement) {
        Steering steering = keeper.gate().steering();
        if (steering != null
                && steering.move().phase().isPause()
                && steering.reach().covers(statement)) {
            throw ErrorCode.CUTOVER_STUCK.exception(steering.move().plan().home());
        }
    }

    /** Before a statement runs again under newer rules. A transaction that it began starts over with it. */
    public CompletableFuture<Void> resume(Tokens statement) {
        Transaction before = outdated;
        notice();
        if (outdated != null && before == null && beganEmpty) {
            return session.transactions().end(false, true);
        }
        requireCurrentSnapshot(statement);
        return DONE;
    }

    /** The new layout, if this statement is one of the share that is to be tried there. */
    public @Nullable Shift shift(Tokens statement) {
        Gate gate = seen;
        Shift shift = gate.shift();
        Steering steering = gate.steering();
        boolean picked = shift != null
                && steering != null
                && involved
                && gate.hold() == null
                && statement.is(0, "SELECT")
                && !session.inTransaction()
                && session.pins().isEmpty()
                && shift.serves(session.generation(), session.context().user().name())
                && ThreadLocalRandom.current().nextInt(100)
                        < steering.move().state().readPercent();
        return picked ? shift : null;
    }

    @Nullable
    Work work() {
        notice();
        if (!isBusy()) {
            return null;
        }
        Transaction transaction = session.transactions().current();
        return new Work(
                session.client().connectionId(),
                session.context().user().name(),
                sinceNanos,
                involved,
                exposed,
                session.transactions().keepsSnapshot(),
                unknown,
                transaction == null
                        ? List.of()
                        : transaction.links().stream()
                                .map(link -> Attendance.thread(link.server().name(), link.threadId()))
                                .toList());
    }

    private boolean isBusy() {
        return depth > 0 || isUnderWay();
    }

    /** Whether the session may hold locks. */
    private boolean isUnderWay() {
        return hasBranches() || session.lockedTables() != null;
    }

    private boolean hasBranches() {
        Transaction transaction = session.transactions().current();
        return transaction != null && transaction.hasBranches();
    }

    public void close() {
        keeper.forget(session.client().loop(), this);
    }
}
