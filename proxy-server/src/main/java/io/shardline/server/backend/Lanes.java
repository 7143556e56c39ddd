package io.shardline.server.backend;

import io.netty.channel.EventLoop;
import io.shardline.protocol.OkPacket;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * One event loop's shared connections of one pool. System calls and wake-ups are most of what a small read costs, and
 * reads that are pipelined on one connection share them.
 *
 * <p>A lane is an idle connection that is borrowed for as long as it has unanswered reads. Nothing is ever killed on
 * it: one that stalls, on a metadata lock or a slow disk, is closed, and its reads run again on their own.
 */
@SuppressWarnings("FutureReturnValueIgnored") // Every outcome reaches a read's own future.
final class Lanes {
    private static final int MAX_READS = 16;
    /** A lane whose oldest read has waited this long takes no more, so slow reads spread over connections. */
    private static final long MAX_DELAY_NANOS = TimeUnit.MILLISECONDS.toNanos(2);

    private static final long STALL_NANOS = TimeUnit.MILLISECONDS.toNanos(25);
    private static final long WATCH_NANOS = TimeUnit.MILLISECONDS.toNanos(10);
    /** How long lanes go unused after a stall, so that a struggling server does not get every read twice. */
    private static final long REST_NANOS = TimeUnit.SECONDS.toNanos(1);

    private record Lane(BackendConnection connection, ArrayDeque<LaneRead> reads) {
        long delay(long nowNanos) {
            return nowNanos - reads.getFirst().sentNanos();
        }
    }

    private final EventLoop loop;
    private final IdleConnections idle;
    private final List<Lane> lanes = new ArrayList<>();
    private final PrepareAllowance allowance = new PrepareAllowance();
    private long restingUntilNanos = System.nanoTime();
    private boolean watching;

    Lanes(EventLoop loop, IdleConnections idle) {
        this.loop = loop;
        this.idle = idle;
    }

    /** Sends the read, if a lane or an idle connection already has its settings. */
    boolean offer(LaneRead read, Settings settings) {
        Lane lane = read.sentNanos() - restingUntilNanos < 0 ? null : laneFor(settings, read.sentNanos());
        if (lane == null) {
            return false;
        }
        lane.reads().add(read);
        lane.connection().laneStatements().send(read, allowance).whenComplete((ok, failure) -> answered(lane, ok));
        lane.connection().flush();
        watchLater();
        return true;
    }

    private @Nullable Lane laneFor(Settings settings, long nowNanos) {
        for (Lane lane : lanes) {
            if (lane.reads().size() < MAX_READS
                    && lane.delay(nowNanos) < MAX_DELAY_NANOS
                    && lane.connection().isOpen()
                    && lane.connection().settings().equals(settings)) {
                return lane;
            }
        }
        BackendConnection connection = idle.takeWith(settings);
        if (connection == null) {
            return null;
        }
        Lane lane = new Lane(connection, new ArrayDeque<>(MAX_READS));
        lanes.add(lane);
        return lane;
    }

    private void answered(Lane lane, @Nullable OkPacket ok) {
        LaneRead read = lane.reads().remove();
        OkPacket outcome = read.judge(ok);
        if (lane.reads().isEmpty()) {
            lanes.remove(lane);
            lane.connection().release();
        }
        read.outcome().complete(outcome);
    }

    private void watchLater() {
        if (!watching && !lanes.isEmpty()) {
            watching = true;
            loop.schedule(this::closeStalled, WATCH_NANOS, TimeUnit.NANOSECONDS);
        }
    }

    private void closeStalled() {
        watching = false;
        long now = System.nanoTime();
        // Closing a lane removes it.
        for (Lane lane : lanes.toArray(new Lane[0])) {
            if (!lane.reads().isEmpty() && lane.delay(now) > STALL_NANOS) {
                restingUntilNanos = now + REST_NANOS;
                lane.connection().close();
            }
        }
        watchLater();
    }
}
