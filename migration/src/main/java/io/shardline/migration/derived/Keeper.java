package io.shardline.migration.derived;

import com.google.common.base.Stopwatch;
import com.google.common.collect.Iterables;
import com.google.common.util.concurrent.Uninterruptibles;
import io.shardline.catalog.derived.Status;
import io.shardline.config.BuildName;
import io.shardline.config.Daemons;
import io.shardline.migration.copy.Flow;
import io.shardline.routing.derived.Definition;
import io.shardline.routing.derived.Reading;
import io.shardline.routing.schema.DerivedTable;
import io.shardline.routing.schema.LogicalDatabase;
import io.shardline.routing.schema.LogicalTable;
import io.shardline.routing.schema.Shard;
import io.shardline.routing.schema.Topology;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Objects;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.slf4j.event.Level;

/** Looks after one derived table: chooses the build to work on, runs a {@link Course} on it, and tries again after a failure. */
final class Keeper {
    private static final Logger LOG = LoggerFactory.getLogger(Keeper.class);
    private static final Duration FIRST_PAUSE = Duration.ofMillis(100);
    private static final Duration LONGEST_PAUSE = Duration.ofSeconds(10);
    private static final Duration END_LIMIT = Duration.ofSeconds(2);

    /** A failure that the next try mends is none to report: a cutover causes one, and so does a change of a source. */
    private static final int FAILURES_TO_REPORT = 2;

    private static final int FAILURES_TO_GIVE_UP = 5;

    /** Lest a reconciliation that keeps failing hold up the changes. */
    private static final Duration RECONCILE_PAUSE = Duration.ofMinutes(10);

    private final Office office;
    private final String table;
    private final Clients clients;
    private final Inbox inbox = new Inbox();
    private final Thread thread;
    private volatile boolean stopped;
    private volatile int build;
    private volatile List<LogicalTable> sources = List.of();

    /** When it has work next, apart from requests and live changes. */
    private volatile Instant busyFrom = Instant.MIN;

    private Status status;
    private int failures;
    private Instant reconcileFrom = Instant.MIN;
    private @Nullable Long awaitingSwap;
    private @Nullable Plan previous;

    Keeper(Office office, String table, Status status) {
        this.office = office;
        this.table = table;
        this.status = status;
        this.clients = new Clients(office);
        this.thread = Daemons.thread("shardline-derived-" + office.database() + "." + table, this::run);
    }

    void start() {
        thread.start();
    }

    void stop() {
        stopped = true;
        thread.interrupt();
        clients.close();
    }

    void awaitEnd() {
        Uninterruptibles.joinUninterruptibly(thread, END_LIMIT);
    }

    boolean hasEnded() {
        return !thread.isAlive();
    }

    String table() {
        return table;
    }

    Inbox inbox() {
        return inbox;
    }

    /** The number of the build that it works on, or is about to create; 0 before it has chosen. */
    int build() {
        return build;
    }

    private void run() {
        boolean anew = false;
        try (clients) {
            while (!stopped) {
                Topology topology = office.topology();
                DerivedTable derived = in(topology);
                if (derived == null) {
                    return;
                }
                try {
                    anew = keep(topology, derived, anew);
                } catch (SQLException | RuntimeException e) {
                    failed(derived, e);
                }
            }
        } catch (InterruptedException e) {
            LOG.debug("Stopped maintaining {}", table);
        }
    }

    private @Nullable DerivedTable in(Topology topology) {
        LogicalDatabase database = topology.database(office.database());
        return database == null ? null : database.derived(table);
    }

    /** Null unless the rule can be kept, and the build is of its definition. */
    @Nullable
    Plan planIn(Topology topology) {
        DerivedTable derived = in(topology);
        return derived != null
                        && Reading.of(topology, derived, office.home().dialect().get()) instanceof Definition definition
                ? derived.builds().stream()
                        .filter(each -> each.number() == build && definition.describes(each))
                        .findFirst()
                        .map(each -> new Plan(derived, definition, each))
                        .orElse(null)
                : null;
    }

