package io.shardline.server.replica;

import io.shardline.config.Daemons;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.locks.LockSupport;
import java.util.function.LongSupplier;

/** A thread that repeats one blocking step. Each server has its own, so that a frozen one delays no other. */
final class Watcher {
    private final Thread thread;
    private final CompletableFuture<Void> stopped = new CompletableFuture<>();
    private volatile boolean woken;
    private volatile boolean stopping;

    /** The step does the work, and returns the nanoseconds until it should run again. */
    Watcher(String name, LongSupplier step, Runnable onStop) {
        thread = Daemons.thread(name, () -> run(step, onStop));
    }

    private void run(LongSupplier step, Runnable onStop) {
        try {
            while (!stopping) {
                woken = false;
                long pause = step.getAsLong();
                long due = System.nanoTime() + pause;
                // The flag keeps a wake-up whose permit was used up by a wait inside the step.
                while (!woken && !stopping && System.nanoTime() < due) {
                    LockSupport.parkNanos(due - System.nanoTime());
                }
            }
            onStop.run();
        } finally {
            stopped.complete(null);
        }
    }

    void start() {
        thread.start();
    }

    /** Makes a step begin as soon as possible after this call. */
    void wake() {
        woken = true;
        LockSupport.unpark(thread);
    }

    boolean stopping() {
        return stopping;
    }

    CompletableFuture<Void> stop() {
        stopping = true;
        LockSupport.unpark(thread);
        return stopped;
    }
}
