package io.shardline.migration.reshard;

import io.shardline.catalog.PeriodsChangedException;
import io.shardline.catalog.Relocation;
import io.shardline.catalog.move.Move;
import io.shardline.catalog.move.MoveBook;
import io.shardline.catalog.move.Phase;
import io.shardline.catalog.move.Wish;
import io.shardline.migration.copy.Feed;
import io.shardline.migration.copy.Flow;
import io.shardline.migration.copy.FlowException;
import io.shardline.migration.cutover.Cutover;
import io.shardline.migration.cutover.PauseLimit;
import io.shardline.migration.table.ServerPools;
import io.shardline.routing.placement.MissingPeriods;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** The steps of a move during which rows flow: copy, verify, shift the reads, cut over. */
final class Passage {
    private static final List<Integer> SHARES = List.of(5, 20, 50, 100);
    private static final int MOST_COPIES = 3;

    /** For a flow to read in its checkpoint that the copy is done. */
    private static final Duration CHECKPOINT_WAIT = Duration.ofSeconds(10);

    private final Runner.Post post;
    private final Console console;
    private final MoveBook book;
    private final Relocation relocation;
    private final Conduct conduct;

    /** When the reads had been shifted, and a cutover was first tried. */
    private @Nullable Long cuttingSinceNanos;

    Passage(Runner.Post post, MoveBook book, Relocation relocation, Conduct conduct) {
        this.post = post;
        this.console = post.console();
        this.book = book;
        this.relocation = relocation;
        this.conduct = conduct;
    }

    private static String flowId(MoveBook book) {
        return "move-" + book.plan().generation();
    }

    static void discardFlow(ServerPools servers, MoveBook book) throws SQLException {
        Flow.discard(servers, book.servers(), flowId(book));
    }

    void advance(Step last) throws SQLException, InterruptedException {
        Move move = book.read();
        if (move.wish() == Wish.CANCEL) {
            throw new Oversight.Cancelled();
        }
        if (move.phase() == Phase.PREPARING) {
            console.say(book.plan().rollback() ? "Rolling back to the old tables" : "Creating the shadow tables");
            // A runner may have died before every server had the record.
            book.begin(move.runnerState());
            try (Cutover cutover = new Cutover(book, relocation, () -> {})) {
                cutover.awaitProxies();
            }
            relocation.createShadows();
            book.enter(Phase.COPYING);
        } else if (move.phase() == Phase.READY
                && (last == Step.VERIFY || Notes.of(move).offline())) {
            // Offline, only a running process notices a write that slips past the proxies.
            book.enter(Phase.VERIFYING);
        }
        if (last != Step.START) {
            flowDespiteSetbacks(last);
        }
    }

    private void flowDespiteSetbacks(Step last) throws SQLException, InterruptedException {
        int copies = 1;
        boolean afresh = false;
        MissingPeriods missing = null;
        while (true) {
            try {
                followPeriods(missing);
                flowUntil(last, afresh);
                return;
            } catch (PeriodsChangedException e) {
                afresh = false;
                notePeriod(String.valueOf(e.getMessage()));
            } catch (FlowException e) {
                afresh = e.needsNewCopy();
                if (e.getCause() instanceof MissingPeriods wanted) {
                    missing = wanted;
                    notePeriod(wanted.database() + "." + wanted.table() + " has a row of a new period");
                } else if (afresh && copies++ < MOST_COPIES) {
                    console.say("The copy is begun again: " + e.getMessage());
                } else {
                    throw e;
                }
            }
        }
    }

    private void notePeriod(String news) throws SQLException {
        if (cuttingSinceNanos != null
                && System.nanoTime() - cuttingSinceNanos
                        > conduct.cutoverTimeout().toNanos()) {
            book.setReadPercent(0);
            throw new ReshardException("new periods have kept coming, and --cutover-timeout has passed: " + news);
        }
        console.say("Adding to the shadow tables, since " + news);
        if (Notes.of(book.read()).offline() && book.read().phase() == Phase.READY) {
            book.enter(Phase.VERIFYING);
        }
    }

    private void followPeriods(@Nullable MissingPeriods missing) throws SQLException {
        if (relocation.hasPeriods()) {
            if (book.read().state().readPercent() > 0) {
                book.setReadPercent(0);
            }
            relocation.followPeriods(missing);
        }
    }

    private PauseLimit pauseLimit() {
        Duration given = conduct.maxPause();
        return given == null ? PauseLimit.byDefault(relocation) : PauseLimit.of(given);
    }

    private void flowUntil(Step last, boolean afresh) throws SQLException, InterruptedException {
        Move move = book.read();
        Notes notes = Notes.of(move);
        List<Feed> feeds = Feeds.of(relocation, post.servers());
        try (Flow flow = new Flow(post.servers(), flowId(book), feeds)) {
            Cutover.Step catchUp = notes.offline() ? () -> {} : flow::catchUp;
            try (Cutover cutover = new Cutover(book, relocation, catchUp, pauseLimit())) {
                // Without a stream, a copy counts only if writes have been refused ever since it began.
                if (afresh || (notes.offline() && !move.state().writesStopped())) {
                    book.enter(Phase.COPYING);
                    flow.copyAgain();
                } else if (notes.mark() != null && book.plan().rollback()) {
                    flow.beginAt(notes.mark());
                }
                if (notes.offline()) {
                    console.say("Stopping writes to the moving tables, until the cutover or '"
                            + console.command("cancel") + "'");
                    cutover.stopWrites();
                    flow.startOffline(notes.throttle());
                } else {
                    flow.start(notes.throttle());
                }
                new Course(
                                flow,
                                cutover,
                                new Oversight(post, book, flow, notes),
                                new Verification(post, feeds, catchUp::run))
                        .run(last);
            }
        }
    }