    /**
     * Gives whether a new build is wanted.
     *
     * @param anew whether the build that serves is to be replaced although its definition holds
     */
    private boolean keep(Topology topology, DerivedTable derived, boolean anew)
            throws SQLException, InterruptedException {
        if (derived.builds().isEmpty()) {
            // The figures are those of a table that was dropped, if any.
            change(old -> new Status(0, null, null, 0, 0, old.error()));
        }
        Reading reading = Reading.of(topology, derived, office.home().dialect().get());
        if (!(reading instanceof Definition definition)) {
            waitWith(topology, derived, reading);
            return anew;
        }
        if (sources.isEmpty() && failures == 0) {
            // Whatever it waited for is there.
            progressed(null, status().builtRows(), true);
        }
        sources = definition.sources();
        busyFrom = Instant.MIN;
        DerivedTable.Build chosen = choose(derived, definition, anew);

        if (chosen == null) {
            create(topology, derived, definition);
            return anew;
        }
        build = chosen.number();
        DerivedTable.Build last = derived.builds().get(derived.builds().size() - 1);
        if (!definition.describes(last)) {
            // Its definition was taken back before it was complete.
            Janitor.drop(office, clients, last);
        }
        Plan plan = new Plan(derived, definition, chosen);
        if (completeDdl(topology, plan)) {
            return anew;
        }
        Plan former = previous;
        previous = plan;
        try (Course course = new Course(Work.on(office, this, plan, clients), topology)) {
            return course.run(former);
        }
    }

    private static DerivedTable.@Nullable Build choose(DerivedTable derived, Definition definition, boolean anew) {
        DerivedTable.Build serving = derived.serving();
        if (!anew && serving != null && definition.describes(serving)) {
            return serving;
        }
        DerivedTable.Build last = Iterables.getLast(derived.builds(), null);
        return last != null && !last.isComplete() && definition.describes(last) ? last : null;
    }

    /** Finishes a swap that a crash has stopped half way, or drops a build that one left in part. False if there is neither. */
    private boolean completeDdl(Topology topology, Plan plan) throws SQLException {
        String unfinished = plan.unfinishedIn(topology);
        if (unfinished == null) {
            return false;
        }
        office.seat().confirm();
        clients.execute(
                unfinished.startsWith("ALTER")
                        ? plan.definition().publish(plan.name())
                        : "DROP TABLE " + plan.sqlName());
        return true;
    }

    private void create(Topology topology, DerivedTable derived, Definition definition) throws SQLException {
        BuildName name = derived.nextBuild();
        build = name.number();
        office.seat().confirm();
        // A table that was dropped may have left a bookmark under the same name.
        Flow.discard(
                office.servers(),
                Objects.requireNonNull(topology.database(office.database())).shards().stream()
                        .map(Shard::server)
                        .collect(Collectors.toSet()),
                Bookmark.idOf(derived));
        clients.execute(definition.create(name));
        if (planIn(office.topology()) == null) {
            throw new SQLException("its definition changed while " + name + " was being created");
        }
    }

    private void waitWith(Topology topology, DerivedTable derived, Reading reading) throws InterruptedException {
        String reason =
                reading instanceof Reading.Waiting waiting ? waiting.reason() : ((Reading.Refused) reading).reason();
        sources = List.of();
        report(derived, reason, reading instanceof Reading.Waiting ? Level.INFO : Level.WARN);
        clients.release();
        Stopwatch asked = Stopwatch.createUnstarted();
        while (office.topology() == topology) {
            Thread.sleep(FIRST_PAUSE.toMillis());
            if (inbox.next() == null || (reading instanceof Reading.Waiting && othersAreBuilding())) {
                asked.reset();
            } else if (!asked.isRunning()) {
                asked.start();
            } else if (asked.elapsed().compareTo(END_LIMIT) > 0) {
                inbox.failAll(reason);
            }
        }
    }

