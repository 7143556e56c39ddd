package io.shardline.it.bench;

import java.util.List;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Stream;

/** sysbench's own workloads. */
final class Oltp {
    static final int CLIENTS = 32;

    private static final List<String> MIXED = List.of("oltp_read_only", "oltp_read_write");

    private static final String OWN_IDS = "--auto_inc=off";

    private Oltp() {}

    static void pointSelects(Rig rig, Consumer<Finding> report) {
        for (Protocol protocol : Protocol.values()) {
            List<Cost> costs = compare(rig, "oltp_point_select", CLIENTS, protocol, rig.sharded());
            String work = "Point selects, " + protocol;
            report.accept(cpu(work, costs).atMost(0.85));
            Finding rate = new Finding(work, "queries/s", costs.get(0).queriesPerSecond());
            report.accept(
                    rate.beside("HAProxy", costs.get(1).queriesPerSecond()).atLeast(1.4));
            report.accept(rate.beside("direct", costs.get(2).queriesPerSecond()));
        }
    }

    static void latency(Rig rig, Consumer<Finding> report) {
        for (Protocol protocol : Protocol.values()) {
            List<Cost> costs = compare(rig, "oltp_point_select", 1, protocol, rig.sharded());
            double direct = costs.get(2).latencyMicros();
            report.accept(new Finding(
                            "Point selects, 1 client, " + protocol,
                            "µs added",
                            costs.get(0).latencyMicros() - direct)
                    .beside("HAProxy", costs.get(1).latencyMicros() - direct)
                    .atMost(1.4));
        }
    }

    static void unsharded(Rig rig, Consumer<Finding> report) {
        for (String workload : MIXED) {
            List<Cost> costs = compare(rig, workload, CLIENTS, Protocol.PREPARED, rig.unsharded());
            report.accept(cpu(workload + ", unsharded", costs).atMost(1.15));
        }
    }

    static void sharded(Rig rig, Consumer<Finding> report) {
        Endpoint rival = ShardingSphere.start(rig);
        int rows = Tables.sysbench(rig, rig.sharded(), rival);
        for (String workload : MIXED) {
            // ShardingSphere sits out a deadlock across shards until its timeout, and hot rows would cause many.
            Function<Endpoint, Pace.Load> uniform = endpoint ->
                    endpoint.load(workload, rows, CLIENTS, Protocol.PREPARED, OWN_IDS, "--rand-type=uniform");
            Pace.Load theirs = uniform.apply(rival);
            theirs.run(Math.max(1, 2 * rig.pace().warmupSeconds()));
            List<Cost> costs = rig.pace().costs(uniform.apply(rig.sharded()), theirs);
            report.accept(new Finding(
                            workload + ", 4 shards", "queries/s", costs.get(0).queriesPerSecond())
                    .beside("ShardingSphere", costs.get(1).queriesPerSecond())
                    .atLeast(3));
            report.accept(
                    new Finding(workload + ", 4 shards", "µs CPU", costs.get(0).cpuMicrosPerQuery())
                            .beside("ShardingSphere", costs.get(1).cpuMicrosPerQuery()));
        }
        Objects.requireNonNull(rival.proxy()).close();
    }

    /** The costs through Shardline, through HAProxy and direct. */
    private static List<Cost> compare(Rig rig, String workload, int clients, Protocol protocol, Endpoint shardline) {
        int rows = Tables.sysbench(rig, shardline, rig.direct());
        return rig.pace()
                .costs(Stream.of(shardline, rig.haproxy(), rig.direct())
                        .map(endpoint -> endpoint.load(workload, rows, clients, protocol, OWN_IDS))
                        .toArray(Pace.Load[]::new));
    }

    private static Finding cpu(String work, List<Cost> costs) {
        return new Finding(work, "µs CPU", costs.get(0).cpuMicrosPerQuery())
                .beside("HAProxy", costs.get(1).cpuMicrosPerQuery());
    }
}