    /** With the flow running. */
    private final class Course {
        private final Flow flow;
        private final Cutover cutover;
        private final Oversight oversight;
        private final Verification verification;

        Course(Flow flow, Cutover cutover, Oversight oversight, Verification verification) {
            this.flow = flow;
            this.cutover = cutover;
            this.oversight = oversight;
            this.verification = verification;
        }

        void run(Step last) throws SQLException, InterruptedException {
            do {
                copy();
                if (last == Step.COPY) {
                    return;
                }
                if (book.read().phase() != Phase.READY) {
                    relocation.requireSamePeriods();
                    verification.run(oversight);
                    book.enter(Phase.READY);
                }
            } while (last == Step.CUTOVER && !(shiftReads() && cutOver()));
        }

        private void copy() throws SQLException, InterruptedException {
            long started = System.nanoTime();
            long applied = 0;
            boolean copiedBefore = book.read().phase() != Phase.COPYING
                    || (book.plan().rollback() && oversight.notes().mark() != null);
            if (!flow.awaitCopied(copiedBefore ? CHECKPOINT_WAIT : Duration.ZERO)) {
                book.enter(Phase.COPYING);
                console.say(
                        "Copying the rows (" + Status.describe(oversight.notes().throttle()) + ")");
                do {
                    oversight.check();
                } while (!flow.awaitCopied(Oversight.TICK));
                console.say("Copied " + Console.tally(flow.progress().rowsCopied(), "row", started));
                started = System.nanoTime();
                applied = flow.progress().changesApplied();
            }
            if (!oversight.notes().offline()) {
                console.say("Catching up with the writes");
                oversight.await(() -> {
                    flow.catchUp();
                    return true;
                });
                console.say("Caught up with "
                        + Console.tally(flow.progress().changesApplied() - applied, "change", started));
            }
            oversight.checkNow();
            if (oversight.takeCopiedAnew() || book.read().phase() == Phase.COPYING) {
                book.enter(Phase.VERIFYING);
            }
        }

        /** False if the shadows have to be verified again. */
        private boolean shiftReads() throws SQLException, InterruptedException {
            // A rollback is in a hurry, and returns to tables that have served before.
            boolean gradually = !oversight.notes().offline() && !book.plan().rollback() && cuttingSinceNanos == null;
            int share = book.read().state().readPercent();
            long since = System.nanoTime() - conduct.shiftTime().toNanos();
            for (oversight.check(); !isSetBack(); oversight.rest(conduct.shiftTime())) {
                Integer held = oversight.notes().heldShare();
                int wanted = held == null ? share : held;
                if (held == null
                        && !oversight.isPaused()
                        && System.nanoTime() - since >= conduct.shiftTime().toNanos()) {
                    int present = share;
                    wanted = SHARES.stream()
                            .filter(next -> gradually && next > present)
                            .findFirst()
                            .orElse(-1);
                    if (wanted < 0) {
                        return true;
                    }
                }
                if (wanted != share) {
                    console.say("Shifting " + wanted + "% of the reads to the new layout");
                    flow.expectReaders();
                    cutover.shiftReads(wanted);
                    share = wanted;
                    since = System.nanoTime();
                }
            }
            return false;
        }

        private boolean isSetBack() throws SQLException {
            return oversight.takeCopiedAnew() && book.enter(Phase.COPYING);
        }

        /** False if the shadows have to be verified again. */
        private boolean cutOver() throws SQLException, InterruptedException {
            PauseLimit limit = pauseLimit();
            console.say(
                    limit.isStretched()
                            ? "Cutting over, which may hold statements for " + Console.time(limit.whole())
                                    + ", since there are so many tables to rename"
                            : "Cutting over");
            cuttingSinceNanos = Objects.requireNonNullElse(cuttingSinceNanos, System.nanoTime());
            for (long left = conduct.cutoverTimeout().toNanos(); ; ) {
                oversight.awaitUnpaused();
                if (isSetBack() || oversight.notes().heldShare() != null) {
                    return false;
                }
                long started = System.nanoTime();
                Cutover.Outcome outcome = tryCutover();
                if (outcome instanceof Cutover.Outcome.Switched switched) {
                    console.say("Cut over, with a pause of " + Console.time(switched.pause()));
                    return true;
                }
                String reason = ((Cutover.Outcome.Undone) outcome).reason();
                left -= System.nanoTime() - started;
                if (left <= 0) {
                    cutover.shiftReads(0);
                    throw new ReshardException("the cutover was undone, and --cutover-timeout has passed: " + reason);
                }
                console.say("The cutover was undone, and is tried again: " + reason);
            }
        }

        private Cutover.Outcome tryCutover() throws SQLException, InterruptedException {
            markForRollback();
            try (Halt halt = new Halt(flow)) {
                Cutover.Outcome outcome = cutover.cutOver(halt::begin);
                if (outcome instanceof Cutover.Outcome.Undone) {
                    halt.lift();
                }
                return outcome;
            }
        }

        /** A stream re-reads the rows that the log names, so a mark from a little before the commit point is as good. */
        private void markForRollback() throws SQLException {
            if (book.plan().rollback()) {
                return;
            }
            Set<String> servers = relocation.tables().stream()
                    .flatMap(table -> table.shadowed().physicalTables().stream())
                    .map(table -> table.shard().server())
                    .collect(Collectors.toSet());
            String mark = oversight.notes().offline() ? null : Flow.mark(post.servers(), servers);
            Notes.edit(book, notes -> notes.marked(mark));
        }
    }
}
