package io.shardline.it.reshard;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Lists;
import io.shardline.config.RulesDocument;
import io.shardline.config.RulesStore;
import io.shardline.it.harness.Reply;
import io.shardline.it.harness.RulesLocation;
import io.shardline.it.harness.Sql;
import io.shardline.it.harness.TestCluster;
import io.shardline.it.harness.TestProxy;
import io.shardline.it.harness.WireClient;
import io.shardline.it.tools.PackagedShardline;
import io.shardline.local.ChildProcess;
import io.shardline.local.DatabaseServer;
import io.shardline.local.Shop;
import io.shardline.local.Wait;
import java.io.IOException;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** An application on proxies, and the commands with which its operator reshards it. */
final class Site implements AutoCloseable {
    static final String FULL_PROPERTY = "shardline.reshard.full";

    /** More rows, clients that never rest, and every proxy and command in a JVM of its own. */
    static final boolean FULL = Boolean.getBoolean(FULL_PROPERTY);

    static final Duration PATIENCE = Duration.ofMinutes(FULL ? 8 : 2);

    private static final Set<String> CUTTING_OVER = Set.of("run", "shift", "cutover", "resume", "rollback");

    /** A busy machine, or an emulated server, may need more than the usual pause. */
    private static final List<String> PACE = FULL
            ? List.of("--max-pause", System.getProperty("pause", "600ms"))
            : List.of("--max-pause", System.getProperty("pause", "3s"), "--shift-time", "100ms");

    private final TestCluster cluster;
    private final Application application;
    private final RulesLocation location;
    private final List<TestProxy> proxies = new ArrayList<>();
    private final List<ChildProcess> processes = new ArrayList<>();
    private @Nullable Traffic traffic;

    private Site(TestCluster cluster, Application application, RulesLocation location, int proxyCount)
            throws SQLException {
        this.cluster = cluster;
        this.application = application;
        this.location = location;
        while (proxies.size() < proxyCount) {
            proxies.add(FULL ? cluster.packagedProxy(location) : cluster.proxy(location));
        }
        proxy().execute(application.setUp().toArray(String[]::new));
    }

    static Site onEtcd(TestCluster cluster, Application application, String rules) throws SQLException {
        return new Site(cluster, application, cluster.rulesInEtcd(expand(cluster, rules)), 2);
    }

    static Site onFile(TestCluster cluster, Application application, String rules) throws SQLException {
        return new Site(cluster, application, cluster.rulesInFile(expand(cluster, rules)), 1);
    }

    static String expand(TestCluster cluster, String rules) {
        String text = rules;
        for (Map.Entry<String, String> variable : cluster.environment().entrySet()) {
            text = text.replace("${" + variable.getKey() + "}", variable.getValue());
        }
        return text;
    }

    TestProxy proxy() {
        return proxies.get(0);
    }

    /** Starts the clients at the first call. */
    Traffic traffic() throws IOException {
        if (traffic == null) {
            traffic = new Traffic(
                    IntStream.range(0, Application.CLIENTS)
                            .mapToObj(application::script)
                            .toList(),
                    proxies,
                    Duration.ofMillis(FULL ? 0 : 20));
        }
        return traffic;
    }

    /** The path of a new file with these rules. */
    String file(String rules) {
        return cluster.rulesInFile(expand(cluster, rules)).path().toString();
    }

    /** Starts {@code shardline reshard} on this site's rules. */
    Invocation reshard(String... arguments) {
        return FULL ? Invocation.of(spawn(arguments)) : Invocation.inThisJvm(commandLine(arguments));
    }

    /** Returns once the proxies run the edit. */
    void editRules(UnaryOperator<String> edit) {
        List<String> arguments = new ArrayList<>(List.of("rules", "apply", file(edit.apply(storedRules()))));
        arguments.addAll(location.arguments());
        Invocation.inThisJvm(arguments).succeeds();
    }

    /** Starts {@code shardline reshard} from the package, so that it can be killed or frozen. */
    ChildProcess spawn(String... arguments) {
        Map<String, String> environment = new HashMap<>(cluster.environment());
        environment.put("JAVA_OPTS", FULL ? "" : PackagedShardline.BRIEF);
        ChildProcess process = Invocation.spawn(
                commandLine(arguments),
                environment,
                cluster.scratch().resolve("reshard-" + System.nanoTime() + ".log"));
        processes.add(process);
        return process;
    }

