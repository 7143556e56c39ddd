package io.shardline.it.soak;

import com.google.common.math.Quantiles;
import com.google.common.util.concurrent.RateLimiter;
import io.shardline.config.Daemons;
import io.shardline.it.tools.PackagedShardline;
import io.shardline.local.Account;
import io.shardline.local.ChildProcess;
import io.shardline.local.DatabaseServer;
import io.shardline.local.Host;
import io.shardline.local.LocalHost;
import io.shardline.local.Ports;
import io.shardline.local.Programs;
import io.shardline.local.Scratch;
import io.shardline.local.Service;
import io.shardline.local.Shop;
import io.shardline.local.Wait;
import java.io.IOException;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.ToDoubleFunction;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;

@Command(
        name = "./dev soak",
        description = "Runs a proxy under load, rules edits and connection churn. Fails unless its memory, descriptors"
                + " and threads stay flat.",
        showDefaultValues = true,
        sortOptions = false)
public final class Soak implements Callable<Integer> {
    private static final int VISITORS = 8;
    private static final int EDITS_PER_SAMPLE = 6;
    private static final int SAMPLES = 24;
    private static final String SECOND_ACCOUNT = "second";

    /** The heap is resident from the start, so that any growth of the process lies outside it. */
    private static final String JVM = "-Xms192m -Xmx192m -XX:+AlwaysPreTouch";

    /** @param slack the growth that caches and pools account for */
    private record Measure(String name, ToDoubleFunction<Footprint> value, double slack) {}

    private static final List<Measure> MEASURES = List.of(
            new Measure("live heap, MB", Footprint::liveHeapMb, 3),
            new Measure("resident, MB", Footprint::residentMb, 32),
            new Measure("descriptors", Footprint::descriptors, 16),
            new Measure("threads", Footprint::threads, 8));

    @Option(names = "--minutes", paramLabel = "N", description = "How long it runs.")
    private int minutes = 20;

    @Option(names = "--rate", paramLabel = "N", description = "Statements and connections a second, at most.")
    private int rate = 500;

    @Option(
            names = {"-h", "--help"},
            usageHelp = true,
            description = "Show this help.")
    boolean help;

    private final String password = UUID.randomUUID().toString();

    private Soak() {}

    public static void main(String[] arguments) {
        System.exit(new CommandLine(new Soak()).execute(arguments));
    }

    @Override
    public Integer call() throws IOException, SQLException, InterruptedException, ExecutionException {
        if (minutes < 1 || rate < 1) {
            throw new ParameterException(new CommandLine(this), "--minutes and --rate must be at least 1");
        }
        try (Host host = new LocalHost();
                Scratch scratch = new Scratch()) {
            Map<String, String> environment = Map.of(
                    "DB0_PORT",
                    startServer(host),
                    "DB1_PORT",
                    startServer(host),
                    "DB_PASSWORD",
                    DatabaseServer.PROXY.password(),
                    "APP_PASSWORD",
                    password,
                    "OPS_PASSWORD",
                    password,
                    "JAVA_OPTS",
                    JVM + " " + System.getenv().getOrDefault("JAVA_OPTS", ""));
            renewCertificate(scratch);
            List<String> serve = List.of("serve", "--rules", writeRules(scratch, 0));
            try (ChildProcess proxy = PackagedShardline.start(serve, environment, Ports.free(), scratch)) {
                try (Connection connection = connect(proxy, "app")) {
                    Shop.load(connection);
                }
                boolean flat = judge(run(proxy, scratch));
                List<String> errors = proxy.output()
                        .lines()
                        .filter(line -> line.contains(" ERROR "))
                        .toList();
                errors.forEach(System.out::println);
                return flat && errors.isEmpty() ? ExitCode.OK : ExitCode.SOFTWARE;
            }
        }
    }

    /** Returns its port. */
    private static String startServer(Host host) {
        DatabaseServer server = host.startDatabase(List.of());
        server.execute(
                "CREATE USER " + SECOND_ACCOUNT + " IDENTIFIED BY '" + DatabaseServer.PROXY.password() + "'",
                "GRANT ALL ON *.* TO " + SECOND_ACCOUNT);
        return Integer.toString(server.port());
    }

