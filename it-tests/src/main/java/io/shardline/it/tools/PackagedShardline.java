package io.shardline.it.tools;

import io.shardline.local.ChildProcess;
import io.shardline.local.Ports;
import io.shardline.local.Scratch;
import io.shardline.local.Service;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/** {@code bin/shardline} of the built package, which the system property {@code shardline.home} locates. */
public final class PackagedShardline {
    /** JVM flags for a process that ends before the optimising compiler or a concurrent collector would pay. */
    public static final String BRIEF = "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC";

    private PackagedShardline() {}

    public static List<String> command(List<String> arguments) {
        String home = Objects.requireNonNull(System.getProperty("shardline.home"), "shardline.home is not set");
        List<String> command = new ArrayList<>();
        command.add(Path.of(home, "bin", "shardline").toString());
        command.addAll(arguments);
        return command;
    }

    /** Starts {@code serve} or {@code demo} on a free port, and returns once clients can connect. */
    public static ChildProcess start(
            List<String> arguments, Map<String, String> environment, int httpPort, Scratch scratch) {
        int port = Ports.free();
        List<String> command = command(arguments);
        command.addAll(List.of("--listen", Service.HOST + ":" + port, "--http", Service.HOST + ":" + httpPort));
        ChildProcess process = new ChildProcess(command, environment, scratch.resolve(port + ".log"), port);
        process.await("shardline", () -> Ports.accepts(port) && Ports.accepts(httpPort));
        return process;
    }
}