    private boolean othersAreBuilding() {
        return office.keepers().values().stream()
                .anyMatch(other -> other.status().error() == null && other.busyFrom.equals(Instant.MIN));
    }

    private void failed(DerivedTable derived, Exception cause) throws InterruptedException {
        if (stopped) {
            return;
        }
        LOG.debug("Work on the derived table {} has failed", derived, cause);
        String reason = cause instanceof SQLException refusal ? Clients.reasonOf(refusal) : cause.toString();
        failures++;
        if (failures >= FAILURES_TO_REPORT) {
            report(derived, reason, Level.WARN);
        }
        if (failures >= FAILURES_TO_GIVE_UP) {
            inbox.failAll(reason);
            reconcileFrom = Instant.now().plus(RECONCILE_PAUSE);
        }
        clients.release();
        Topology topology = office.topology();
        long pause = Math.min(LONGEST_PAUSE.toMillis(), FIRST_PAUSE.toMillis() << Math.min(failures - 1, Byte.SIZE));
        for (long left = pause; left > 0 && office.topology() == topology; left -= FIRST_PAUSE.toMillis()) {
            Thread.sleep(FIRST_PAUSE.toMillis());
        }
        for (String server : topology.rules().servers().keySet()) {
            try {
                office.servers().relocate(server);
            } catch (SQLException e) {
                LOG.debug("Cannot reach server {}", server, e);
            }
        }
    }

    private void report(DerivedTable derived, String reason, Level level) {
        if (!reason.equals(status().error())) {
            LOG.atLevel(level).log("The derived table {} is not being refreshed: {}", derived, reason);
        }
        change(old -> new Status(
                old.batch(), old.freshAsOf(), old.reconciledAt(), old.repairedRows(), old.builtRows(), reason));
    }

    /** Whether a derived source is about to change as a whole, so that work on this table should come after. */
    boolean sourcesAreBusy() {
        synchronized (office) {
            return sources.stream()
                    .flatMap(source -> Stream.ofNullable(office.keeperOf(source)))
                    .anyMatch(source -> source.status().error() == null
                            && (source.inbox.next() != null
                                    || source.busyFrom.isBefore(Instant.now())
                                    || source.sourcesAreBusy()));
        }
    }

    void restsUntil(Instant time) {
        busyFrom = time;
    }

    synchronized Status status() {
        return status;
    }

    private synchronized void change(UnaryOperator<Status> change) {
        status = change.apply(status);
    }

    void countBatch() {
        change(old -> new Status(
                old.batch() + 1,
                old.freshAsOf(),
                old.reconciledAt(),
                old.repairedRows(),
                old.builtRows(),
                old.error()));
    }

    /**
     * @param asOf null if the table is no fresher
     * @param sound whether whatever may have failed before has now succeeded
     */
    void progressed(@Nullable Instant asOf, long builtRows, boolean sound) {
        failures = sound ? 0 : failures;
        change(old -> new Status(
                old.batch(),
                asOf != null ? asOf : old.freshAsOf(),
                old.reconciledAt(),
                old.repairedRows(),
                builtRows,
                sound ? null : old.error()));
    }

    boolean mayReconcile() {
        return reconcileFrom.isBefore(Instant.now());
    }

    /** The request is answered by the next {@link #swapped}. */
    void awaitSwap(long request) {
        awaitingSwap = request;
    }

    void swapped() {
        if (awaitingSwap != null) {
            inbox.answer(awaitingSwap, new Answer(true, 0, ""));
            awaitingSwap = null;
        }
    }

    /** @param whole whether all rows were compared */
    void repaired(long rows, boolean whole) {
        change(old -> new Status(
                old.batch(),
                old.freshAsOf(),
                whole ? Instant.now() : old.reconciledAt(),
                old.repairedRows() + rows,
                old.builtRows(),
                old.error()));
    }
}
