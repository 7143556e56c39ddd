package io.shardline.server.control;

import io.shardline.catalog.CatalogKeeper;
import io.shardline.catalog.UnreachableException;
import io.shardline.catalog.move.Move;
import io.shardline.catalog.move.MoveState;
import io.shardline.catalog.move.MovingTable;
import io.shardline.catalog.move.Pause;
import io.shardline.catalog.move.Phase;
import io.shardline.config.Rules;
import io.shardline.config.RulesDocument;
import io.shardline.config.RulesException;
import io.shardline.routing.lex.Tokens;
import io.shardline.routing.plan.Route;
import io.shardline.routing.schema.Topology;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Keeps a proxy in step with the move on its servers. It runs on the control thread, and keeps that thread for the length
 * of a pause, so that nothing else reads the servers while neither set of rules describes them.
 */
final class MoveFollower implements AutoCloseable {
    static final Duration CLOSE_WATCH = Duration.ofMillis(3);

    private static final Logger LOG = LoggerFactory.getLogger(MoveFollower.class);

    /** A hold lapses if the record cannot be read for this long. The fence still guards the rows. */
    private static final long BLIND_NANOS = Duration.ofSeconds(2).toNanos();

    private static final long LONGEST_HOLD_NANOS =
            Pause.LONGEST_HOLD.plusSeconds(5).toNanos();

    private static final long UNKNOWN = -1;

    private final Map<String, String> environment;
    private final Primaries primaries;
    private final RulesInForce inForce;
    private final Traffic traffic;
    private final Consumer<RulesDocument.Text> onSwitch;
    private final MoveRecords records;
    private volatile @Nullable Participation part;

    /** Whose servers are asked until rules are in force. */
    private volatile @Nullable Rules starting;

    private RulesDocument.Text running = new RulesDocument.Text(0, "");

    /** The rules in force reflect every move up to this generation. */
    private long switchedThrough = UNKNOWN;

    private long lapsedRevision;
    private boolean owesLook;
    private @Nullable String complaint;

    MoveFollower(
            Map<String, String> environment,
            ControlPools pools,
            Primaries primaries,
            CatalogKeeper keeper,
            RulesInForce inForce,
            Traffic traffic,
            Consumer<RulesDocument.Text> onSwitch) {
        this.environment = environment;
        this.primaries = primaries;
        this.inForce = inForce;
        this.traffic = traffic;
        this.onSwitch = onSwitch;
        this.records = new MoveRecords(
                pools,
                primaries,
                () -> starting == null ? keeper.links().connected(inForce.rules()) : Map.of(),
                environment,
                () -> {
                    Rules first = starting;
                    return first != null ? first : inForce.rules();
                });
    }

    /** May be called from any thread. */
    Optional<Move> move() {
        return Optional.ofNullable(part).map(Participation::move);
    }

    boolean isNear() {
        return complaint == null && isIn(Phase.NEAR);
    }

    /** Whether the last {@link #follow} has shown that the rules in force are the ones to run. */
    boolean isCurrent() {
        return complaint == null && !isIn(Phase.COMMITTED);
    }

    private boolean isIn(Phase phase) {
        return move().filter(move -> move.phase() == phase).isPresent();
    }

    /** Before the first rules are put in force: finds the move, and waits out a pause. True if its state is news. */
    boolean start(RulesDocument.Text text, Rules rules) {
        Optional<MoveState> before = move().map(Move::state);
        running = text;
        primaries.watch(rules);
        starting = primaries.elect(rules);
        try {
            look();
            Participation current = part;
            if (current != null) {
                sitOut(current);
                long generation = current.move().plan().generation();
                switchedThrough = current.move().phase().isCommitted() ? generation : generation - 1;
            }
        } catch (SQLException | RulesException e) {
            owesLook = true;
            complain(e);
        }
        return !before.equals(move().map(Move::state));
    }

    /** The rules to start on for a text that may date from before the cutover. */
    RulesDocument.Text current(RulesDocument.Text text) {
        Participation current = part;
        return current != null && current.move().phase() == Phase.SWITCHED
                ? new RulesDocument.Text(text.version(), current.rules().forward(text.yaml()))
                : text;
    }

    /** The rules to run for an edit. Throws {@link RulesException} if it conflicts with the move. */
    RulesDocument.Text admit(RulesDocument.Text edit) {
        Participation current = part;
        return current == null || current.move().phase().isOver()
                ? edit
                : new RulesDocument.Text(edit.version(), current.rules().admit(edit.yaml()));
    }

    void runs(RulesDocument.Text text) {
        running = text;
        starting = null;
    }

    void checkDdl(Route.Ddl ddl, Tokens statement) {
        follow(true);
        Participation current = part;
        if (current != null && !current.move().phase().isOver()) {
            current.rules().checkDdl(ddl, statement, running.yaml());
        }
    }

    /**
     * Whether a reading of the servers since the last {@link #follow} may have met a cutover: one that is under way, done,
     * or undone again.
     */
    boolean isOvertaken() {
        Optional<MoveState> before = move().map(Move::state);
        try {
            look();
            Participation current = part;
            if (current != null) {
                current.poll();
            }
        } catch (SQLException e) {
            complain(e);
        }
        return !before.equals(move().map(Move::state))
                || move().filter(move -> move.phase().isPause() || awaitsSwitch(move))
                        .isPresent();
    }

