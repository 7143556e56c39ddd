package io.shardline.it.bench;

import io.shardline.it.tools.PackagedShardline;
import io.shardline.it.tools.Sysbench;
import io.shardline.local.ChildProcess;
import io.shardline.local.DatabaseServer;
import io.shardline.local.Ports;
import io.shardline.local.Programs;
import io.shardline.local.Scratch;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** One way to reach the database {@code sbtest}. */
record Endpoint(String name, int port, @Nullable ChildProcess proxy) implements AutoCloseable {
    static final String DATABASE = "sbtest";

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
    private static final String RULES = """
            users:
              shardline: {password: "${DB_PASSWORD}", databases: [sbtest]}
            servers:
              db: {primary: "127.0.0.1:${DB_PORT}", user: shardline, password: "${DB_PASSWORD}"}
            databases:
              sbtest:
                shards:
                  s0: {server: db, schema: sbtest_0}
                  s1: {server: db, schema: sbtest_1}
                  s2: {server: db, schema: sbtest_2}
                  s3: {server: db, schema: sbtest_3}
                default-shard: s0
                layouts:
                  by-id: {function: hash, shards: [s0, s1, s2, s3]}
                tables:
                  sbtest1: {layout: by-id, key: id}
            """;

    static Endpoint direct(DatabaseServer server) {
        return new Endpoint("direct", server.port(), null);
    }

    static Endpoint haproxy(DatabaseServer server, Scratch scratch) {
        int port = Ports.free();
        String configuration = scratch.write("haproxy.cfg", HAPROXY_CONFIGURATION.formatted(port, server.port()))
                .toString();
        List<String> command = List.of(Programs.require("haproxy", "haproxy"), "-db", "-f", configuration);
        ChildProcess haproxy = new ChildProcess(command, Map.of(), scratch.resolve("haproxy.log"), port);
        haproxy.await("HAProxy", () -> Ports.accepts(port));
        return new Endpoint("HAProxy", port, haproxy);
    }

    static Endpoint shardline(DatabaseServer server, Scratch scratch) {
        ChildProcess shardline = PackagedShardline.start(
                List.of("serve", "--rules", scratch.write("rules.yaml", RULES).toString()),
                Map.of("DB_PORT", Integer.toString(server.port()), "DB_PASSWORD", DatabaseServer.PROXY.password()),
                Ports.free(),
                scratch);
        return new Endpoint("Shardline", shardline.port(), shardline);
    }

    Sysbench sysbench(int tableSize) {
        return new Sysbench(port, DatabaseServer.PROXY, DATABASE, tableSize);
    }

    Duration cpuTime() {
        return proxy == null ? Duration.ZERO : proxy.cpuTime();
    }

    @Override
    public void close() {
        if (proxy != null) {
            proxy.close();
        }
    }
}
