package io.shardline.local;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;

/** Runs servers as child processes of this JVM, with their data in a temporary directory. */
public final class LocalHost implements Host {
    private final ServerProgram program = ServerProgram.find();
    private final Scratch scratch = new Scratch();
    private final List<ChildProcess> children = new CopyOnWriteArrayList<>();
    private final Path accountsScript;
    private final Path emptyData;

    /** Creates the system tables, which is the slow part, once for all servers. */
    public LocalHost() {
        accountsScript = scratch.write("accounts.sql", program.product().accountsScript());
        emptyData = scratch.resolve("empty");
        program.initialize(emptyData);
    }

    @Override
    public DatabaseServer startDatabase(List<String> options) {
        int port = Ports.free();
        Path data = scratch.resolve("database-" + port);
        Programs.run(List.of("cp", "-R", emptyData.toString(), data.toString()));
        List<String> command = program.serveCommand(data, port, accountsScript, options);
        return new DatabaseServer(start(command, Map.of(), port), program.product());
    }

    @Override
    public EtcdServer startEtcd() {
        int port = Ports.free();
        String clients = "http://" + Service.HOST + ":" + port;
        String peers = "http://" + Service.HOST + ":" + Ports.free();
        List<String> command = new ArrayList<>(List.of(
                Programs.require("etcd", "etcd-server"),
                "--data-dir=" + scratch.resolve("etcd-" + port),
                "--listen-client-urls=" + clients,
                "--advertise-client-urls=" + clients,
                "--listen-peer-urls=" + peers,
                "--initial-advertise-peer-urls=" + peers,
                "--initial-cluster=default=" + peers));
        command.addAll(EtcdServer.OPTIONS);
        return new EtcdServer(start(command, etcdEnvironment(), port));
    }

    /** etcd before 3.5 refuses to run on arm64 unless asked to. */
    public static Map<String, String> etcdEnvironment() {
        return System.getProperty("os.arch").equals("aarch64") ? Map.of("ETCD_UNSUPPORTED_ARCH", "arm64") : Map.of();
    }

    @Override
    public RedisServer startRedis() {
        int port = Ports.free();
        List<String> command = new ArrayList<>(List.of(Programs.require("redis-server", "redis-server")));
        command.addAll(List.of("--bind", Service.HOST, "--port", Integer.toString(port)));
        command.addAll(List.of("--dir", scratch.resolve("").toString(), "--dbfilename", port + ".rdb"));
        command.addAll(RedisServer.OPTIONS);
        return new RedisServer(start(command, Map.of(), port));
    }

    private ChildProcess start(List<String> command, Map<String, String> environment, int port) {
        ChildProcess child = new ChildProcess(command, environment, scratch.resolve(port + ".log"), port);
        children.add(child);
        return child;
    }

    @Override
    public void close() {
        children.forEach(ChildProcess::close);
        scratch.close();
    }
}
