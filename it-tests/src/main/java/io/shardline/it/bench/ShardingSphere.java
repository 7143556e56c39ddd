package io.shardline.it.bench;

import io.shardline.local.Account;
import io.shardline.local.DatabaseServer;
import io.shardline.local.LocalClusterException;
import io.shardline.local.Ports;
import io.shardline.local.Scratch;
import java.io.UncheckedIOException;
import java.net.NetworkInterface;
import java.net.SocketException;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;

/** ShardingSphere-Proxy, with sysbench's table on 4 schemas of the rig's server. */
final class ShardingSphere {
    private static final String SERVER = """
            rules:
              - !AUTHORITY
                users: ["%s@%%:%s"]
                provider: {type: ALL_PRIVILEGES_PERMITTED}
            """;
    private static final String SOURCE = """
              s%1$d:
                url: "jdbc:mysql://127.0.0.1:%2$d/sphere_%1$d?useSSL=false"
                username: "%3$s"
                password: "%4$s"
                maxPoolSize: 64
                minPoolSize: 1
            """;
    private static final String DATABASE = """
            schemaName: sphere
            dataSources:
            %srules:
              - !SHARDING
                tables:
                  sbtest1:
                    actualDataNodes: "s${0..3}.sbtest1"
                    databaseStrategy: {standard: {shardingColumn: id, shardingAlgorithmName: by-id}}
                shardingAlgorithms:
                  by-id: {type: MOD, props: {sharding-count: "4"}}
            """;
    private static final String LOGGING = "<configuration><root level=\"OFF\"/></configuration>";

    private ShardingSphere() {}

    static Endpoint start(Rig rig) {
        requireOnlyLoopback();
        rig.server().execute("SET GLOBAL innodb_lock_wait_timeout = 1");
        Account account = DatabaseServer.PROXY;
        StringBuilder sources = new StringBuilder();
        for (int shard = 0; shard < 4; shard++) {
            rig.server().execute("CREATE SCHEMA sphere_" + shard);
            sources.append(SOURCE.formatted(shard, rig.server().port(), account.user(), account.password()));
        }
        Scratch scratch = rig.scratch();
        scratch.write("server.yaml", SERVER.formatted(account.user(), account.password()));
        scratch.write("config-sphere.yaml", DATABASE.formatted(sources));
        Path configuration =
                Objects.requireNonNull(scratch.write("logback.xml", LOGGING).getParent());
        int port = Ports.free();
        List<String> command = List.of(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-Xmx2g",
                "-cp",
                configuration + ":" + classPath(),
                "org.apache.shardingsphere.proxy.Bootstrap",
                Integer.toString(port),
                configuration.toString());
        return new Endpoint(port, "sphere", rig.start("ShardingSphere", command, port));
    }

    private static String classPath() {
        return Objects.requireNonNull(System.getenv("SHARDINGSPHERE_CLASSPATH"), "run this through ./dev bench");
    }

    private static void requireOnlyLoopback() {
        try {
            for (NetworkInterface each : NetworkInterface.networkInterfaces().toList()) {
                if (!each.isLoopback() && each.isUp()) {
                    throw new LocalClusterException(
                            "ShardingSphere listens on every interface, so it runs only in a network namespace without "
                                    + each.getName());
                }
            }
        } catch (SocketException e) {
            throw new UncheckedIOException(e);
        }
    }
}
