package io.shardline.it.bench;

import io.shardline.it.tools.Sysbench;
import io.shardline.local.DatabaseServer;
import io.shardline.local.Host;
import io.shardline.local.LocalHost;
import io.shardline.local.Scratch;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;

/**
 * Client, proxy and database share the cores, so throughput alone hides a proxy's cost: the figure to compare is its
 * CPU time per query. Endpoints take turns, round after round, so that drift hits all alike.
 */
@Command(
        name = "./dev bench",
        description = "Runs sysbench direct, through HAProxy and through Shardline on 4 shards of the same server.",
        showDefaultValues = true,
        sortOptions = false)
public final class Benchmark implements Runnable {
    enum Protocol {
        TEXT("disable"),
        PREPARED("auto");

        private final String sysbenchMode;

        Protocol(String sysbenchMode) {
            this.sysbenchMode = sysbenchMode;
        }
    }

    @Option(
            names = "--workload",
            paramLabel = "NAME",
            description = "A sysbench test, such as oltp_read_only or oltp_read_write.")
    private String workload = "oltp_point_select";

    @Option(
            names = "--protocol",
            paramLabel = "text|prepared",
            description = "Measure only this one.",
            showDefaultValue = CommandLine.Help.Visibility.NEVER)
    private @Nullable Protocol onlyProtocol;

    @Option(names = "--clients", paramLabel = "N", description = "Concurrent connections.")
    private int clients = 32;

    @Option(names = "--rows", paramLabel = "N", description = "Rows in the table.")
    private int rows = 100_000;

    @Option(
            names = "--warmup",
            paramLabel = "SECONDS",
            description = "Uncounted seconds for each endpoint and protocol.")
    private int warmupSeconds = 15;

    @Option(names = "--rounds", paramLabel = "N", description = "Measurements of each endpoint; the median is printed.")
    private int rounds = 3;

    @Option(names = "--seconds", paramLabel = "N", description = "The length of one measurement.")
    private int seconds = 5;

    @Option(
            names = {"-h", "--help"},
            usageHelp = true,
            description = "Show this help.")
    boolean help;

    private Benchmark() {}

    public static void main(String[] arguments) {
        System.exit(new CommandLine(new Benchmark())
                .setCaseInsensitiveEnumValuesAllowed(true)
                .execute(arguments));
    }

    @Override
    public void run() {
        // To sysbench, 0 seconds means for ever.
        if (clients < 1 || rows < 1 || rounds < 1 || seconds < 1) {
            throw new ParameterException(
                    new CommandLine(this), "--clients, --rows, --rounds and --seconds must be at least 1");
        }
        try (Host host = new LocalHost();
                Scratch scratch = new Scratch()) {
            DatabaseServer server = host.startDatabase(List.of());
            server.execute("CREATE SCHEMA " + Endpoint.DATABASE);
            describe(server);
            try (Endpoint direct = Endpoint.direct(server);
                    Endpoint haproxy = Endpoint.haproxy(server, scratch);
                    Endpoint shardline = Endpoint.shardline(server, scratch)) {
                // With ids given by the client, every id that sysbench asks for exists, sharded or not.
                direct.sysbench(rows).prepare("--auto_inc=off");
                shardline.sysbench(rows).prepare("--auto_inc=off");
                for (Protocol protocol : onlyProtocol == null ? List.of(Protocol.values()) : List.of(onlyProtocol)) {
                    Map<Endpoint, List<Cost>> costs = compare(List.of(direct, haproxy, shardline), protocol);
                    print(costs, Cost.median(Objects.requireNonNull(costs.get(haproxy))));
                }
            }
        }
    }

    private void describe(DatabaseServer server) {
        System.out.printf(
                "%s, %d clients, %d rows; medians of %d rounds of %d s%n%d cores (%s), Java %s, server %s%n",
                workload,
                clients,
                rows,
                rounds,
                seconds,
                Runtime.getRuntime().availableProcessors(),
                System.getProperty("os.arch"),
                System.getProperty("java.version"),
                server.column("SELECT VERSION()").get(0));
    }

    private Map<Endpoint, List<Cost>> compare(List<Endpoint> endpoints, Protocol protocol) {
        System.out.printf(
                "%n%s protocol (about %d s)%n",
                protocol.name().toLowerCase(Locale.ROOT), endpoints.size() * (warmupSeconds + rounds * seconds));
        if (warmupSeconds > 0) {
            endpoints.forEach(endpoint -> measure(endpoint, protocol, warmupSeconds));
        }
        Map<Endpoint, List<Cost>> costs = new LinkedHashMap<>();
        for (int round = 0; round < rounds; round++) {
            for (Endpoint endpoint : endpoints) {
                costs.computeIfAbsent(endpoint, unused -> new ArrayList<>()).add(measure(endpoint, protocol, seconds));
            }
        }
        return costs;
    }

    private Cost measure(Endpoint endpoint, Protocol protocol, int duration) {
        Duration before = endpoint.cpuTime();
        Sysbench.Summary run = endpoint.sysbench(rows)
                .run(
                        workload,
                        "--auto_inc=off",
                        "--threads=" + clients,
                        "--time=" + duration,
                        "--db-ps-mode=" + protocol.sysbenchMode);
        double cpuMicros = endpoint.cpuTime().minus(before).toNanos() / 1e3;
        return new Cost(run.queriesPerSecond(), cpuMicros / run.queries(), run.p99Millis());
    }

    private static void print(Map<Endpoint, List<Cost>> costs, Cost haproxy) {
        System.out.printf("%-10s %10s %8s %19s %10s%n", "", "queries/s", "p99 ms", "proxy CPU us/query", "x HAProxy");
        costs.forEach((endpoint, measured) -> {
            Cost cost = Cost.median(measured);
            System.out.printf("%-10s %10.0f %8.2f", endpoint.name(), cost.queriesPerSecond(), cost.p99Millis());
            if (endpoint.proxy() != null) {
                double cpu = cost.cpuMicrosPerQuery();
                System.out.printf(" %19.1f %10.2f", cpu, cpu / haproxy.cpuMicrosPerQuery());
            }
            System.out.println();
        });
    }
}