    /** @param look whether to ask every server for a new move */
    void follow(boolean look) {
        owesLook |= look;
        try {
            if (owesLook) {
                look();
                owesLook = false;
            }
            Participation current = part;
            if (current != null) {
                advance(current);
            }
            complaint = null;
        } catch (SQLException | RulesException | UnreachableException e) {
            complain(e);
        }
    }

    private void look() throws SQLException {
        Move latest = records.latest().orElse(null);
        if (switchedThrough == UNKNOWN) {
            switchedThrough = latest == null
                    ? 0
                    : latest.plan().generation() - (latest.phase().isOver() ? 0 : 1);
        }
        Participation current = part;
        if (current != null
                && latest != null
                && latest.plan().equals(current.move().plan())) {
            current.saw(latest);
            return;
        }
        // One that is no longer found has been cancelled, or lies on servers that are down. Its home will tell.
        boolean superseded = current == null
                || current.move().phase() == Phase.CANCELLED
                || (latest != null
                        && latest.plan().generation() > current.move().plan().generation());
        if (superseded) {
            if (current != null && starting == null) {
                leave(current);
            }
            part = latest == null ? null : new Participation(latest, records.bookOf(latest.plan()), environment);
            lapsedRevision = 0;
        }
    }

    private void advance(Participation current) throws SQLException {
        catchUpWith(current.move().plan().generation());
        current.poll();
        try {
            if (!current.move().phase().isAtRest()) {
                current.prepare(running.yaml(), inForce);
            }
            sitOut(current);
            if (current.move().phase() != Phase.COMMITTED && awaitsSwitch(current.move())) {
                switchTo(List.of(current.move()), current.preparedFor(inForce.snapshot()));
            }
        } finally {
            traffic.steer(current.move().phase().isAtRest() ? null : current.steering(false));
        }
        if (current.move().phase().isAtRest()) {
            leave(current);
            inForce.consult(current.formerServers(primaries));
            owesLook |= current.move().phase() == Phase.CANCELLED;
        }
        if (inForce.rules().servers().containsKey(current.move().plan().home())) {
            current.report(traffic);
        }
        current.spreadIfOwed();
    }

    private boolean awaitsSwitch(Move move) {
        return move.phase().isCommitted() && move.plan().generation() > switchedThrough;
    }

    /** For a proxy that slept through whole moves. */
    private void catchUpWith(long generation) throws SQLException {
        List<Move> missed = new ArrayList<>(records.committedBetween(switchedThrough, generation));
        if (!missed.isEmpty()) {
            move().filter(move -> move.phase().isAtRest() && awaitsSwitch(move)).ifPresent(missed::add);
            switchTo(missed, null);
        }
        switchedThrough = Math.max(switchedThrough, generation - 1);
    }

    /** Holds statements, and returns once the pause has ended or the hold has lapsed. */
    private void sitOut(Participation current) throws SQLException {
        long began = System.nanoTime();
        long heard = began;
        if (!current.move().phase().isPause() || current.move().state().revision() == lapsedRevision) {
            current.takeOverIfAbandoned(running.yaml(), primaries);
        }
        while (current.move().phase().isPause()
                && current.move().state().revision() != lapsedRevision
                && !Thread.currentThread().isInterrupted()) {
            try {
                if (starting == null) {
                    traffic.steer(current.steering(true));
                    current.report(traffic);
                }
                LockSupport.parkNanos(CLOSE_WATCH.toNanos());
                current.poll();
                current.takeOverIfAbandoned(running.yaml(), primaries);
                heard = System.nanoTime();
            } catch (SQLException | RulesException | UnreachableException e) {
                complain(e);
            }
            if (System.nanoTime() - heard > BLIND_NANOS || System.nanoTime() - began > LONGEST_HOLD_NANOS) {
                LOG.warn("The cutover does not end, so statements are no longer held for it");
                lapsedRevision = current.move().state().revision();
            }
        }
    }

    private void switchTo(List<Move> moves, @Nullable Topology prepared) {
        String text = running.yaml();
        List<MovingTable> moved = new ArrayList<>();
        for (Move move : moves) {
            text = new MoveRules(move, environment).forward(text);
            moved.addAll(move.plan().tables());
        }
        RulesDocument.Text next = new RulesDocument.Text(running.version(), text);
        Rules rules = next.parse(environment);
        traffic.switching(new Reach(moved, inForce.snapshot().topology(), rules));
        inForce.switchTo(next.version(), rules, prepared);
        running = next;
        switchedThrough = moves.get(moves.size() - 1).plan().generation();
        traffic.steer(null);
        LOG.info("Switched to the rules of the resharding");
        onSwitch.accept(next);
        if (prepared != null) {
            inForce.resume(next.version(), rules);
        }
    }

    private void leave(Participation current) {
        current.close();
        traffic.steer(null);
        inForce.expectNothing();
    }

    private void complain(Exception failure) {
        String reason = String.valueOf(failure.getMessage());
        // Without a move, the loss of the servers is all that there is to say, and others say it.
        if (part != null
                && !Objects.equals(reason, complaint)
                && !Thread.currentThread().isInterrupted()) {
            LOG.warn("Cannot follow the resharding for now: {}", reason);
        }
        complaint = reason;
    }

    @Override
    public void close() {
        Participation current = part;
        if (current != null) {
            current.close();
        }
    }
}
