package io.shardline.migration.copy;

import com.google.common.collect.Maps;
import com.google.common.collect.Sets;
import com.google.common.util.concurrent.Uninterruptibles;
import io.shardline.config.Daemons;
import io.shardline.migration.stream.LostPositionException;
import io.shardline.migration.stream.Position;
import io.shardline.migration.stream.SourceLog;
import io.shardline.migration.stream.UnreadableChangeException;
import io.shardline.migration.table.Dataset;
import io.shardline.migration.table.Part;
import io.shardline.migration.table.ServerPools;
import io.shardline.migration.table.Transfer;
import io.shardline.migration.table.UnfitDataException;
import io.shardline.routing.placement.MissingPeriods;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Makes targets equal to their sources, and keeps them so. It only reads the sources' tables, without locks.
 *
 * <p>A failure of a server is logged, and the flow resumes from its last checkpoint, as it does in a new process. If a
 * log no longer reaches back that far, it compares all rows again. What no retry can mend stops it, and the methods that
 * wait or report then throw a {@link FlowException}. Only one process at a time may run a flow.
 */
public final class Flow implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(Flow.class);
    private static final long FIRST_RETRY_MILLIS = 50;
    private static final long LONGEST_RETRY_MILLIS = 3_000;
    private static final Duration FOREVER = Duration.ofDays(36_500);
    private static final long STOP_MILLIS = 5_000;

    public interface Work<T> {
        T run() throws SQLException, InterruptedException;
    }

    private final ServerPools servers;
    private final String id;
    private final List<Transfer> transfers;
    private final Set<String> sources;
    private final Set<String> targets;
    private final Set<String> all;
    private final Controls controls = new Controls();

    private volatile @Nullable Checkpoint beginning;
    private @Nullable Thread thread;
    private @Nullable Attempt attempt;
    private @Nullable FlowException failure;
    private long retryMillis = FIRST_RETRY_MILLIS;

    /** @param id under which its checkpoint is stored */
    public Flow(ServerPools servers, String id, List<Feed> feeds) {
        this.servers = servers;
        this.id = id;
        this.transfers = Feed.transfers(servers, feeds);
        this.sources = serversOf(Transfer::source);
        this.targets = serversOf(Transfer::target);
        this.all = Sets.union(sources, targets);
    }

    private Set<String> serversOf(Function<Transfer, Dataset> side) {
        return transfers.stream()
                .flatMap(transfer -> side.apply(transfer).parts().stream())
                .map(Part::server)
                .collect(Collectors.toCollection(TreeSet::new));
    }

    /** Where the logs of these servers end now, as one line for {@link #beginAt}. One without a log is left out. */
    public static String mark(ServerPools servers, Collection<String> names) throws SQLException {
        Map<String, Position> ends = new HashMap<>();
        for (String server : names) {
            SourceLog log = new SourceLog(servers, server);
            if (log.isOn()) {
                ends.put(server, log.end());
            }
        }
        return Position.text(ends);
    }

    /**
     * Says that the targets differ from the sources only in rows that have changed since a {@link #mark}, so that {@link
     * #start} need not copy. No XA branch that wrote to a source may have been prepared at the mark. A flow that has a
     * checkpoint goes on from that.
     */
    public void beginAt(String mark) {
        Map<String, Position> marked = Position.parseAll(mark);
        if (marked.keySet().containsAll(sources)) {
            beginning = Checkpoint.beginning(Maps.filterKeys(marked, sources::contains), true);
        }
    }

    private Map<String, Position> ends(Set<String> streamed) throws SQLException {
        Map<String, Position> ends = new HashMap<>();
        for (String server : streamed) {
            ends.put(server, new SourceLog(servers, server).end());
        }
        return ends;
    }

    /** Begins or resumes, in the background. It may be called again once the flow has failed or been closed. */
    public void start(Throttle throttle) {
        transfers.forEach(transfer -> transfer.source().requireKey());
        launch(throttle, sources);
    }

    /** Like {@link #start}, for sources that nobody writes to: it only copies, and needs neither a binary log nor a key. */
    public void startOffline(Throttle throttle) {
        launch(throttle, Set.of());
    }

    private synchronized void launch(Throttle throttle, Set<String> streamed) {
        if (thread != null && failure == null) {
            throw new IllegalStateException("flow " + id + " is running");
        }
        controls.throttle(throttle);
        failure = null;
        thread = Daemons.thread("shardline-flow", () -> supervise(streamed));
        thread.start();
    }

    private void supervise(Set<String> streamed) {
        boolean anew = false;
        try {
            while (true) {
                try {
                    if (anew) {
                        forget();
                        anew = false;
                    }
                    attempt(streamed);
                } catch (LostPositionException e) {
                    anew = true;
                    LOG.warn("Comparing all rows again, since {}", e.getMessage());
                    controls.waitingFor(Controls.Cause.LOST_POSITION, "a new copy, since " + e.getMessage());
                    controls.report(false, 0, 0, null);
                    backOff();
                } catch (SQLException e) {
                    if (Thread.interrupted()) {
                        return;
                    }
                    LOG.warn("Moving rows failed, and will be tried again: {}", e.getMessage());
                    controls.waitingFor(Controls.Cause.FAILURE, "a failure to pass: " + e.getMessage());
                    backOff();
                }
            }
        } catch (InterruptedException closed) {
            LOG.debug("Flow {} has been closed", id);
        } catch (FlowException e) {
            stop(e);
        } catch (UnreadableChangeException | UnfitDataException | MissingPeriods e) {
            stop(new FlowException(String.valueOf(e.getMessage()), e));
        } catch (RuntimeException | Error e) {
            if (!Thread.currentThread().isInterrupted()) {
                LOG.error("Flow {} has failed", id, e);
            }
            stop(new FlowException("moving rows failed: " + e, e));
        }
    }

    private void attempt(Set<String> streamed) throws SQLException, InterruptedException {
        for (String server : targets) {
            Checkpoints.prepare(servers, server);
        }
        for (String server : streamed) {
            new SourceLog(servers, server).prepare();
        }
        try (Checkpoints checkpoints = new Checkpoints(id)) {
            Checkpoint start = checkpoints
                    .open(servers, targets, Checkpoint.nothingDone())
                    .map(Checkpoint::parse)
                    .orElse(beginning);
            if (start == null || !start.positions().keySet().equals(streamed)) {
                start = Checkpoint.beginning(ends(streamed), false);
                checkpoints.store(start.text());
            }
            try (Attempt running = new Attempt(servers, transfers, all, controls, checkpoints, start)) {
                publish(running);
                try {
                    running.run(this::recovered);
                } finally {
                    publish(null);
                }
            }
        }
    }

    private void recovered() {
        retryMillis = FIRST_RETRY_MILLIS;
        controls.waitingFor(Controls.Cause.FAILURE, null);
    }

    private void backOff() throws InterruptedException {
        Thread.sleep(retryMillis);
        retryMillis = Math.min(LONGEST_RETRY_MILLIS, retryMillis * 2);
        for (String server : all) {
            try {
                servers.relocate(server);
            } catch (SQLException e) {
                LOG.debug("Server {} is still away", server, e);
            }
        }
    }

    private synchronized void publish(@Nullable Attempt running) {
        if (Thread.currentThread().equals(thread)) {
            attempt = running;
            notifyAll();
        }
    }

    private synchronized void stop(FlowException cause) {
        if (Thread.currentThread().equals(thread)) {
            failure = cause;
            notifyAll();
        }
    }

    /** Whether every row has been copied, after waiting at most this long. */
    public boolean awaitCopied(Duration limit) throws InterruptedException {
        return await(limit, Attempt::awaitCopied);
    }

    /** Returns once the copy is done, and all that was committed on the sources before this call has been applied. */
    public void catchUp() throws InterruptedException {
        catchUp(FOREVER);
    }

    /** Like {@link #catchUp()}; false if that takes longer than this. */
    public boolean catchUp(Duration limit) throws InterruptedException {
        return await(limit, Attempt::catchUp);
    }

    private interface Wait {
        boolean until(Attempt attempt, long deadlineNanos) throws InterruptedException;
    }

    private boolean await(Duration limit, Wait wait) throws InterruptedException {
        long deadline = System.nanoTime() + limit.toNanos();
        for (Attempt running = attemptAfter(null, deadline);
                running != null;
                running = attemptAfter(running, deadline)) {
            if (wait.until(running, deadline)) {
                return true;
            }
        }
        return false;
    }

    /** Null if the deadline passes first. */
    private synchronized @Nullable Attempt attemptAfter(@Nullable Attempt ended, long deadlineNanos)
            throws InterruptedException {
        while (true) {
            throwFailure();
            if (thread == null) {
                throw new FlowException("flow " + id + " is not running", null);
            }
            if (attempt != null && !attempt.equals(ended)) {
                return attempt;
            }
            if (deadlineNanos - System.nanoTime() <= 0) {
                return null;
            }
            TimeUnit.NANOSECONDS.timedWait(this, deadlineNanos - System.nanoTime());
        }
    }

    private synchronized void throwFailure() {
        if (failure != null) {
            throw failure;
        }
    }

    public Progress progress() {
        throwFailure();
        return controls.progress();
    }

    public void throttle(Throttle throttle) {
        controls.throttle(throttle);
    }

    /** Changes are still applied while the copy is paused. */
    public void pauseCopy(boolean paused) {
        controls.pause(paused);
    }

    /**
     * From the next {@link #catchUp} on, readers of a target server never see part of a transaction. A large backlog is
     * then applied in one transaction on each server, and so more slowly.
     */
    public void expectReaders() {
        controls.expectReaders();
    }

    /** Runs work while the flow neither reads sources nor writes targets. It must not wait for the flow. */
    public <T> T exclusively(Work<T> work) throws SQLException, InterruptedException {
        controls.roundLock().lockInterruptibly();
        try {
            return work.run();
        } finally {
            controls.roundLock().unlock();
        }
    }

    /** Stops the flow, and makes the next {@link #start} compare all rows again. */
    public void copyAgain() throws SQLException {
        close();
        forget();
    }

    /** Leaves a checkpoint with no positions, so that no later process takes up an old {@link #mark} instead. */
    private void forget() throws SQLException {
        for (String server : targets) {
            Checkpoints.prepare(servers, server);
            servers.with(server, connection -> Checkpoints.store(connection, id, 0, Checkpoint.nothingDone()));
        }
    }

    /** Deletes the checkpoint of a flow that is not running, from those of these servers that have it. */
    public static void discard(ServerPools servers, Collection<String> names, String id) throws SQLException {
        for (String server : names) {
            servers.with(server, connection -> Checkpoints.delete(connection, id));
        }
    }

    /** Stops it. Nothing is committed to a target afterwards, and the checkpoint stays. */
    @Override
    public void close() {
        Thread running;
        Attempt current;
        synchronized (this) {
            running = thread;
            current = attempt;
            thread = null;
            attempt = null;
            notifyAll();
        }
        if (running != null) {
            running.interrupt();
            if (current != null) {
                // The thread may be waiting for a server, and the workers must not go on meanwhile.
                current.close();
            }
            Uninterruptibles.joinUninterruptibly(running, Duration.ofMillis(STOP_MILLIS));
        }
    }
}
