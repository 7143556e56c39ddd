package io.shardline.it.bench;

import com.google.common.base.Suppliers;
import com.google.common.io.Resources;
import io.shardline.it.tools.PackagedShardline;
import io.shardline.local.ChildProcess;
import io.shardline.local.DatabaseServer;
import io.shardline.local.Host;
import io.shardline.local.LocalHost;
import io.shardline.local.Ports;
import io.shardline.local.Programs;
import io.shardline.local.Scratch;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The server, and the ways to reach it that most works share. Closing it stops all that was started through it. */
final class Rig implements AutoCloseable {
    static final String SHARDED = "sharded";

    private static final String HAPROXY_CONFIGURATION = """
            global
              maxconn 400
            defaults
              mode tcp
              timeout connect 5s
              timeout client 1m
              timeout server 1m
            listen mysql
              bind 127.0.0.1:%s
              server db 127.0.0.1:%s
            """;

    private final Pace pace;
    private final Host host = new LocalHost();
    private final Scratch scratch = new Scratch();
    private final List<ChildProcess> processes = new ArrayList<>();
    private final Set<List<String>> loaded = new HashSet<>();
    private final DatabaseServer server = startServer();
    private final Endpoint direct = new Endpoint(server.port(), "direct", null);
    private final Path script = scratch.write("statements.lua", resource("statements.lua"));
    private final Supplier<Endpoint> haproxy = Suppliers.memoize(this::startHaproxy);
    private final Supplier<Endpoint> shardline =
            Suppliers.memoize(() -> shardline(resource("rules.yaml"), server.port()));

    Rig(Pace pace) {
        this.pace = pace;
        server.execute("CREATE SCHEMA " + direct.database());
    }

    static String resource(String name) {
        try {
            return Resources.toString(Resources.getResource(Rig.class, name), StandardCharsets.UTF_8);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    DatabaseServer startServer(String... options) {
        return host.startDatabase(Stream.concat(Stream.of("--innodb-buffer-pool-size=2G"), Stream.of(options))
                .toList());
    }

    private Endpoint startHaproxy() {
        int port = Ports.free();
        Path configuration = scratch.write("haproxy.cfg", HAPROXY_CONFIGURATION.formatted(port, server.port()));
        List<String> command = List.of(Programs.require("haproxy", "haproxy"), "-db", "-f", configuration.toString());
        return new Endpoint(port, direct.database(), start("HAProxy", command, port));
    }

    ChildProcess start(String name, List<String> command, int port) {
        ChildProcess process = new ChildProcess(command, Map.of(), scratch.resolve(port + ".log"), port);
        processes.add(process);
        process.await(name, () -> Ports.accepts(port));
        return process;
    }

    /** Another proxy, which the caller may close early. In its rules, {@code ${DB_PORT}} is the given port. */
    Endpoint shardline(String rules, int serverPort) {
        return shardline(scratch.write("rules-" + processes.size() + ".yaml", rules), serverPort);
    }

    Endpoint shardline(Path rules, int serverPort) {
        ChildProcess process = PackagedShardline.start(
                List.of("serve", "--rules", rules.toString()), environment(serverPort), Ports.free(), scratch);
        processes.add(process);
        return new Endpoint(process.port(), SHARDED, process);
    }

    /** The variables that the rules name. */
    static Map<String, String> environment(int serverPort) {
        return Map.of("DB_PORT", Integer.toString(serverPort), "DB_PASSWORD", DatabaseServer.PROXY.password());
    }

    /** Rules with one database on 4 shards of one server, whose layout {@code spread} has these further keys. */
    static String rules(String layoutKeys, Stream<String> tables) {
        return resource("rules.yaml")
                        .replaceFirst("(?s)  plain:.*  sharded:", "  sharded:")
                        .replaceFirst("(?s)      by-hash.*", "")
                + "      spread: {function: hash, shards: [s0, s1, s2, s3]" + layoutKeys + "}\n    tables:\n"
                + tables.map(table -> "      " + table + ": {layout: spread, key: id}\n")
                        .collect(Collectors.joining());
    }

    /** Runs {@code statements} again and again; statements.lua has their syntax. */
    Pace.Load load(Endpoint at, String statements, int ids, int clients, Protocol protocol, String... options) {
        return at.load(
                script.toString(),
                ids,
                clients,
                protocol,
                Stream.concat(Stream.of("--statements=" + statements), Stream.of(options))
                        .toArray(String[]::new));
    }

    /** Creates a table at each endpoint, unless an earlier work has. */
    void once(String table, Consumer<Endpoint> create, Endpoint... endpoints) {
        for (Endpoint endpoint : endpoints) {
            if (loaded.add(List.of(table, endpoint.database(), Integer.toString(endpoint.port())))) {
                create.accept(endpoint);
            }
        }
    }

    Pace pace() {
        return pace;
    }

    Scratch scratch() {
        return scratch;
    }

    DatabaseServer server() {
        return server;
    }

    Endpoint direct() {
        return direct;
    }

    /** Leads to the tables of {@link #direct}. */
    Endpoint haproxy() {
        return haproxy.get();
    }

    Endpoint sharded() {
        return shardline.get();
    }

    Endpoint unsharded() {
        return sharded().in("plain");
    }

    @Override
    public void close() {
        processes.forEach(ChildProcess::close);
        host.close();
        scratch.close();
    }
}
