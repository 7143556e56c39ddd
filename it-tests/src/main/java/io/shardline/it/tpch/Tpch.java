package io.shardline.it.tpch;

import com.google.common.io.Resources;
import com.google.common.math.Quantiles;
import io.shardline.it.tools.PackagedShardline;
import io.shardline.local.Account;
import io.shardline.local.ChildProcess;
import io.shardline.local.DatabaseServer;
import io.shardline.local.Host;
import io.shardline.local.LocalHost;
import io.shardline.local.Ports;
import io.shardline.local.Scratch;
import io.shardline.local.Service;
import java.io.IOException;
import java.net.URI;
import java.net.URL;
import java.nio.charset.StandardCharsets;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.Callable;
import java.util.stream.IntStream;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Parameters;

/** Compares TPC-H through Shardline with one server, and prints a Markdown table. */
@Command(
        name = "./dev tpch",
        description = "Runs TPC-H on 4 shards of two servers and on one server. Fails if an answer differs.",
        showDefaultValues = true,
        sortOptions = false)
public final class Tpch implements Callable<Integer> {
    private static final List<String> SERVER_OPTIONS = List.of("--innodb-buffer-pool-size=1G");

    @Parameters(
            paramLabel = "QUERY",
            description = "Numbers from 1 to 22 (default: all).",
            showDefaultValue = CommandLine.Help.Visibility.NEVER)
    private List<Integer> queries =
            IntStream.rangeClosed(1, Queries.COUNT).boxed().toList();

    @Option(names = "--scale", paramLabel = "FACTOR", description = "At 1, lineitem has 6 million rows.")
    private double scale = 0.1;

    @Option(
            names = "--rounds",
            paramLabel = "N",
            description = "Timed runs of each query, after one that is not; the median is printed.")
    private int rounds = 3;

    @Option(
            names = {"-h", "--help"},
            usageHelp = true,
            description = "Show this help.")
    boolean help;

    private record Outcome(int rows, long gathered, double directMillis, double shardedMillis, boolean same) {}

    private final int httpPort = Ports.free();

    private Tpch() {}

    public static void main(String[] arguments) {
        System.exit(new CommandLine(new Tpch()).execute(arguments));
    }

    @Override
    public Integer call() throws IOException, SQLException {
        if (scale < Dataset.SMALLEST_SCALE
                || rounds < 1
                || queries.stream().anyMatch(number -> number < 1 || number > Queries.COUNT)) {
            throw new ParameterException(
                    new CommandLine(this),
                    "--scale must be at least 0.01, --rounds at least 1, and a query from 1 to 22");
        }
        Account app = new Account("app", UUID.randomUUID().toString());
        try (Host host = new LocalHost();
                Scratch scratch = new Scratch()) {
            DatabaseServer reference = host.startDatabase(SERVER_OPTIONS);
            reference.execute("CREATE SCHEMA " + Dataset.DATABASE);
            Map<String, String> environment = Map.of(
                    "DB0_PORT",
                            Integer.toString(host.startDatabase(SERVER_OPTIONS).port()),
                    "DB1_PORT",
                            Integer.toString(host.startDatabase(SERVER_OPTIONS).port()),
                    "DB_PASSWORD", DatabaseServer.PROXY.password(),
                    "APP_PASSWORD", app.password());
            List<String> serve = List.of(
                    "serve",
                    "--rules",
                    scratch.write("rules.yaml", Dataset.rules()).toString());
            try (ChildProcess proxy = PackagedShardline.start(serve, environment, httpPort, scratch);
                    Connection direct = connect(reference.port(), DatabaseServer.ADMIN);
                    Connection sharded = connect(proxy.port(), app)) {
                Dataset.load(scale, List.of(direct, sharded));
                System.out.printf(
                        "%d cores (%s), Java %s, server %s; scale %s, medians of %d runs%n%n",
                        Runtime.getRuntime().availableProcessors(),
                        System.getProperty("os.arch"),
                        System.getProperty("java.version"),
                        reference.column("SELECT VERSION()").get(0),
                        scale,
                        rounds);
                return compareAll(direct, sharded) ? 0 : 1;
            }
        }
    }

    private static Connection connect(int port, Account account) throws SQLException {
        return DatabaseServer.connect(Service.HOST + ":" + port, account, Dataset.DATABASE);
    }

    private boolean compareAll(Connection direct, Connection sharded) throws IOException {
        System.out.println("| Query | Rows | Rows gathered | One server, ms | Shardline, ms | Ratio | Answer |");
        System.out.println("|---|--:|--:|--:|--:|--:|---|");
        List<Outcome> outcomes = new ArrayList<>();
        for (int number : queries) {
            try {
                Outcome outcome = compare(number, direct, sharded);
                outcomes.add(outcome);
                print(Integer.toString(number), outcome);
            } catch (SQLException e) {
                System.out.printf("| %d | | | | | | %s |%n", number, e.getMessage());
            }
        }
        Outcome total = new Outcome(
                outcomes.stream().mapToInt(Outcome::rows).sum(),
                outcomes.stream().mapToLong(Outcome::gathered).sum(),
                outcomes.stream().mapToDouble(Outcome::directMillis).sum(),
                outcomes.stream().mapToDouble(Outcome::shardedMillis).sum(),
                outcomes.stream().filter(Outcome::same).count() == queries.size());
        print("All", total);
        return total.same();
    }

    private Outcome compare(int number, Connection direct, Connection sharded) throws IOException, SQLException {
        List<List<String>> expected = Queries.answer(direct, number);
        long before = gatheredRows();
        boolean same = Queries.answer(sharded, number).equals(expected);
        long gathered = gatheredRows() - before;
        double[] directMillis = new double[rounds];
        double[] shardedMillis = new double[rounds];
        for (int round = 0; round < rounds; round++) {
            directMillis[round] = millis(direct, number);
            shardedMillis[round] = millis(sharded, number);
        }
        return new Outcome(
                expected.size() - 1,
                gathered,
                Quantiles.median().compute(directMillis),
                Quantiles.median().compute(shardedMillis),
                same);
    }

    private long gatheredRows() throws IOException {
        URL metrics = URI.create("http://" + Service.HOST + ":" + httpPort + "/metrics")
                .toURL();
        return Resources.readLines(metrics, StandardCharsets.UTF_8).stream()
                .filter(line -> line.startsWith("shardline_gathered_rows_total "))
                .mapToLong(line -> (long) Double.parseDouble(line.substring(line.indexOf(' '))))
                .sum();
    }

    private static double millis(Connection connection, int number) throws SQLException {
        long start = System.nanoTime();
        Queries.answer(connection, number);
        return (System.nanoTime() - start) / 1e6;
    }

    private static void print(String query, Outcome outcome) {
        System.out.printf(
                Locale.ROOT,
                "| %s | %,d | %,d | %,.0f | %,.0f | %.2f | %s |%n",
                query,
                outcome.rows(),
                outcome.gathered(),
                outcome.directMillis(),
                outcome.shardedMillis(),
                outcome.shardedMillis() / outcome.directMillis(),
                outcome.same() ? "same" : "DIFFERENT");
    }
}
