package io.shardline.migration.cutover;

import io.shardline.catalog.Relocation;
import io.shardline.catalog.move.MoveBook;
import io.shardline.catalog.move.Pause;
import io.shardline.catalog.move.Phase;
import io.shardline.migration.cutover.Cutover.Outcome;
import io.shardline.migration.cutover.Cutover.Step;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One try at a cutover: approach, hold, drain, fence, catch up, commit. Whatever stops it, it leaves no fence standing. */
final class Attempt {
    private static final Logger LOG = LoggerFactory.getLogger(Attempt.class);
    private static final Duration APPROACH_TERM = Duration.ofSeconds(60);
    private static final Duration ANSWER_WAIT = Duration.ofSeconds(5);
    private static final Duration QUIET_WAIT = Duration.ofSeconds(3);
    private static final Duration STREAM_WAIT = Duration.ofSeconds(10);

    /** What earlier tries have shown. */
    static final class Setbacks {
        private static final Duration FIRST_REST = Duration.ofMillis(500);
        private static final int MOST_DOUBLINGS = 4;

        private int vainPauses;
        private boolean locked;

        /** Clients get time to work off what a vain pause has queued. */
        void rest() throws InterruptedException {
            if (vainPauses > 0) {
                Thread.sleep(FIRST_REST.toMillis() << Math.min(vainPauses - 1, MOST_DOUBLINGS));
            }
        }
    }

    /** Why the try cannot go on. */
    private static final class Obstacle extends Exception {
        private static final long serialVersionUID = 1L;

        Obstacle(String reason) {
            super(reason, null, false, false);
        }
    }

    private final MoveBook book;
    private final Relocation relocation;
    private final Proxies proxies;
    private final Setbacks setbacks;
    private final Step catchUp;
    private final PauseLimit limit;
    private @Nullable Deadline held;

    Attempt(MoveBook book, Relocation relocation, Proxies proxies, Setbacks setbacks, Step catchUp, PauseLimit limit) {
        this.book = book;
        this.relocation = relocation;
        this.proxies = proxies;
        this.setbacks = setbacks;
        this.catchUp = catchUp;
        this.limit = limit;
    }

    Outcome run(Pause pause, Step beforeCommit) throws SQLException, InterruptedException {
        if (!pause.approach(APPROACH_TERM)) {
            throw new SQLException(
                    "no cutover can begin, since the move is " + pause.state().phase());
        }
        String reason = "the move was paused or cancelled meanwhile";
        try {
            int answering = approach(pause);
            hold(pause, answering, beforeCommit);
        } catch (Obstacle obstacle) {
            reason = String.valueOf(obstacle.getMessage());
        } catch (SQLException | InterruptedException | RuntimeException e) {
            try {
                pause.settle(relocation);
            } catch (SQLException left) {
                // The proxies take over once the lock is free.
                e.addSuppressed(left);
            }
            throw e;
        }
        Phase phase = pause.settle(relocation);
        if (phase.isCommitted()) {
            return new Outcome.Switched(paused());
        }
        setbacks.vainPauses = held == null ? 0 : setbacks.vainPauses + 1;
        return new Outcome.Undone(reason);
    }

    /** The time since statements were first held. */
    Duration paused() {
        return held == null ? Duration.ZERO : held.elapsed();
    }

    /** Waits, with no statement held, for a moment at which a short pause should do. Gives how many proxies take part. */
    private int approach(Pause pause) throws SQLException, InterruptedException, Obstacle {
        long revision = pause.state().revision();
        Proxies.Roll roll = proxies.await(revision, ANSWER_WAIT);
        if (setbacks.locked) {
            proxies.evictSilent(roll);
        }
        requireNone(PreparedBranches.now(book).await(Deadline.after(QUIET_WAIT)));
        relocation.requireUnchanged();
        closeIn();
        requireNone(proxies.awaitNoObstacle(revision, QUIET_WAIT));
        return roll.reports().size();
    }

    /**
     * Each round has only what arrived during the one before. On a busy machine rounds stay slow until the hold takes the
     * load away, so ever slower ones will do.
     */
    private void closeIn() throws SQLException, InterruptedException, Obstacle {
        Deadline patience = Deadline.after(STREAM_WAIT);
        while (true) {
            Deadline round = Deadline.after(
                    limit.waiting().dividedBy(2).plus(patience.elapsed().dividedBy(4)));
            if (!patience.finishes(catchUp)) {
                throw new Obstacle("the change stream is too far behind");
            }
            if (!round.isOver()) {
                return;
            }
        }
    }

    private void hold(Pause pause, int answering, Step beforeCommit)
            throws SQLException, InterruptedException, Obstacle {
        long revision = pause.state().revision() + 1;
        Deadline drained = Deadline.after(limit.waiting());
        Deadline deadline = Deadline.after(limit.whole());
        if (!pause.hold(limit.whole())) {
            return;
        }
        held = deadline;
        if (!proxies.await(revision, answering, drained)) {
            throw new Obstacle(describeOverrun(
                    limit.waiting(), "transactions or statements on the moving tables did not end in time"));
        }
        LOG.debug("Drained after {}", deadline.elapsed());
        try {
            relocation.fence(deadline.left());
        } catch (SQLException e) {
            if (!deadline.isOver()) {
                throw new Obstacle("the old tables could not be fenced: " + e.getMessage());
            }
            LOG.debug("The fence was given up", e);
            setbacks.locked = true;
            throw overrun("the old tables could not be fenced in time, as happens on a slow server, or while a"
                    + " transaction that has used them stays open");
        }
        LOG.debug("Fenced after {}", deadline.elapsed());
        // No branch that is prepared later can have touched a fenced table.
        Optional<String> branch = PreparedBranches.now(book).await(deadline);
        if (branch.isPresent()) {
            throw overrun(branch.get());
        }
        if (!deadline.finishes(catchUp)) {
            throw overrun("the change stream did not catch up in time");
        }
        LOG.debug("Caught up after {}", deadline.elapsed());
        beforeCommit.run();
        pause.commit();
    }

    private Obstacle overrun(String cause) {
        return new Obstacle(describeOverrun(limit.whole(), cause));
    }

    static String describeOverrun(Duration allowed, String cause) {
        return "it overran the " + allowed.toMillis() + " ms that --max-pause allows: " + cause;
    }

    private static void requireNone(Optional<String> obstacle) throws Obstacle {
        if (obstacle.isPresent()) {
            throw new Obstacle(obstacle.get());
        }
    }
}
