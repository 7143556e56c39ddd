package io.shardline.it.bench;

import io.shardline.local.DatabaseServer;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Many of one thing: shapes, clients, connects or tables. */
final class Crowds {
    private static final int IDLE_CLIENTS = 10_000;
    private static final int BUSY_CLIENTS = 64;
    private static final int LOGICAL_TABLES = 1000;
    private static final String NEW_SHAPE = "SELECT c AS c{n}, k + 1 FROM sbtest1 WHERE id = ? AND k > 0 ORDER BY pad";

    private Crowds() {}

    static void shapes(Rig rig, Consumer<Finding> report) {
        Endpoint proxy = rig.sharded();
        int rows = Tables.sysbench(rig, proxy);
        Pace.Load cached = pointSelects(rig, proxy, rows, Oltp.CLIENTS);
        cached.run(1);
        double before = Memory.liveKilobytes(proxy);
        Pace.Load flood = rig.load(proxy, NEW_SHAPE, rows, Oltp.CLIENTS, Protocol.TEXT);
        Pace.Load oneClient = rig.load(proxy, NEW_SHAPE, rows, 1, Protocol.TEXT);
        List<Cost> costs = rig.pace().costs(flood, cached, seconds -> {
            CompletableFuture<Cost> beside = CompletableFuture.supplyAsync(() -> oneClient.run(seconds));
            Cost cost = cached.run(seconds);
            beside.join();
            return cost;
        });
        report.accept(new Finding(
                        "Every statement a new shape", "plans/s", costs.get(0).queriesPerSecond())
                .atLeast(5000));
        report.accept(new Finding(
                        "Point selects beside a client of new shapes",
                        "queries/s",
                        costs.get(2).queriesPerSecond())
                .beside("alone", costs.get(1).queriesPerSecond()));
        report.accept(new Finding("The plan cache when full", "MB", (Memory.liveKilobytes(proxy) - before) / 1024));
    }

    static void idleClients(Rig rig, Consumer<Finding> report) throws SQLException {
        try (DatabaseServer server = rig.startServer()) {
            Endpoint proxy = rig.shardline(Rig.resource("rules.yaml"), server.port());
            Pace.Load busy = pointSelects(rig, proxy, Tables.sysbench(rig, proxy), BUSY_CLIENTS);
            busy.run(1);
            double before = Memory.liveKilobytes(proxy);
            List<Connection> idle = new ArrayList<>();
            while (idle.size() < rig.pace().rows(IDLE_CLIENTS)) {
                idle.add(proxy.connect());
            }
            double each = (Memory.liveKilobytes(proxy) - before) / idle.size();
            rig.pace().costs(busy);
            report.accept(new Finding("An idle client", "KB", each).atMost(16));
            report.accept(new Finding("10,000 idle clients and 64 busy", "MB resident", Memory.residentMegabytes(proxy))
                    .atMost(400));
            for (Connection connection : idle) {
                connection.close();
            }
            Objects.requireNonNull(proxy.proxy()).close();
        }
    }

    static void connects(Rig rig, Consumer<Finding> report) {
        int rows = Tables.sysbench(rig, rig.sharded(), rig.direct());
        Function<Endpoint, Pace.Load> load =
                endpoint -> rig.load(endpoint, Tables.POINT_SELECT, rows, 8, Protocol.TEXT, "--reconnect=on");
        List<Cost> costs = rig.pace().costs(load.apply(rig.sharded()), load.apply(rig.direct()));
        report.accept(
                new Finding("Connect, query, close", "per second", costs.get(0).eventsPerSecond())
                        .beside("direct", costs.get(1).eventsPerSecond())
                        .atLeast(0.7));
        report.accept(startUp(rig, "Start-up to ready", Rig.resource("rules.yaml"), rig.server())
                .atMost(2));
    }

    private static Finding startUp(Rig rig, String work, String rules, DatabaseServer server) {
        return new Finding(
                work,
                "s",
                rig.pace()
                        .medians(() -> {
                            long start = System.nanoTime();
                            Endpoint proxy = rig.shardline(rules, server.port());
                            double seconds = (System.nanoTime() - start) / 1e9;
                            Objects.requireNonNull(proxy.proxy()).close();
                            return seconds;
                        })
                        .get(0));
    }

    static void tables(Rig rig, Consumer<Finding> report) {
        List<String> others = IntStream.range(1, rig.pace().rows(LOGICAL_TABLES))
                .mapToObj(i -> "t" + i)
                .toList();
        manyTables(rig, "1,024 physical tables", ", tables-per-shard: 256", List.of(), report);
        manyTables(rig, "1,000 logical tables", "", others, report);
    }

    private static void manyTables(Rig rig, String work, String layout, List<String> others, Consumer<Finding> report) {
        try (DatabaseServer server = rig.startServer()) {
            String rules = Rig.rules(layout, Stream.concat(Stream.of("sbtest1"), others.stream()));
            Endpoint proxy = rig.shardline(rules, server.port());
            int rows = Tables.sysbench(rig, proxy, rig.sharded());
            if (!others.isEmpty()) {
                Path script = Tables.file(
                        rig,
                        "tables.sql",
                        others.size(),
                        i -> "CREATE TABLE " + others.get(i - 1) + " (id INT PRIMARY KEY);\n");
                report.accept(new Finding(
                        "CREATE TABLE, up to " + work,
                        "ms",
                        Pace.secondsOf(() -> proxy.source(script)) * 1e3 / others.size()));
            }
            Pace.Load usual = pointSelects(rig, rig.sharded(), rows, Oltp.CLIENTS);
            rig.pace().warmUp(usual);
            List<Cost> costs = rig.pace().costs(pointSelects(rig, proxy, rows, Oltp.CLIENTS), usual);
            report.accept(new Finding(
                            "Point selects, " + work, "queries/s", costs.get(0).queriesPerSecond())
                    .beside("4 tables", costs.get(1).queriesPerSecond())
                    .atLeast(0.9));
            Objects.requireNonNull(proxy.proxy()).close();
            report.accept(startUp(rig, "Start-up, " + work, rules, server));
        }
    }

    private static Pace.Load pointSelects(Rig rig, Endpoint endpoint, int rows, int clients) {
        return rig.load(endpoint, Tables.POINT_SELECT, rows, clients, Protocol.TEXT);
    }
}
