package io.shardline.migration.copy;

import com.google.common.base.Throwables;
import io.shardline.config.Daemons;
import io.shardline.migration.stream.ChangeStream;
import io.shardline.migration.stream.Changes;
import io.shardline.migration.stream.Position;
import io.shardline.migration.stream.SourceLog;
import io.shardline.migration.stream.Watch;
import io.shardline.migration.table.ServerPools;
import io.shardline.migration.table.Transfer;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** A flow at work, from a checkpoint until the first failure of any of its threads. Its caller's thread runs the rounds. */
final class Attempt implements AutoCloseable {
    /** Changes gather for this long unless someone waits for them; longer during the copy, which a round interrupts. */
    private static final Duration ROUND = Duration.ofMillis(50);

    private static final Duration ROUND_WHILE_COPYING = Duration.ofMillis(400);
    private static final Duration CLASH_PAUSE = Duration.ofMillis(5);
    private static final long SAMPLE_NANOS = TimeUnit.MILLISECONDS.toNanos(250);
    private static final long CHECKPOINT_NANOS = TimeUnit.SECONDS.toNanos(1);
    private static final long POLL_MILLIS = 10;

    /** Where the logs ended at a time. */
    private record Sample(long nanos, long millis, Map<String, Position> ends) {}

    private final ServerPools servers;

    private final Controls controls;
    private final Checkpoints checkpoints;
    private final Checkpoint start;
    private final ChangeStream stream;
    private final Copier copier;
    private final Clashes clashes;
    private final ReplicaLag replicas;
    private final ExecutorService copying =
            Executors.newCachedThreadPool(work -> Daemons.thread("shardline-copy", work));
    private final ExecutorService applying;
    private final Applier applier;
    private final Deque<Sample> samples = new ArrayDeque<>();
    private long sampledNanos = System.nanoTime();
    private long appliedThroughNanos = System.nanoTime();
    private long storedNanos = System.nanoTime();
    private boolean copied;
    private volatile @Nullable Throwable failure;

    private long roundsBegun;
    private long lastCompleteRound;
    private boolean closed;

    Attempt(
            ServerPools servers,
            List<Transfer> transfers,
            Set<String> serverNames,
            Controls controls,
            Checkpoints checkpoints,
            Checkpoint start) {
        this.servers = servers;

        this.controls = controls;
        this.checkpoints = checkpoints;
        this.start = start;

        this.stream = new ChangeStream(
                servers,
                transfers.stream()
                        .map(transfer -> new Watch(
                                transfer.source(),
                                transfer.address(),
                                transfer.target().index() == null,
                                List.of()))
                        .toList(),
                start.positions());
        this.copier = new Copier(servers, transfers, stream, start);
        this.copied = start.copied() && copier.hasEnded();
        this.clashes = new Clashes(transfers);
        this.replicas = new ReplicaLag(servers, serverNames);
        this.applying = Executors.newFixedThreadPool(
                controls.throttle().threads(), work -> Daemons.thread("shardline-apply", work));
        this.applier = new Applier(servers, transfers, applying);
    }

    /**
     * Ends only by an exception.
     *
     * @param stored runs after each checkpoint
     */
    void run(Runnable stored) throws SQLException, InterruptedException {
        controls.report(copied, start.rows(), 0, start.currentAtMillis());
        samples.add(new Sample(sampledNanos, start.currentAtMillis(), stream.ends()));
        stream.start(this::fail);
        if (!copied) {
            inBackground(this::beginCopy);
        }
        try (applier) {
            while (true) {
                stream.awaitWork(
                        !copied && !copier.hasEnded()
                                ? ROUND_WHILE_COPYING
                                : clashes.isEmpty() && !applier.isInStep() ? ROUND : CLASH_PAUSE);
                if (System.nanoTime() - sampledNanos > SAMPLE_NANOS) {
                    sampledNanos = System.nanoTime();
                    samples.add(new Sample(sampledNanos, System.currentTimeMillis(), stream.ends()));
                }
                round(stored);
            }
        }
    }

    private void round(Runnable stored) throws SQLException, InterruptedException {
        long number;
        Changes changes;
        Checkpoint reached;
        controls.roundLock().lockInterruptibly();
        try {
            Throwable cause = failure;
            if (cause != null) {
                throw rethrow(cause);
            }
            number = beginRound();
            changes = stream.take(what -> controls.waitingFor(Controls.Cause.STREAM, what));
            controls.waitingFor(Controls.Cause.STREAM, null);
            clashes.addTo(changes.rows());
            if (applier.isInStep() || changes.rows().stream().anyMatch(rows -> !rows.isEmpty())) {
                clashes.replace(
                        copied && !start.positions().isEmpty()
                                ? applier.inOneStep(stream, changes, controls.isRead())
                                : applier.inBatches(changes));
            }
            boolean ended = copier.hasEnded();
            Sample oldest = passSamples(changes);
            reached = new Checkpoint(
                    changes.resume(),
                    ended,
                    copier.scans(),
                    copier.rows(),
                    oldest == null ? System.currentTimeMillis() : oldest.millis());
        } finally {
            controls.roundLock().unlock();
        }
        if (!clashes.isEmpty()) {
            failOnDuplicates(changes, reached.copied());
        } else if (!applier.isInStep()
                && (reached.copied() != copied || System.nanoTime() - storedNanos > CHECKPOINT_NANOS)) {
            checkpoints.store(reached.text());
            storedNanos = System.nanoTime();
            copied = reached.copied();
            stored.run();
        }
        controls.report(copied, reached.rows(), changes.count(), samples.isEmpty() ? null : reached.currentAtMillis());
        if (copied && clashes.isEmpty() && !applier.isInStep()) {
            controls.waitingFor(Controls.Cause.LOST_POSITION, null);
            completeRound(number);
        }
    }

