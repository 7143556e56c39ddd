package io.shardline.catalog.move;

import com.google.common.base.Ascii;
import io.shardline.catalog.Jdbc;
import io.shardline.catalog.ShardlineSchema;
import io.shardline.config.Rules;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Reads and writes the record of one move. Only the row on the move's home counts. Every other server of either rules has
 * a copy, which leads there whoever knows only some of the servers, and which is brought up to date when the move comes to rest.
 */
public final class MoveBook {
    private static final int LONGEST_FAILURE = 4000;
    private static final String BEFORE_CUTOVER = "phase IN ('PREPARING', 'COPYING', 'VERIFYING', 'READY')";

    private final MovePlan plan;
    private final List<String> servers;
    private final Connections connections;

    /** What is done on one borrowed connection. */
    public interface Work<T> {
        T on(Jdbc jdbc) throws SQLException;
    }

    /** @param connections to the servers of both rules */
    public MoveBook(MovePlan plan, Rules from, Rules to, Connections connections) {
        this.plan = plan;
        this.servers = Stream.of(
                        List.of(plan.home()),
                        from.servers().keySet(),
                        to.servers().keySet())
                .flatMap(Collection::stream)
                .distinct()
                .toList();
        this.connections = connections;
    }

    /** A server of the old rules, which every running proxy knows; if possible one that stays. */
    public static String homeFor(Rules from, Rules to) {
        return from.servers().keySet().stream()
                .min(Comparator.comparing((String name) -> !to.servers().containsKey(name))
                        .thenComparing(Comparator.naturalOrder()))
                .orElseThrow();
    }

    /**
     * The latest move that this server knows of and that was not cancelled. Unless it is at rest, or this is its home, only its
     * plan can be trusted: {@link #read} gives the rest.
     */
    public static Optional<Move> latestOn(Jdbc jdbc) throws SQLException {
        return MoveRows.list(jdbc, "WHERE phase <> 'CANCELLED' ORDER BY generation DESC LIMIT 1").stream()
                .findFirst();
    }

    /** The moves between two generations that this server knows to be committed. */
    public static List<Move> committedOn(Jdbc jdbc, long after, long before) throws SQLException {
        return MoveRows.list(jdbc, "WHERE generation > ? AND generation < ?", after, before).stream()
                .filter(move -> move.phase().isCommitted())
                .toList();
    }

    /** The latest of {@link #latestOn} these servers, in the most trustworthy copy that they have. */
    public static Optional<Move> latest(Collection<String> servers, Connections connections) throws SQLException {
        Map<String, Optional<Move>> copies = new HashMap<>();
        for (String server : servers) {
            copies.put(server, on(connections, server, MoveBook::latestOn));
        }
        return latestOf(copies);
    }

    /** The same for what each server has answered. No copy is ahead of the home's. */
    public static Optional<Move> latestOf(Map<String, Optional<Move>> copies) {
        return copies.entrySet().stream()
                .flatMap(copy -> copy.getValue().map(move -> Map.entry(copy.getKey(), move)).stream())
                .max(Comparator.comparingLong((Map.Entry<String, Move> copy) ->
                                copy.getValue().plan().generation())
                        .thenComparingLong(copy -> copy.getValue().state().revision())
                        .thenComparing(copy ->
                                copy.getKey().equals(copy.getValue().plan().home())))
                .map(Map.Entry::getValue);
    }

    public MovePlan plan() {
        return plan;
    }

    /** Those of both rules, the home first. */
    public List<String> servers() {
        return servers;
    }

    /** Records the move as {@link Phase#PREPARING}, and tells the proxies. Repeat it after a failure: it overwrites nothing. */
    public void begin(String runnerState) throws SQLException {
        for (String server : servers) {
            on(server, jdbc -> {
                MoveRows.insert(jdbc, plan, runnerState);
                return announce(jdbc);
            });
        }
    }

    public Move read() throws SQLException {
        return on(plan.home(), this::read);
    }

    Move read(Jdbc home) throws SQLException {
        return MoveRows.list(home, "WHERE generation = ?", plan.generation()).stream()
                .findFirst()
                .orElseThrow(this::missing);
    }

    SQLException missing() {
        return new SQLException("server " + plan.home() + " has no record of " + plan);
    }

    /** Steps among the phases up to {@link Phase#READY}, in any direction. False if the move is in none of them. */
    public boolean enter(Phase phase) throws SQLException {
        if (phase.compareTo(Phase.READY) > 0) {
            throw new IllegalArgumentException(phase.name());
        }
        return change(
                "phase = ?, read_percent = IF(?, read_percent, 0)", BEFORE_CUTOVER, phase.name(), phase == Phase.READY);
    }