    /** A runner may have passed the next step by the time that it dies, and then its successor does not print it. */
    void killAtEach(List<String> steps, Runnable meanwhile, String... command) {
        for (String step : steps) {
            ChildProcess runner = spawn(command);
            Invocation invocation = Invocation.of(runner);
            Wait.until(
                    "the runner is at " + step,
                    PATIENCE,
                    () -> !runner.running() || runner.output().contains(step));
            if (runner.running()) {
                runner.kill();
                meanwhile.run();
            } else {
                invocation.succeeds();
            }
        }
        reshard(command).succeeds();
    }

    private List<String> commandLine(String... arguments) {
        List<String> options = CUTTING_OVER.contains(arguments[0]) ? PACE : List.of();
        return Stream.of(List.of("reshard"), List.of(arguments), options, location.arguments())
                .flatMap(List::stream)
                .toList();
    }

    String storedRules() {
        try (RulesStore store = location.open()) {
            return ((RulesDocument.Text) store.read()).yaml();
        }
    }

    void assertRulesAre(String rules) {
        assertThat(storedRules()).isEqualTo(expand(cluster, rules));
    }

    /** Every table in a shard's schema, whether clients can see it or not, as {@code schema.table}. */
    List<String> physicalTables() {
        return Stream.of(cluster.db0(), cluster.db1())
                .flatMap(server -> server
                        .column("SELECT CONCAT(table_schema, '.', table_name) FROM information_schema.tables"
                                + " WHERE table_schema LIKE 'shop%' AND table_type = 'BASE TABLE'")
                        .stream())
                .sorted()
                .toList();
    }

    /**
     * Stops the clients, replays what they were told was written on one server, and compares every proxy with that.
     *
     * @return how many writes those were
     */
    int assertNothingIsLost() throws IOException, SQLException {
        List<String> writes = List.of();
        if (traffic != null) {
            traffic.stopAfterProgress();
            writes = traffic.acknowledged();
        }
        DatabaseServer reference = cluster.reference();
        try (Connection connection = reference.connect()) {
            Sql.execute(connection, "CREATE SCHEMA " + Shop.DATABASE, "USE " + Shop.DATABASE);
            Sql.execute(connection, application.setUp().toArray(String[]::new));
            connection.setAutoCommit(false);
            for (List<String> batch : Lists.partition(writes, 1000)) {
                Sql.execute(connection, batch.toArray(String[]::new));
                connection.commit();
            }
        }
        try (WireClient expected = new WireClient(reference.port(), DatabaseServer.ADMIN, Shop.DATABASE)) {
            for (String query : application.contents()) {
                List<List<String>> rows = rows(expected, query);
                assertThat(rows).as(query).isNotEmpty();
                for (TestProxy proxy : proxies) {
                    try (WireClient actual = new WireClient(proxy.port(), TestCluster.APP, Shop.DATABASE)) {
                        assertSameRows(query, rows(actual, query), rows);
                    }
                }
            }
        }
        // Queries see only one copy of a broadcast table, and no entry of an index.
        Invocation.inThisJvm(Stream.concat(Stream.of("verify"), location.arguments().stream())
                        .toList())
                .succeeds();
        return writes.size();
    }

    /** Names the first difference only, since the tables are large. */
    private static void assertSameRows(String query, List<List<String>> actual, List<List<String>> expected) {
        for (int row = 0; row < Math.min(actual.size(), expected.size()); row++) {
            assertThat(actual.get(row)).as("row %d of %s", row, query).isEqualTo(expected.get(row));
        }
        assertThat(actual.size()).as("the rows of %s", query).isEqualTo(expected.size());
    }

    /** In the binary protocol, where a FLOAT keeps all its digits. */
    private static List<List<String>> rows(WireClient client, String query) throws IOException {
        Reply reply = client.execute(client.prepare(query), List.of());
        assertThat(reply).as(query).isInstanceOf(Reply.Rows.class);
        return ((Reply.Rows) reply).rows();
    }

    @Override
    public void close() {
        processes.forEach(ChildProcess::kill);
        if (traffic != null) {
            traffic.close();
        }
    }
}
