package io.shardline.server.replica;

import static io.shardline.server.replica.WriteClocks.NEVER;

import io.shardline.catalog.flavor.LogPosition;
import java.util.ArrayList;
import java.util.List;

/** Samples of a primary's log position, which turn a replica's position into a time. One thread adds; any reads. */
final class PositionHistory {
    static final int CAPACITY = 128;

    /**
     * How far a node has come. The beat of this proxy's roster entry is part of it because positions alone can mislead:
     * a replica of another MariaDB server has numbers of the same form, but never this proxy's beats.
     */
    record Progress(LogPosition position, long beat) {
        boolean covers(Progress other) {
            return beat >= other.beat && position.covers(other.position);
        }
    }

    /**
     * A replica's progress in the proxy's time.
     *
     * @param completeThrough every write acknowledged before this time is on the replica
     * @param behindSince the time of the first sample that it lacks, or {@link #CAUGHT_UP}
     */
    record Standing(long completeThrough, long behindSince) {
        static final long CAUGHT_UP = Long.MAX_VALUE;
    }

    /** Two times, both from before a query was sent: the first and the last that found the primary at this point. */
    private record Sample(Progress progress, long firstSent, long lastSent) {}

    private volatile List<Sample> samples = List.of();
    private long leastBeat;

    void add(Progress progress, long sentNanos) {
        List<Sample> next = new ArrayList<>(samples);
        if (!next.isEmpty() && !progress.position().covers(last(next).progress().position())) {
            // The log was reset or the primary restored. A replica of the old log would seem to be ahead, so trust
            // only one that receives a beat from after now.
            next.clear();
            leastBeat = progress.beat() + 1;
        }
        Progress wanted = new Progress(progress.position(), Math.max(progress.beat(), leastBeat));
        if (!next.isEmpty() && last(next).progress().equals(wanted)) {
            next.set(next.size() - 1, new Sample(wanted, last(next).firstSent(), sentNanos));
        } else {
            next.add(new Sample(wanted, sentNanos, sentNanos));
        }
        if (next.size() > CAPACITY) {
            next.remove(leastUseful(next, sentNanos));
        }
        samples = next;
    }

    /** Keeps the spacing proportional to age, so that any lag is known to within a fraction of itself. */
    private static int leastUseful(List<Sample> samples, long now) {
        int least = 1;
        double smallestGap = Double.MAX_VALUE;
        for (int i = 1; i < samples.size() - 1; i++) {
            long after = samples.get(i + 1).lastSent();
            double gap = (double) (after - samples.get(i - 1).lastSent()) / (now - after + 1);
            if (gap < smallestGap) {
                smallestGap = gap;
                least = i;
            }
        }
        return least;
    }

    Standing standingOf(Progress replica) {
        List<Sample> current = samples;
        long behindSince = Standing.CAUGHT_UP;
        for (int i = current.size() - 1; i >= 0; i--) {
            Sample sample = current.get(i);
            if (replica.covers(sample.progress())) {
                return new Standing(sample.lastSent(), behindSince);
            }
            behindSince = sample.firstSent();
        }
        return new Standing(NEVER, behindSince);
    }

    private static Sample last(List<Sample> samples) {
        return samples.get(samples.size() - 1);
    }
}
