package io.shardline.it.bench;

import io.shardline.it.tools.Sysbench;
import io.shardline.local.Account;
import io.shardline.local.ChildProcess;
import io.shardline.local.DatabaseServer;
import io.shardline.local.Programs;
import io.shardline.local.Service;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One way to reach one database. */
record Endpoint(int port, String database, @Nullable ChildProcess proxy) {
    private static final Account ACCOUNT = DatabaseServer.PROXY;

    Endpoint in(String other) {
        return new Endpoint(port, other, proxy);
    }

    Sysbench sysbench(int tableSize) {
        return new Sysbench(port, ACCOUNT, database, tableSize);
    }

    Pace.Load load(String workload, int tableSize, int clients, Protocol protocol, String... options) {
        return seconds -> {
            Stream<String> usual = Stream.of("--threads=" + clients, "--time=" + seconds, protocol.option());
            Duration before = cpuTime();
            Sysbench.Summary run = sysbench(tableSize)
                    .run(workload, Stream.concat(usual, Stream.of(options)).toArray(String[]::new));
            return new Cost(
                    run.queriesPerSecond() * run.transactions() / run.queries(),
                    run.queriesPerSecond(),
                    cpuTime().minus(before).toNanos() / 1e3 / run.queries());
        };
    }

    private Duration cpuTime() {
        return proxy == null ? Duration.ZERO : proxy.cpuTime();
    }

    Connection connect() throws SQLException {
        return DatabaseServer.connect(Service.HOST + ":" + port, ACCOUNT, database);
    }

    /** Runs statements in the command-line client, which streams any rows and drops them. */
    void execute(String statements) {
        source(Path.of("/dev/null"), "--execute=" + statements);
    }

    void source(Path script, String... options) {
        List<String> command =
                new ArrayList<>(List.of("sh", "-c", "exec \"$@\" <\"$0\" >/dev/null", script.toString()));
        command.addAll(client("mariadb", "--quick", "--local-infile"));
        command.addAll(List.of(options));
        Programs.run(command);
    }

    /** The command line of one of MariaDB's programs, which ends with the database. */
    List<String> client(String program, String... options) {
        List<String> command = new ArrayList<>(List.of(
                Programs.require(program, "mariadb-client"),
                "--no-defaults",
                "--host=" + Service.HOST,
                "--port=" + port,
                "--user=" + ACCOUNT.user(),
                "--password=" + ACCOUNT.password()));
        command.addAll(List.of(options));
        command.add(database);
        return command;
    }

    Pace.Figure timed(String statements) {
        return () -> Pace.secondsOf(() -> execute(statements));
    }
}
