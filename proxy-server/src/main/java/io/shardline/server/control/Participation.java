package io.shardline.server.control;

import io.shardline.catalog.Relocation;
import io.shardline.catalog.UnreachableException;
import io.shardline.catalog.move.Attendance;
import io.shardline.catalog.move.Move;
import io.shardline.catalog.move.MoveBook;
import io.shardline.catalog.move.Pause;
import io.shardline.catalog.move.Phase;
import io.shardline.config.Rules;
import io.shardline.config.RulesException;
import io.shardline.config.RulesParser;
import io.shardline.config.ServerRule;
import io.shardline.protocol.SqlException;
import io.shardline.routing.schema.Topology;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** This proxy's part in one move: it reads the state, prepares for the new rules, and reports. One thread. */
final class Participation implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(Participation.class);

    /** Younger work is expected to end within a pause. */
    private static final Duration LONG_WORK = Duration.ofSeconds(1);

    private static final long CENSUS_NANOS = Duration.ofMillis(50).toNanos();
    private static final long READING_NANOS = Duration.ofSeconds(1).toNanos();
    private static final Traffic.Census NOBODY = new Traffic.Census(Optional.empty(), Set.of());

    /** What has been made ready, and for which snapshot and state. */
    private record Readiness(
            Snapshot basis,
            long revision,
            long nanos,
            Reach reach,
            @Nullable String fault,
            @Nullable String trouble) {}

    private final String name = UUID.randomUUID().toString();
    private final MoveBook book;
    private final Attendance attendance;
    private final Map<String, String> environment;
    private volatile Move move;
    private boolean abandoned;
    private boolean owesSpread;
    private long readNanos = System.nanoTime();
    private @Nullable Readiness readiness;
    private @Nullable Relocation relocation;
    private Steering.@Nullable Shadows shadows;
    private @Nullable Collection<ServerRule> formerServers;
    private Traffic.Census census = NOBODY;
    private long censusNanos = System.nanoTime() - CENSUS_NANOS;
    private Attendance.@Nullable Report reported;

    Participation(Move move, MoveBook book, Map<String, String> environment) {
        this.move = move;
        this.book = book;
        this.attendance = new Attendance(book);
        this.environment = environment;
    }

    /** May be called from any thread. */
    Move move() {
        return move;
    }

    MoveRules rules() {
        return new MoveRules(move, environment);
    }

    /** Those of the old rules, from the switch until the move is finished. */
    Collection<ServerRule> formerServers(Primaries primaries) {
        if (move.phase() != Phase.SWITCHED) {
            return List.of();
        }
        if (formerServers == null) {
            try {
                formerServers = primaries
                        .elect(parse(move.plan().fromRules()))
                        .servers()
                        .values();
            } catch (RulesException e) {
                LOG.info(
                        "The servers of the rules before the resharding are left to other proxies: {}", e.getMessage());
                formerServers = List.of();
            }
        }
        return formerServers;
    }

    private Rules parse(String text) {
        return RulesParser.parse(text, environment);
    }

    void saw(Move reading) {
        if (reading.state().revision() >= move.state().revision()) {
            move = reading;
            readNanos = System.nanoTime();
        }
    }

    void poll() throws SQLException {
        if (move.phase().isAtRest()) {
            return;
        }
        if (!move.phase().isCutover() && System.nanoTime() - readNanos > READING_NANOS) {
            saw(book.read());
        }
        Pause.Glance glance = Pause.glance(book);
        move = move.withState(glance.state());
        abandoned = glance.abandoned();
    }

    /** Ends a cutover whose runner has died or frozen, unless another proxy does. */
    void takeOverIfAbandoned(String text, Primaries primaries) throws SQLException {
        Pause pause = abandoned ? Pause.take(book).orElse(null) : null;
        if (pause == null) {
            return;
        }
        try (pause) {
            pause.retreat();
            if (pause.state().phase().isPause()) {
                if (relocation == null) {
                    MoveRules rules = rules();
                    relocation = Relocation.open(
                            primaries.elect(parse(rules.backward(text))),
                            primaries.elect(parse(rules.forward(text))),
                            move.plan().generation());
                }
                boolean switched = pause.settle(relocation) == Phase.SWITCHED;
                LOG.warn("{} the cutover that its runner left", switched ? "Completed" : "Undid");
            }
        }
        poll();
        abandoned = false;
        owesSpread = move.phase() == Phase.SWITCHED;
    }

    /** Checks the new rules, and builds what they need once reads are shifted or a cutover is near. */
    void prepare(String text, RulesInForce inForce) {
        Snapshot basis = inForce.snapshot();
        Readiness old = readiness;
        long revision = move.state().revision();
        boolean sameBasis = old != null && old.basis().equals(basis);
        if (old != null
                && (move.phase().isPause()
                        || (sameBasis
                                && old.revision() == revision
                                && (old.trouble() == null || System.nanoTime() - old.nanos() < READING_NANOS)))) {
            return;
        }
        Rules coming = inForce.rules();
        String fault = null;
        String trouble = null;
        try {
            MoveRules rules = rules();
            coming = parse(rules.forward(text));
            inForce.check(coming);
            // The runner adds periods to its plan between two steps.
            if (!sameBasis || (relocation != null && relocation.hasPeriods())) {
                close();
            }
            if (move.phase() == Phase.NEAR || (move.state().readPercent() > 0 && move.phase() == Phase.READY)) {
                build(coming, inForce);
                if (!Objects.requireNonNull(relocation).hasPeriodsOf(basis.topology())) {
                    close();
                    trouble = "a moving table has a new period";
                }
            }
        } catch (RulesException e) {
            fault = e.getMessage();
        } catch (SQLException | SqlException | UnreachableException e) {
            trouble = "a proxy cannot prepare for the new rules: " + e.getMessage();
        }
        Reach reach = new Reach(move.plan().tables(), basis.topology(), coming);
        readiness = new Readiness(basis, revision, System.nanoTime(), reach, fault, trouble);
    }

    private void build(Rules coming, RulesInForce inForce) throws SQLException {
        Relocation opened = relocation;
        if (opened == null) {
            opened = Relocation.open(
                    inForce.rules(), inForce.approach(coming), move.plan().generation());
            relocation = opened;
            shadows = new Steering.Shadows(opened.shadowed(), opened.readableShadows(), attendance, name);
        }
        inForce.expect(opened.after());
    }

    /** The topology to switch to, if it was built for the snapshot in force. */
    @Nullable
    Topology preparedFor(Snapshot snapshot) {
        return relocation != null
                        && shadows != null
                        && readiness != null
                        && readiness.basis().equals(snapshot)
                ? relocation.after()
                : null;
    }

    /** Null before {@link #prepare}. */
    @Nullable
    Steering steering(boolean holding) {
        return readiness == null
                ? null
                : new Steering(move, readiness.reach(), holding, move.state().readPercent() > 0 ? shadows : null);
    }

    /** Tells the runner how far this proxy complies, if that has changed. */
    void report(Traffic traffic) throws SQLException {
        Phase phase = move.phase();
        long revision = move.state().revision();
        if (phase == Phase.COMMITTED
                || (reported != null && reported.revision() == revision && (phase.isPause() || phase.isAtRest()))) {
            return;
        }
        boolean drains = phase == Phase.HOLDING || (move.state().writesStopped() && !phase.isAtRest());
        if (drains && phase != Phase.NEAR && !traffic.isDrained()) {
            return;
        }
        if (phase != Phase.NEAR) {
            census = NOBODY;
        } else if (System.nanoTime() - censusNanos > CENSUS_NANOS) {
            census = traffic.census(LONG_WORK);
            censusNanos = System.nanoTime();
        }
        Readiness known = phase.isAtRest() ? null : readiness;
        Attendance.Report report = new Attendance.Report(
                revision,
                known == null ? null : known.fault(),
                known != null && known.trouble() != null
                        ? known.trouble()
                        : census.obstacle().orElse(null),
                census.threads());
        if (!report.equals(reported)) {
            attendance.report(name, report);
            reported = report;
        }
    }

    /** Tells the other servers of a cutover that this proxy has completed. It can wait until statements go on. */
    void spreadIfOwed() throws SQLException {
        if (owesSpread) {
            owesSpread = false;
            book.spread();
        }
    }

    /** Lets go of what was prepared. */
    @Override
    public void close() {
        if (relocation != null) {
            relocation.close();
        }
        relocation = null;
        shadows = null;
    }
}
