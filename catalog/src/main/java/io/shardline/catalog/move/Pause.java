package io.shardline.catalog.move;

import io.shardline.catalog.Jdbc;
import io.shardline.catalog.Relocation;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Optional;

/**
 * The right to take a move from {@link Phase#READY} through a cutover, held as a lock on the move's home. Every step is
 * written on the lock's own connection, so a holder that has been put out writes no more. One thread at a time.
 */
public final class Pause implements AutoCloseable {
    /** The longest limit for a hold. Soon after it, a proxy takes the cutover for stuck, and lets statements fail. */
    public static final Duration LONGEST_HOLD = Duration.ofSeconds(15);

    private static final String LOCK = "'shardline:pause'";
    private static final String OVERDUE = "IFNULL(due_at < UTC_TIMESTAMP(3), FALSE)";
    private static final String WANTED = "wish = 'RUN'";

    /** How long past its own deadline a holder has, before it counts as frozen. */
    private static final Duration GRACE = Duration.ofSeconds(2);

    /** Longer, so that proxies which are merely slow do not put each other out in turn. */
    private static final Duration SUCCESSORS_TERM = Duration.ofSeconds(8);

    /** The state, and whether a cutover is under way that nobody drives. */
    public record Glance(MoveState state, boolean abandoned) {}

    private final MoveBook book;
    private final Connection connection;
    private final Jdbc home;

    private Pause(MoveBook book, Connection connection) {
        this.book = book;
        this.connection = connection;
        this.home = new Jdbc(connection);
    }

    /** The state, in one cheap query. */
    public static Glance glance(MoveBook book) throws SQLException {
        return book
                .atHome(home -> home.list(
                        "SELECT " + MoveRows.STATE + ", IS_FREE_LOCK(" + LOCK + ") OR " + OVERDUE + " AS idle FROM "
                                + MoveRows.TABLE + " WHERE generation = ?",
                        row -> {
                            MoveState state = MoveRows.state(row);
                            return new Glance(state, state.phase().isCutover() && row.getBoolean("idle"));
                        },
                        book.plan().generation()))
                .stream()
                .findFirst()
                .orElseThrow(book::missing);
    }

    /** Empty while another holds it. A holder that is overdue loses its connection. */
    public static Optional<Pause> take(MoveBook book) throws SQLException {
        Pause pause = new Pause(book, book.connectHome());
        boolean taken = false;
        try {
            taken = pause.lock();
            return taken ? Optional.of(pause) : Optional.empty();
        } finally {
            if (!taken) {
                pause.connection.close();
            }
        }
    }

    private boolean lock() throws SQLException {
        long frozen = home.number(
                "SELECT IS_USED_LOCK(" + LOCK + ") FROM " + MoveRows.TABLE + " WHERE generation = ? AND " + OVERDUE,
                book.plan().generation());
        if (frozen != 0) {
            home.disconnect(frozen);
        }
        if (home.number("SELECT GET_LOCK(" + LOCK + ", ?)", frozen == 0 ? 0 : 1) != 1) {
            return false;
        }
        book.update(home, due(SUCCESSORS_TERM), "TRUE");
        return true;
    }

    /** Whether this holder has been put out, or its connection has failed. */
    public boolean isLost() throws SQLException {
        return !connection.isValid((int) GRACE.toSeconds());
    }

    public MoveState state() throws SQLException {
        return book.read(home).state();
    }

    /** Announces a cutover, which must begin or be given up within the term. False unless the move is ready. */
    public boolean approach(Duration term) throws SQLException {
        return step(Phase.READY, Phase.NEAR, term, "TRUE");
    }

    /** Has the proxies hold statements. False if the operator has paused or cancelled the move. */
    public boolean hold(Duration limit) throws SQLException {
        return step(Phase.NEAR, Phase.HOLDING, limit, WANTED);
    }

    /** Gives up a cutover for which nothing has been held. */
    public void retreat() throws SQLException {
        change("phase = 'READY'", Phase.NEAR);
    }

    /** The commit point. False if the operator has paused or cancelled the move. */
    public boolean commit() throws SQLException {
        return step(Phase.HOLDING, Phase.COMMITTED, GRACE, WANTED);
    }

    /** Ends the cutover: completes it if it has passed the commit point, and else undoes it. Gives the phase that results. */
    public Phase settle(Relocation relocation) throws SQLException {
        Phase phase = state().phase();
        if (phase == Phase.COMMITTED) {
            new IdHandover(relocation, book).run();
            relocation.record();
            change("phase = 'SWITCHED', read_percent = 0, writes_stopped = FALSE", phase);
            return Phase.SWITCHED;
        }
        if (!phase.isCutover()) {
            return phase;
        }
        if (phase != Phase.NEAR) {
            relocation.unfence();
        }
        return change("phase = 'READY'", phase) ? Phase.READY : state().phase();
    }

    private boolean step(Phase from, Phase to, Duration term, String condition) throws SQLException {
        return change("phase = '" + to.name() + "', " + due(term.plus(GRACE)), from, condition);
    }

    private boolean change(String assignments, Phase from) throws SQLException {
        return change(assignments, from, "TRUE");
    }

    private boolean change(String assignments, Phase from, String condition) throws SQLException {
        return book.update(home, assignments + ", revision = revision + 1", "phase = ? AND " + condition, from.name());
    }

    private static String due(Duration term) {
        return "due_at = UTC_TIMESTAMP(3) + INTERVAL " + term.toMillis() * 1000 + " MICROSECOND";
    }

    @Override
    public void close() throws SQLException {
        try (connection) {
            if (!isLost()) {
                home.execute("DO RELEASE_LOCK(" + LOCK + ")");
            }
        }
    }
}
