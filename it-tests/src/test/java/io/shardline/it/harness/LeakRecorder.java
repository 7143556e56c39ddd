package io.shardline.it.harness;

import io.netty.buffer.ByteBufAllocator;
import io.netty.util.ResourceLeakDetector;
import io.netty.util.ResourceLeakTracker;
import java.util.List;
import java.util.Objects;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Netty's leak detector, named in the build's system properties, keeping its reports so that they fail a test. */
public final class LeakRecorder<T> extends ResourceLeakDetector<T> {
    private static final long REFERENCE_HANDLER_NANOS = 10_000_000;
    private static final Queue<String> LEAKS = new ConcurrentLinkedQueue<>();

    /** Counts the buffers that were allocated since the last {@link #drain} and have not been released. */
    private static final AtomicReference<AtomicLong> UNRELEASED = new AtomicReference<>(new AtomicLong());

    public LeakRecorder(Class<?> resourceType, int samplingInterval) {
        super(resourceType, samplingInterval);
    }

    /** Netty looks for both constructors. */
    public LeakRecorder(Class<?> resourceType, int samplingInterval, long unusedMaxActive) {
        this(resourceType, samplingInterval);
    }

    /** The reports of buffers that became garbage, unreleased, since the last call. */
    static List<String> drain() {
        // A full collection is slow, and needless if every buffer has been released.
        if (UNRELEASED.getAndSet(new AtomicLong()).get() > 0) {
            System.gc();
            LockSupport.parkNanos(REFERENCE_HANDLER_NANOS);
        }
        // Netty only looks for collected buffers when it tracks a new one.
        ByteBufAllocator.DEFAULT.directBuffer(1).release();
        return Stream.generate(LEAKS::poll).takeWhile(Objects::nonNull).toList();
    }

    @Override
    public @Nullable ResourceLeakTracker<T> track(T resource) {
        ResourceLeakTracker<T> tracker = super.track(resource);
        return tracker == null ? null : new Counted<>(tracker, UNRELEASED.get());
    }

    @Override
    public ResourceLeakTracker<T> trackForcibly(T resource) {
        return new Counted<>(super.trackForcibly(resource), UNRELEASED.get());
    }

    @Override
    protected boolean needReport() {
        return true;
    }

    @Override
    protected void reportTracedLeak(String resourceType, String records) {
        LEAKS.add(resourceType + " was not released:" + records);
    }

    @Override
    protected void reportUntracedLeak(String resourceType) {
        LEAKS.add(resourceType + " was not released");
    }

    private record Counted<T>(ResourceLeakTracker<T> tracker, AtomicLong unreleased) implements ResourceLeakTracker<T> {
        Counted {
            unreleased.incrementAndGet();
        }

        @Override
        public void record() {
            tracker.record();
        }

        @Override
        public void record(Object hint) {
            tracker.record(hint);
        }

        @Override
        public boolean close(T resource) {
            boolean first = tracker.close(resource);
            if (first) {
                unreleased.decrementAndGet();
            }
            return first;
        }
    }
}
