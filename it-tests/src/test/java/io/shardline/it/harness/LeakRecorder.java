package io.shardline.it.harness;

import io.netty.buffer.ByteBufAllocator;
import io.netty.util.ResourceLeakDetector;
import java.util.List;
import java.util.Objects;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Stream;

/** Netty's leak detector, named in the build's system properties, keeping its reports so that they fail a test. */
public final class LeakRecorder<T> extends ResourceLeakDetector<T> {
    private static final long REFERENCE_HANDLER_NANOS = 10_000_000;
    private static final Queue<String> LEAKS = new ConcurrentLinkedQueue<>();

    public LeakRecorder(Class<?> resourceType, int samplingInterval) {
        super(resourceType, samplingInterval);
    }

    /** Netty looks for both constructors. */
    public LeakRecorder(Class<?> resourceType, int samplingInterval, long unusedMaxActive) {
        this(resourceType, samplingInterval);
    }

    /** The reports of buffers that became garbage, unreleased, since the last call. */
    static List<String> drain() {
        System.gc();
        LockSupport.parkNanos(REFERENCE_HANDLER_NANOS);
        // Netty only looks for collected buffers when it tracks a new one.
        ByteBufAllocator.DEFAULT.directBuffer(1).release();
        return Stream.generate(LEAKS::poll).takeWhile(Objects::nonNull).toList();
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
}