    /** Before the shadows are dropped. False if a cutover is under way or done. May be repeated. */
    public boolean cancel() throws SQLException {
        return end(Phase.CANCELLED, "'PREPARING', 'COPYING', 'VERIFYING', 'READY', 'NEAR', 'CANCELLED'");
    }

    /** False unless the move has switched. May be repeated. */
    public boolean finish() throws SQLException {
        return end(Phase.FINISHED, "'SWITCHED', 'FINISHED'");
    }

    private boolean end(Phase last, String from) throws SQLException {
        boolean ended = change(
                "phase = ?, read_percent = 0, writes_stopped = FALSE, failure = NULL",
                "phase IN (" + from + ")",
                last.name());
        if (ended) {
            spread();
        }
        return ended;
    }

    /** Copies the state of a move that is {@linkplain Phase#isAtRest at rest} to every server, and tells the proxies. */
    public void spread() throws SQLException {
        MoveState state = read().state();
        for (String server : servers) {
            on(server, jdbc -> {
                if (!server.equals(plan.home()) && latestOn(jdbc).isPresent()) {
                    update(
                            jdbc,
                            "phase = ?, published = ?, revision = ?",
                            "revision < ?",
                            state.phase().name(),
                            state.published(),
                            state.revision(),
                            state.revision());
                }
                return announce(jdbc);
            });
        }
    }

    /** Notes that the rules store has the new rules. From then on, proxies reject an edit that has the old layout. */
    public void markPublished() throws SQLException {
        if (change("published = TRUE", "phase = 'SWITCHED'")) {
            spread();
        }
    }

    /** False unless the move is {@link Phase#READY}. */
    public boolean setReadPercent(int percent) throws SQLException {
        return change("read_percent = ?", "phase = 'READY'", percent);
    }

    /** False once a cutover is under way or done. */
    public boolean setWritesStopped(boolean stopped) throws SQLException {
        return change("writes_stopped = ?", BEFORE_CUTOVER, stopped);
    }

    public void wish(Wish wish) throws SQLException {
        note("wish = ?", wish.name());
    }

    /** Names the runner that takes the move up, and clears the failure of the one before. */
    public void takeUp(String runner) throws SQLException {
        note("runner = ?, failure = NULL, reported_at = UTC_TIMESTAMP(3)", Ascii.truncate(runner, 255, "..."));
    }

    public void saveRunnerState(String state) throws SQLException {
        note("runner_state = ?", state);
    }

    public void fail(String reason) throws SQLException {
        note("failure = ?", Ascii.truncate(reason, LONGEST_FAILURE, "..."));
    }

    /** To be called about once a second while a runner works. */
    public void report(Progress progress) throws SQLException {
        note(
                "rows_done = ?, rows_total = ?, rows_per_second = ?, lag_millis = NULLIF(?, -1),"
                        + " left_millis = NULLIF(?, -1), reported_at = UTC_TIMESTAMP(3)",
                progress.rows(),
                progress.totalRows(),
                progress.rowsPerSecond(),
                millis(progress.lag()),
                millis(progress.timeLeft()));
    }

    private static long millis(@Nullable Duration duration) {
        return duration == null ? -1 : Math.max(0, duration.toMillis());
    }

    private void note(String assignments, Object... parameters) throws SQLException {
        on(plan.home(), jdbc -> update(jdbc, assignments, "TRUE", parameters));
    }

    /** Changes the state, if the condition holds. */
    private boolean change(String assignments, String condition, Object... parameters) throws SQLException {
        return on(plan.home(), jdbc -> update(jdbc, assignments + ", revision = revision + 1", condition, parameters));
    }

    boolean update(Jdbc jdbc, String assignments, String condition, Object... parameters) throws SQLException {
        return jdbc.execute(
                        "UPDATE " + MoveRows.TABLE + " SET " + assignments + " WHERE generation = " + plan.generation()
                                + " AND " + condition,
                        parameters)
                > 0;
    }

    /** A proxy looks for a move only when a server's generation has changed. */
    private static boolean announce(Jdbc jdbc) throws SQLException {
        boolean inUse = ShardlineSchema.identity(jdbc).isPresent();
        if (inUse) {
            ShardlineSchema.advanceGeneration(jdbc);
        }
        return inUse;
    }

    <T> T atHome(Work<T> work) throws SQLException {
        return on(plan.home(), work);
    }

    Connection connectHome() throws SQLException {
        return connections.to(plan.home());
    }

    public Connections connections() {
        return connections;
    }

    public <T> T on(String server, Work<T> work) throws SQLException {
        return on(connections, server, work);
    }

    private static <T> T on(Connections connections, String server, Work<T> work) throws SQLException {
        try (Connection connection = connections.to(server)) {
            return work.on(new Jdbc(connection));
        }
    }
}
