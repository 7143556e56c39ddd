package io.shardline.migration.cutover;

import io.shardline.catalog.move.Attendance;
import io.shardline.catalog.move.MoveBook;
import io.shardline.config.Daemons;
import java.sql.SQLException;
import java.util.List;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Vouches for the shadows. A proxy asks after its reads have arrived, and the catching up begins after the request was
 * seen, so a grant covers every write that was acknowledged before those reads.
 */
final class ReadGrants implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(ReadGrants.class);
    private static final long POLL_MILLIS = 2;

    private final Attendance attendance;
    private final Cutover.Step catchUp;
    private final ScheduledExecutorService thread = Daemons.scheduler("shardline-read-grants");

    @SuppressWarnings("FutureReturnValueIgnored") // The rounds run until close().
    ReadGrants(MoveBook book, Cutover.Step catchUp) {
        this.attendance = new Attendance(book);
        this.catchUp = catchUp;
        thread.scheduleWithFixedDelay(this::round, 0, POLL_MILLIS, TimeUnit.MILLISECONDS);
    }

    private void round() {
        try {
            List<Attendance.Request> requests = attendance.openRequests();
            if (!requests.isEmpty()) {
                catchUp.run();
            }
            for (Attendance.Request request : requests) {
                attendance.grant(request);
            }
        } catch (SQLException | RuntimeException e) {
            LOG.debug("Reads stay on the old layout for now", e);
        } catch (InterruptedException closed) {
            Thread.currentThread().interrupt();
        }
    }

    @Override
    public void close() {
        Daemons.stop(thread);
    }
}
