package io.shardline.migration.cutover;

import io.shardline.catalog.Relocation;
import io.shardline.catalog.UnreachableException;
import io.shardline.catalog.move.MoveBook;
import io.shardline.catalog.move.Pause;
import io.shardline.config.RulesException;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Takes the proxies from a move's old tables to its new ones. */
public final class Cutover implements AutoCloseable {
    private static final Duration PROXY_WAIT = Duration.ofSeconds(5);
    private static final Duration TAKEOVER_WAIT = Duration.ofSeconds(90);
    private static final Duration RECOVERY_WAIT = Duration.ofSeconds(30);

    /** Work of the runner's that a cutover calls for. It may be called from any thread, and be interrupted. */
    public interface Step {
        void run() throws SQLException, InterruptedException;
    }

    /** What one try has come to. */
    public sealed interface Outcome {
        /** The new rules are live. */
        record Switched(Duration pause) implements Outcome {}

        /** The old tables serve as before, and the move is ready for another try. */
        record Undone(String reason) implements Outcome {}
    }

    private final MoveBook book;
    private final Relocation relocation;
    private final Step catchUp;
    private final PauseLimit limit;
    private final Proxies proxies;
    private final Attempt.Setbacks setbacks = new Attempt.Setbacks();
    private @Nullable ReadGrants grants;
    private @Nullable Standstill standstill;

    /** @param catchUp returns once the shadows hold everything that was committed on the sources before the call */
    public Cutover(MoveBook book, Relocation relocation, Step catchUp) {
        this(book, relocation, catchUp, PauseLimit.byDefault(relocation));
    }

    public Cutover(MoveBook book, Relocation relocation, Step catchUp, PauseLimit limit) {
        this.book = book;
        this.relocation = relocation;
        this.catchUp = catchUp;
        this.limit = limit;
        this.proxies = new Proxies(book);
    }

    /** Completes or undoes a cutover that an earlier runner left, and takes back its read shift. */
    public void settle() throws SQLException, InterruptedException {
        try (Pause pause = takePause()) {
            if (pause.settle(relocation).isAtRest()) {
                book.spread();
            } else if (pause.state().readPercent() > 0) {
                book.setReadPercent(0);
            }
        }
    }

    private Pause takePause() throws SQLException, InterruptedException {
        return Deadline.after(TAKEOVER_WAIT)
                .poll(() -> Pause.take(book))
                .orElseThrow(() -> new SQLException("another process is in the middle of the cutover"));
    }

    /**
     * Waits until every proxy complies with the record as it is now. False if one does not, within a few seconds.
     *
     * @throws RulesException if a proxy could not run the new rules
     */
    public boolean awaitProxies() throws SQLException, InterruptedException {
        return proxies.await(book.read().state().revision(), PROXY_WAIT).isComplete();
    }

    /**
     * Returns once every proxy refuses writes to the moving tables, and has none under way. A write that gets through
     * all the same makes {@link #cutOver} fail.
     */
    public void stopWrites() throws SQLException, InterruptedException {
        if (!book.setWritesStopped(true)) {
            throw new SQLException(
                    "writes cannot be stopped, since the move is " + book.read().phase());
        }
        if (!proxies.await(book.read().state().revision(), RECOVERY_WAIT).isComplete()) {
            book.setWritesStopped(false);
            throw new SQLException("a proxy has not confirmed that writes to the moving tables have ended;"
                    + " look for a frozen proxy, or a transaction that stays open");
        }
        awaitDecisions();
        standstill = Standstill.begin(book, relocation);
    }

    /** Sends this share of reads to the new layout, for as long as this object is open. The move must be ready. */
    public void shiftReads(int percent) throws SQLException, InterruptedException {
        if (percent < 0 || percent > 100) {
            throw new IllegalArgumentException("a percentage of " + percent);
        }
        if (percent > 0 && grants == null) {
            grants = new ReadGrants(book, catchUp);
        }
        if (!book.setReadPercent(percent) && percent > 0) {
            throw new SQLException(
                    "reads cannot be shifted, since the move is " + book.read().phase());
        }
        awaitProxies();
        if (percent == 0) {
            stopGrants();
        }
    }

    /**
     * Tries once. Before it holds any statement it waits for what would outlast the pause, and for longer after each try
     * that was undone.
     *
     * @param beforeCommit runs inside the pause, with the old tables fenced and the shadows complete
     */
    public Outcome cutOver(Step beforeCommit) throws SQLException, InterruptedException {
        setbacks.rest();
        Attempt attempt = new Attempt(book, relocation, proxies, setbacks, catchUp, limit);
        try (Pause pause = takePause()) {
            try {
                return run(attempt, pause, beforeCommit);
            } catch (SQLException | UnreachableException | IllegalStateException e) {
                if (!pause.isLost()) {
                    throw e;
                }
            }
        }
        try (Pause pause = takePause()) {
            return pause.settle(relocation).isCommitted()
                    ? switched(attempt.paused())
                    : new Outcome.Undone(Attempt.describeOverrun(
                            limit.whole(), "this runner was too slow or cut off, so a proxy ended it"));
        }
    }

    private Outcome run(Attempt attempt, Pause pause, Step beforeCommit) throws SQLException, InterruptedException {
        if (pause.settle(relocation).isCommitted()) {
            return switched(Duration.ZERO);
        }
        Standstill stop = standstill;
        if (pause.state().writesStopped() && stop == null) {
            throw new IllegalStateException("another runner stopped the writes");
        }
        Outcome outcome = attempt.run(pause, () -> {
            if (stop != null) {
                stop.requireUnbroken();
            }
            beforeCommit.run();
        });
        return outcome instanceof Outcome.Switched done ? switched(done.pause()) : outcome;
    }

    private Outcome switched(Duration pause) throws SQLException {
        stopGrants();
        book.spread();
        return new Outcome.Switched(pause);
    }

    /** Before a server is given up: waits until no commit that is now under way can need its decision rows. */
    public void awaitDecisions() throws SQLException, InterruptedException {
        Optional<String> left = PreparedBranches.now(book).await(Deadline.after(RECOVERY_WAIT));
        if (left.isPresent()) {
            throw new SQLException(left.get());
        }
    }

    private void stopGrants() {
        if (grants != null) {
            grants.close();
            grants = null;
        }
    }

    /** Shifted reads return to the old layout, since nobody vouches for the new one any more. */
    @Override
    public void close() {
        stopGrants();
    }
}
