package io.shardline.migration.derived;

import com.google.common.base.Stopwatch;
import com.google.common.collect.Comparators;
import com.google.common.collect.Sets;
import io.shardline.config.Refresh;
import io.shardline.config.Schedule;
import io.shardline.migration.copy.Checkpoints;
import io.shardline.migration.stream.LostPositionException;
import io.shardline.migration.stream.UnreadableChangeException;
import io.shardline.migration.table.Part;
import io.shardline.migration.verify.report.Words;
import io.shardline.routing.lex.SqlText;
import io.shardline.routing.schema.DerivedTable;
import io.shardline.routing.schema.Topology;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The work on one build, from its bookmark until its plan changes or something fails. One thing happens at a time. */
final class Course implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(Course.class);
    private static final Duration ROUND = Duration.ofMillis(50);
    private static final Duration STORE_WHEN_BUSY = Duration.ofSeconds(1);
    private static final Duration STORE_WHEN_IDLE = Duration.ofSeconds(10);

    private final Work work;
    private final Keeper keeper;
    private final Plan plan;
    private final String basis;
    private final Checkpoints checkpoints;
    private final Tracker tracker;
    private final Stopwatch stored = Stopwatch.createStarted();
    private Topology topology;
    private long storedBatch;
    private long sweptAtMillis;

    /** @param topology the one that the plan comes from */
    Course(Work work, Topology topology) {
        this.work = work;
        this.keeper = work.keeper();
        this.plan = work.plan();
        this.basis = plan.basis();
        this.topology = topology;
        this.checkpoints = new Checkpoints(Bookmark.idOf(plan.table()));
        Refresh refresh = plan.rule().refresh();
        this.tracker = refresh instanceof Refresh.Full full
                ? new Snapshots(work, full.schedule())
                : refresh instanceof Refresh.Incremental incremental
                        ? new Increments(work, incremental.schedule())
                        : new Following(work);
    }

    /**
     * Gives whether a new build is wanted.
     *
     * @param former the plan of the course before
     */
    boolean run(@Nullable Plan former) throws SQLException, InterruptedException {

        for (String server : plan.targetServers()) {
            Checkpoints.prepare(work.servers(), server);
        }
        Bookmark found = checkpoints
                .open(work.servers(), plan.targetServers(), Bookmark.NONE.text())
                .map(Bookmark::parse)
                .orElse(Bookmark.NONE);
        try {
            Set<Part> gained = gainedSince(former, found);
            Bookmark start = found.basis().equals(basis) || !gained.isEmpty() ? found : Bookmark.NONE;
            if (start.sweeping() && tracker instanceof Snapshots && plan.build().isComplete()) {
                return true;
            }
            tracker.begin(start.place());
            if (!gained.isEmpty() && !((Following) tracker).adopt(gained)) {
                return forget("its sources have new tables");
            }
            sweptAtMillis = start.place().isEmpty() ? System.currentTimeMillis() : start.sweptAtMillis();
            if (!gained.isEmpty()) {
                store(start.sweeping(), start.sweptTo());
            }
            if (start.sweeping() && !sweep(start.sweptTo())) {
                return false;
            }
            return plan.build().isComplete() ? follow() : publish();
        } catch (LostPositionException e) {
            return forget(String.valueOf(e.getMessage()));
        } catch (UnreadableChangeException e) {
            LOG.debug("The log does not name the rows of a change", e);
            return forget("a source was changed by DDL, or by a write that was not logged as rows");
        }
    }

    /** The tables that the sources have gained since the bookmark, as time-split ones do, if nothing else has changed. */
    private Set<Part> gainedSince(@Nullable Plan former, Bookmark found) {
        return former != null
                        && tracker instanceof Following
                        && plan.sourceParts().containsAll(former.sourceParts())
                        && plan.sourceServers().equals(former.sourceServers())
                        && found.basis().equals(plan.basis(former.sourceParts()))
                ? Sets.difference(plan.sourceParts(), former.sourceParts())
                : Set.of();
    }

    private boolean forget(String reason) throws SQLException, InterruptedException {
        LOG.warn("The derived table {} is compared with its SELECT anew, since {}", plan.table(), reason);
        checkpoints.store(Bookmark.NONE.text());
        // DDL reaches one physical table after another.
        Thread.sleep(ROUND.toMillis());
        return false;
    }

    /** False if the plan has changed. */
    private boolean sweep(List<String> passed) throws SQLException, InterruptedException {
        LOG.info("{} the derived table {}", plan.build().isComplete() ? "Mending" : "Building", plan.table());
        Sweep sweep =
                new Sweep(work, passed, passed.isEmpty() ? 0 : keeper.status().builtRows());
        while (!sweep.hasEnded()) {
            tracker.round(Duration.ZERO);
            sweep.step();
            if (!planHolds()) {
                return false;
            }
            store(!sweep.hasEnded(), sweep.passed());
            keeper.progressed(null, sweep.written(), tracker.hasKeptUp() && !sweep.hasEnded());
        }
        return true;
    }

    private boolean publish() throws SQLException, InterruptedException {
        DerivedTable.Build serving = plan.table().serving();
        if (serving != null && serving.table().problem() == null) {
            // Waits for LOCK TABLES, whose holder could not read the new build, and holds up no reader.
            work.clients()
                    .execute("DELETE FROM " + SqlText.quoteName(serving.table().name()) + " WHERE FALSE");
        }
        if (tracker instanceof Following || tracker.asOf() == null) {
            tracker.catchUp();
        }
        if (planHolds()) {
            store(false, List.of());
            work.office().seat().confirm();
            work.clients().execute(plan.definition().publish(plan.name()));
            LOG.info("Clients now read {} as {}", plan.name(), plan.table());
            keeper.countBatch();
            keeper.progressed(tracker.asOf(), 0, true);
            keeper.swapped();
        }
        return false;
    }

    private boolean follow() throws SQLException, InterruptedException {
        Errand errand = null;
        Long asked = null;
        while (true) {
            keeper.restsUntil(tracker.nextRun());
            tracker.round(errand == null ? ROUND : Duration.ZERO);
            Map.Entry<Long, Request> request = keeper.inbox().next();
            if (request != null && asked == null && !keeper.sourcesAreBusy()) {
                if (isFullRefresh(request.getValue())) {
                    keeper.awaitSwap(request.getKey());
                    return true;
                }
                asked = request.getKey();
                errand = new Errand(work, tracker, request.getValue());
            } else if (errand == null && tracker instanceof Snapshots && isDue(tracker.nextRun())) {
                return true;
            } else if (errand == null && keeper.mayReconcile() && isDue(nextReconciliation())) {
                errand = new Errand(work, tracker, new Request(plan.table().name(), Request.Kind.REPAIR, null));
            }
            Answer answer = errand == null ? null : errand.step();
            if (!planHolds()) {
                return false;
            }
            errand = answer == null ? errand : null;
            keeper.progressed(tracker.asOf(), 0, errand == null && tracker.hasKeptUp());
            if (answer != null && asked != null) {
                keeper.inbox().answer(asked, answer);
                asked = null;
            } else if (answer != null && answer.rows() > 0) {
                LOG.warn("Repaired {} of the derived table {}", Words.count(answer.rows(), "row"), plan.table());
            }
            boolean busy = storedBatch != keeper.status().batch();
            if (stored.elapsed().compareTo(busy ? STORE_WHEN_BUSY : STORE_WHEN_IDLE) > 0) {
                store(false, List.of());
                if (!busy) {
                    work.clients().release();
                }
            }
        }
    }

    private boolean isFullRefresh(Request request) {
        return tracker instanceof Snapshots && request.kind() == Request.Kind.REFRESH && request.days() == null;
    }

    private boolean isDue(Instant time) {
        return time.isBefore(Instant.now()) && !keeper.sourcesAreBusy();
    }

    /** A full refresh leaves nothing to reconcile. */
    private Instant nextReconciliation() {
        Schedule schedule = plan.rule().reconcile();
        Instant swept = Instant.ofEpochMilli(sweptAtMillis);
        return schedule == null || tracker instanceof Snapshots
                ? Instant.MAX
                : schedule.after(Comparators.max(
                        swept, Objects.requireNonNullElse(keeper.status().reconciledAt(), swept)));
    }

    /** Asked after work and before it is recorded, since the proxy may have done the work under a newer topology. */
    private boolean planHolds() {
        Topology now = work.office().topology();
        if (now == topology) {
            return true;
        }
        topology = now;
        Plan next = keeper.planIn(now);
        return next != null && plan.continuesAs(next) && plan.unfinishedIn(now) == null;
    }

    private void store(boolean sweeping, List<String> sweptTo) throws SQLException {
        storedBatch = keeper.status().batch();
        checkpoints.store(new Bookmark(basis, tracker.place(), sweeping, sweptTo, sweptAtMillis).text());
        stored.reset().start();
    }

    @Override
    public void close() {
        tracker.close();
        checkpoints.close();
    }
}
