package io.shardline.local;

import java.time.Duration;
import java.util.concurrent.Callable;

/** A running program that listens on a loopback port, and keeps that port and its data across restarts. */
public interface Service extends AutoCloseable {
    String HOST = "127.0.0.1";

    int port();

    /** The host by which other services of the same {@link Host} reach this one, at {@link #peerPort()}. */
    String peerHost();

    int peerPort();

    boolean running();

    /** The end of the program's output, for error messages. */
    String recentOutput();

    /** Starts the program if it has ended, and thaws it if it is frozen. It may take a while to accept connections. */
    void start();

    /** Waits until the check passes, and fails at once with the program's output if the program ends instead. */
    default void await(String name, Callable<Boolean> ready) {
        // An emulated server, or a container that creates its data first, takes minutes.
        Wait.until(name + " answers on port " + port(), Duration.ofMinutes(5), () -> {
            if (!running()) {
                throw new LocalClusterException(name + " stopped while starting:\n" + recentOutput());
            }
            return ready.call();
        });
    }

    /** Stops the program in its tracks, with its connections left open, until {@link #start()}. */
    void freeze();

    /** Kills the program, as a crash would. */
    void kill();

    @Override
    void close();
}
