package io.shardline.local;

import java.io.IOException;
import java.lang.ProcessBuilder.Redirect;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;

/** A server run as a child of this JVM, which it never outlives. Its output goes to a log file. */
public final class ChildProcess implements Service {
    private static final int RECENT_LINES = 15;

    private final ProcessBuilder builder;
    private final Path log;
    private final int port;
    private volatile Process process;
    private boolean frozen;

    public ChildProcess(List<String> command, Map<String, String> environment, Path log, int port) {
        this.log = log;
        this.port = port;
        builder = new ProcessBuilder(command).redirectErrorStream(true).redirectOutput(Redirect.appendTo(log.toFile()));
        builder.environment().putAll(environment);
        process = launch(builder);
    }

    private static Process launch(ProcessBuilder builder) {
        try {
            Process started = builder.start();
            Sentinel sentinel = Sentinel.killing(started.pid());
            // The pid may go to another process afterwards.
            var unused = started.onExit().thenRun(sentinel::dismiss);
            return started;
        } catch (IOException e) {
            throw new LocalClusterException("cannot start " + builder.command().get(0), e);
        }
    }

    @Override
    public int port() {
        return port;
    }

    @Override
    public String peerHost() {
        return HOST;
    }

    @Override
    public int peerPort() {
        return port;
    }

    @Override
    public boolean running() {
        return process.isAlive();
    }

    /** User and system time of all its threads so far. */
    public Duration cpuTime() {
        return process.info()
                .totalCpuDuration()
                .orElseThrow(() -> new LocalClusterException(
                        "cannot read the CPU time of " + builder.command().get(0)));
    }

    public String output() {
        try {
            return new String(Files.readAllBytes(log), StandardCharsets.UTF_8);
        } catch (IOException e) {
            throw new LocalClusterException("cannot read " + log, e);
        }
    }

    @Override
    public String recentOutput() {
        List<String> lines = output().lines().toList();
        return String.join("\n", lines.subList(Math.max(0, lines.size() - RECENT_LINES), lines.size()));
    }

    @Override
    public void start() {
        if (!running()) {
            process = launch(builder);
        } else if (frozen) {
            signal("CONT");
        }
        frozen = false;
    }

    @Override
    public void freeze() {
        signal("STOP");
        frozen = true;
    }

    private void signal(String name) {
        Programs.run(List.of("/bin/sh", "-c", "kill -" + name + " " + process.pid()));
    }

    /** Asks the program to end, with SIGTERM, and waits until it has. */
    public void terminate() {
        process.destroy();
        Wait.until(builder.command().get(0) + " has ended", () -> !running());
    }

    @Override
    public void kill() {
        process.destroyForcibly().onExit().join();
    }

    /** For a program that has ended. */
    public int exitStatus() {
        return process.exitValue();
    }

    public long pid() {
        return process.pid();
    }

    @Override
    public void close() {
        kill();
    }
}
