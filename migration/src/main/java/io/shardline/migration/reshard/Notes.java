package io.shardline.migration.reshard;

import io.shardline.catalog.move.Move;
import io.shardline.catalog.move.MoveBook;
import io.shardline.migration.copy.Throttle;
import java.io.IOException;
import java.io.StringReader;
import java.io.StringWriter;
import java.io.UncheckedIOException;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Properties;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * What runners keep in a move's record, for their successors, and what other commands ask of the one at work.
 *
 * @param heldShare the percentage of reads at which to stay, short of the cutover
 * @param mark log positions from before the cutover, after which lies all that the old tables lack. A rollback has its
 *     forward move's.
 * @param finishing whether the old tables may be gone
 */
record Notes(
        boolean offline,
        Throttle throttle,
        @Nullable Integer heldShare,
        @Nullable String mark,
        boolean finishing) {
    private static final String FORMAT = "1";

    static Notes of(Conduct conduct) {
        return new Notes(conduct.offline(), conduct.limits().over(Throttle.DEFAULT), null, null, false);
    }

    static Notes of(Move move) {
        Properties values = new Properties();
        try {
            values.load(new StringReader(move.runnerState()));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        if (!FORMAT.equals(values.getProperty("format"))) {
            throw new ReshardException("the reshard under way was begun by a newer Shardline; go on with that one");
        }
        String heldShare = values.getProperty("held-share");
        return new Notes(
                Boolean.parseBoolean(values.getProperty("offline")),
                new Throttle(
                        Long.parseLong(values.getProperty("rate")),
                        Duration.parse(values.getProperty("max-replica-lag")),
                        Integer.parseInt(values.getProperty("threads"))),
                heldShare == null ? null : Integer.valueOf(heldShare),
                values.getProperty("mark"),
                Boolean.parseBoolean(values.getProperty("finishing")));
    }

    static void edit(MoveBook book, UnaryOperator<Notes> change) throws SQLException {
        book.saveRunnerState(change.apply(of(book.read())).text());
    }

    String text() {
        Properties values = new Properties();
        values.setProperty("format", FORMAT);
        values.setProperty("offline", Boolean.toString(offline));
        values.setProperty("rate", Long.toString(throttle.rowsPerSecond()));
        values.setProperty("max-replica-lag", throttle.maxReplicaLag().toString());
        values.setProperty("threads", Integer.toString(throttle.threads()));
        values.setProperty("finishing", Boolean.toString(finishing));
        if (heldShare != null) {
            values.setProperty("held-share", heldShare.toString());
        }
        if (mark != null) {
            values.setProperty("mark", mark);
        }
        StringWriter text = new StringWriter();
        try {
            values.store(text, null);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return text.toString();
    }

    Notes limitedBy(Limits limits) {
        return new Notes(offline, limits.over(throttle), heldShare, mark, finishing);
    }

    Notes holdingAt(@Nullable Integer share) {
        return new Notes(offline, throttle, share, mark, finishing);
    }

    Notes marked(@Nullable String positions) {
        return new Notes(offline, throttle, heldShare, positions, finishing);
    }

    Notes beingFinished() {
        return new Notes(offline, throttle, heldShare, mark, true);
    }
}
