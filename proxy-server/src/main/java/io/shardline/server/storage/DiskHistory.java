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

    /** Points compare only while they measure the same thing. */
    private record Basis(Address primary, boolean wholeFileSystem) {}

    private final Deque<Point> points = new ArrayDeque<>();
    private @Nullable Basis basis;

    /** A capacity in the rules outranks what the server tells. */
    Disk add(ServerRule server, ServerSample sample, long now) {
        ServerSample.FileSystem told = server.diskBytes() > 0 ? null : sample.fileSystem();
        long used = told == null ? sample.tableAndLogBytes() : told.usedBytes();
        long capacity = told == null ? server.diskBytes() : used + told.freeBytes();
        Basis present = new Basis(server.primary(), told != null);
        if (!present.equals(basis)) {
            points.clear();
            basis = present;
        }
        points.removeIf(point -> now - point.nanos() > KEPT);
        if (points.isEmpty() || now - points.getLast().nanos() >= STEP) {
            points.add(new Point(now, used));
        }
        Point first = points.getFirst();
        long span = now - first.nanos();
        return new Disk(
                server.name(),
                told != null,
                used,
                capacity > 0 ? capacity : null,
                span < LEAST_SPAN ? null : new Disk.Growth(used - first.bytes(), Duration.ofNanos(span)));
    }
}
