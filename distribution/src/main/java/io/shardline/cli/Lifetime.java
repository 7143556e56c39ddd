package io.shardline.cli;

import java.util.Deque;
import java.util.concurrent.ConcurrentLinkedDeque;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** What a long-running command has started. It is closed, last first, when the JVM is told to end. */
final class Lifetime {
    private static final Logger LOG = LoggerFactory.getLogger(Lifetime.class);

    private final Deque<AutoCloseable> started = new ConcurrentLinkedDeque<>();

    Lifetime() {
        Runtime.getRuntime().addShutdownHook(new Thread(this::closeAll, "shardline-shutdown"));
    }

    <T extends AutoCloseable> T own(T resource) {
        started.push(resource);
        return resource;
    }

    /** Blocks until a signal ends the JVM. */
    void await() throws InterruptedException {
        Thread.currentThread().join();
    }

    private void closeAll() {
        for (AutoCloseable resource : started) {
            try {
                resource.close();
            } catch (Exception e) {
                LOG.warn("Could not close {}", resource.getClass().getSimpleName(), e);
            }
        }
    }
}