    /** Drops the samples that these changes reach, and gives the oldest that is left. */
    private @Nullable Sample passSamples(Changes changes) {
        while (!samples.isEmpty() && changes.reaches(samples.getFirst().ends())) {
            appliedThroughNanos = samples.removeFirst().nanos();
        }
        return samples.peekFirst();
    }

    /** The copy goes on while they are few, so that one report has them all. */
    private void failOnDuplicates(Changes changes, boolean copyEnded) {
        Long undecided = changes.undecidedSinceNanos();
        List<String> duplicates =
                clashes.duplicates(undecided == null ? appliedThroughNanos : Math.min(undecided, appliedThroughNanos));
        if (!duplicates.isEmpty() && (copyEnded || clashes.areMany())) {
            throw new FlowException(duplicates);
        }
    }

    private interface Job {
        void run() throws SQLException, InterruptedException;
    }

    private void inBackground(Job job) {
        copying.execute(() -> {
            try {
                job.run();
            } catch (SQLException | InterruptedException | RuntimeException | Error e) {
                fail(e);
            }
        });
    }

    private synchronized void fail(Throwable cause) {
        if (failure == null) {
            failure = cause;
        }
        stream.wake();
    }

    /** Throws an unchecked cause, and gives back any other to be thrown. */
    static SQLException rethrow(Throwable cause) {
        Throwables.throwIfUnchecked(cause);
        return cause instanceof SQLException sql ? sql : new SQLException(cause);
    }

    private void beginCopy() throws SQLException, InterruptedException {
        controls.estimate(copier.estimateRows());
        copier.emptyTargetsWithoutKey();
        if (copier.hasNewSources()) {
            for (String server : start.positions().keySet()) {
                new SourceLog(servers, server).awaitEarlierWork(what -> controls.waitingFor(Controls.Cause.COPY, what));
            }
        }
        for (int worker = controls.throttle().threads(); worker > 0; worker--) {
            inBackground(this::copy);
        }
    }

    private void copy() throws SQLException, InterruptedException {
        while (failure == null && !copier.hasEnded()) {
            Optional<String> behind = replicas.behind(controls.throttle().maxReplicaLag());
            controls.waitingFor(Controls.Cause.COPY, behind.orElse(null));
            int limit = behind.isPresent() || controls.isPaused() || clashes.areMany() ? 0 : controls.bookChunk();
            if (limit == 0) {
                Thread.sleep(POLL_MILLIS);
                continue;
            }
            controls.chunkLock().lockInterruptibly();
            try {
                controls.refund(limit - copier.chunk(limit));
            } catch (SQLException | RuntimeException | Error e) {
                // Before the lock is free, or a round would store a checkpoint past this chunk.
                fail(e);
            } finally {
                controls.chunkLock().unlock();
            }
        }
        controls.waitingFor(Controls.Cause.COPY, null);
        stream.wake();
    }

    private synchronized long beginRound() {
        return ++roundsBegun;
    }

    private synchronized void completeRound(long number) {
        lastCompleteRound = number;
        notifyAll();
    }

    /** Whether the copy ended before the deadline, and before this attempt did. */
    boolean awaitCopied(long deadlineNanos) throws InterruptedException {
        return awaitRound(1, deadlineNanos);
    }

    /** Whether all that is committed now was applied before the deadline, and before this attempt ended. */
    boolean catchUp(long deadlineNanos) throws InterruptedException {
        try {
            if (!stream.awaitRead(stream.ends(), Duration.ofNanos(deadlineNanos - System.nanoTime()))) {
                return false;
            }
        } catch (SQLException e) {
            if (Thread.interrupted()) {
                throw new InterruptedException();
            }
            fail(e);
            return awaitRound(Long.MAX_VALUE, deadlineNanos);
        }
        long next = nextRound();
        stream.wake();
        return awaitRound(next, deadlineNanos);
    }

    private synchronized long nextRound() {
        return roundsBegun + 1;
    }

    private synchronized boolean awaitRound(long number, long deadlineNanos) throws InterruptedException {
        while (lastCompleteRound < number && !closed && deadlineNanos - System.nanoTime() > 0) {
            TimeUnit.NANOSECONDS.timedWait(this, deadlineNanos - System.nanoTime());
        }
        return lastCompleteRound >= number;
    }

    @Override
    public void close() {
        synchronized (this) {
            closed = true;
            notifyAll();
        }
        stream.close();
        applying.shutdownNow();
        Daemons.stop(copying);
        copier.abandon();
        Daemons.stop(applying);
        replicas.close();
    }
}