    private List<Footprint> run(ChildProcess proxy, Scratch scratch)
            throws IOException, InterruptedException, ExecutionException {
        Instant start = Instant.now();
        Duration length = Duration.ofMinutes(minutes);
        Visitor.Load load = new Visitor.Load(
                proxy.port(), password, RateLimiter.create(rate), start.plus(length), new LongAdder(), new LongAdder());
        List<FutureTask<Void>> visitors = new ArrayList<>();
        for (int seed = 0; seed < VISITORS; seed++) {
            visitors.add(new FutureTask<>(new Visitor(load, seed)));
            Daemons.thread("visitor", visitors.get(seed)).start();
        }
        List<Footprint> samples = new ArrayList<>();
        System.out.println("second  edits  connections  statements  live heap MB  resident MB  descriptors  threads");
        int edits = SAMPLES * EDITS_PER_SAMPLE;
        for (int edit = 1; edit <= edits; edit++) {
            Instant due = start.plus(length.multipliedBy(edit - 1).dividedBy(edits));
            Thread.sleep(Math.max(0, Duration.between(Instant.now(), due).toMillis()));
            edit(proxy, scratch, edit);
            for (FutureTask<Void> visitor : visitors) {
                if (visitor.isDone()) {
                    visitor.get();
                }
            }
            if (edit % EDITS_PER_SAMPLE == 0) {
                Footprint now = Footprint.of(proxy.pid());
                samples.add(now);
                System.out.printf(
                        "%6d %6d %12d %11d %13.1f %12.0f %12.0f %8.0f%n",
                        Duration.between(start, Instant.now()).toSeconds(),
                        edit,
                        load.connections().sum(),
                        load.statements().sum(),
                        now.liveHeapMb(),
                        now.residentMb(),
                        now.descriptors(),
                        now.threads());
                renewCertificate(scratch);
            }
        }
        for (FutureTask<Void> visitor : visitors) {
            visitor.get();
        }
        return samples;
    }

    /** Returns once the proxy runs the edit, which its new user shows. */
    private void edit(ChildProcess proxy, Scratch scratch, int edit) {
        writeRules(scratch, edit);
        Wait.until("edit " + edit + " is in force", () -> {
            connect(proxy, "guest" + edit).close();
            return true;
        });
    }

    /** Each edit replaces a user and a table's rule, and resizes the pools; every other one changes their account. */
    private static String writeRules(Scratch scratch, int edit) {
        String users = """

                users:
                  limited: {password: "${APP_PASSWORD}", max-concurrency: 2, query-timeout: 1m}
                  guest%d: {password: "${APP_PASSWORD}"}
                """.formatted(edit);
        String rules = Shop.rules()
                        .replace("\nusers:\n", users)
                        .replace("replicas: []", "pool: {size: " + (4 + edit % 3) + "}")
                        .replace("user: shardline", "user: " + (edit % 4 < 2 ? "shardline" : SECOND_ACCOUNT))
                        .stripTrailing()
                + "\n      planned%d: {layout: by-user, key: user_id}\n".formatted(edit)
                + "proxy:\n  tls: {certificate: %s, key: %s}\n"
                        .formatted(scratch.resolve("proxy.pem"), scratch.resolve("proxy.key"));
        return scratch.write("rules.yaml", rules).toString();
    }

    private static void renewCertificate(Scratch scratch) {
        String openssl = Programs.require("openssl", "openssl");
        String key = scratch.resolve("proxy.key").toString();
        Programs.run(List.of(
                openssl,
                "req",
                "-x509",
                "-newkey",
                "rsa:2048",
                "-nodes",
                "-subj",
                "/CN=soak",
                "-keyout",
                key,
                "-out",
                scratch.resolve("proxy.pem").toString()));
    }

    private Connection connect(ChildProcess proxy, String user) throws SQLException {
        return DatabaseServer.connect(Service.HOST + ":" + proxy.port(), new Account(user, password), Shop.DATABASE);
    }

    /** The first quarter of the run is left for warming up. */
    private static boolean judge(List<Footprint> samples) {
        int quarter = SAMPLES / 4;
        boolean flat = true;
        System.out.printf("%n%-14s %15s %13s %8s%n", "median", "second quarter", "last quarter", "allowed");
        for (Measure measure : MEASURES) {
            double early = median(samples.subList(quarter, 2 * quarter), measure);
            double late = median(samples.subList(SAMPLES - quarter, SAMPLES), measure);
            boolean grew = late - early > measure.slack();
            flat &= !grew;
            System.out.printf(
                    "%-14s %15.1f %13.1f %+8.0f  %s%n",
                    measure.name(), early, late, measure.slack(), grew ? "GREW" : "flat");
        }
        return flat;
    }

    private static double median(List<Footprint> samples, Measure measure) {
        return Quantiles.median()
                .compute(samples.stream().mapToDouble(measure.value()).toArray());
    }
}
