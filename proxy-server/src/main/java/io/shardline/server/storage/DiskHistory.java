package io.shardline.server.storage;

import io.shardline.config.Address;
import io.shardline.config.ServerRule;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** A week of one server's disk use, from which its growth follows. One thread. */
final class DiskHistory {
    private static final long STEP = TimeUnit.HOURS.toNanos(1);
    private static final long KEPT = TimeUnit.DAYS.toNanos(7);
    private static final long LEAST_SPAN = TimeUnit.SECONDS.toNanos(30);

    private record Point(long nanos, long bytes) {}

    private final Deque<Point> points = new ArrayDeque<>();
    private @Nullable Address primary;

    Disk add(ServerRule server, long used, @Nullable Long free, long now) {
        if (!server.primary().equals(primary)) {
            // Another node has other files.
            points.clear();
            primary = server.primary();
        }
        points.removeIf(point -> now - point.nanos() > KEPT);
        if (points.isEmpty() || now - points.getLast().nanos() >= STEP) {
            points.add(new Point(now, used));
        }
        Point first = points.getFirst();
        long span = now - first.nanos();
        return new Disk(
                server.name(),
                used,
                capacity(server, used, free),
                span < LEAST_SPAN ? null : new Disk.Growth(used - first.bytes(), Duration.ofNanos(span)));
    }

    private static @Nullable Long capacity(ServerRule server, long used, @Nullable Long free) {
        if (server.diskBytes() > 0) {
            return server.diskBytes();
        }
        return free == null ? null : used + free;
    }
}
