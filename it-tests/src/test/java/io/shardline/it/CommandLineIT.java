package io.shardline.it;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.shardline.it.harness.Driver;
import io.shardline.it.harness.Sql;
import io.shardline.it.harness.TestCluster;
import io.shardline.it.harness.TestProxy;
import io.shardline.it.tools.PackagedShardline;
import io.shardline.local.Account;
import io.shardline.local.ChildProcess;
import io.shardline.local.Ports;
import io.shardline.local.Programs;
import io.shardline.local.Shop;
import io.shardline.local.Wait;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.DisabledIfEnvironmentVariable;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The built package, run as a user runs it. */
class CommandLineIT {
    @RegisterExtension
    final TestCluster cluster = new TestCluster();

    private String shardline(String... arguments) {
        List<String> command = new ArrayList<>(List.of("env", "JAVA_OPTS=" + PackagedShardline.BRIEF));
        cluster.environment().forEach((name, value) -> command.add(name + "=" + value));
        command.addAll(PackagedShardline.command(List.of(arguments)));
        return Programs.run(command);
    }

    private void assertFailsInOneLine(String expected, String... arguments) {
        assertThatThrownBy(() -> shardline(arguments))
                .hasMessageContaining("status 1")
                .hasMessageNotContaining("\tat ")
                .satisfies(failure -> assertThat(failure.getMessage().lines())
                        .last()
                        .asString()
                        .startsWith("shardline: ")
                        .contains(expected));
    }

    @Test
    void printsItsVersion() {
        assertThat(shardline("--version")).matches("shardline \\d+\\.\\d+\\.\\S+\n");
    }

    @Test
    void checksRulesAndNamesTheMistake() {
        Path good = cluster.rulesInFile(Shop.rules()).path();
        Path bad = cluster.rulesInFile(Shop.rules().replace("layout: by-sku", "layout: by-skew"))
                .path();

        assertThat(shardline("rules", "check", good.toString())).contains("is valid", "listed tables: 7");
        assertFailsInOneLine("by-skew", "rules", "check", bad.toString());
    }

    @Test
    void saysWhyItCannotServe() {
        String rules = cluster.rulesInFile(Shop.rules()).path().toString();
        String taken = "127.0.0.1:" + cluster.db0().port();
        String any = "127.0.0.1:0";

        assertFailsInOneLine(
                "absent.yaml does not exist", "serve", "--rules", "absent.yaml", "--listen", any, "--http", any);
        assertFailsInOneLine(taken + ": ", "serve", "--rules", rules, "--listen", taken, "--http", any);
        assertFailsInOneLine(taken + ": ", "serve", "--rules", rules, "--listen", any, "--http", taken);
    }

    @Test
    void servesRulesFromEtcd() throws SQLException {
        TestProxy proxy = cluster.packagedProxy(cluster.rulesInEtcd(Shop.rules()));

        proxy.execute("CREATE TABLE merchants (merchant_id INT PRIMARY KEY)", "INSERT INTO merchants VALUES (7)");

        assertThat(cluster.db1().column("SELECT merchant_id FROM shop_3.merchants_7"))
                .containsExactly("7");
    }

    @ParameterizedTest(name = "{0}, ended by {1}")
    @CsvSource({"demo, SIGTERM", "demo --etcd, SIGKILL"})
    @DisabledIfEnvironmentVariable(
            named = "SHARDLINE_TEST_BACKEND",
            matches = "docker",
            disabledReason = "the demo runs installed servers")
    void theDemosQueriesWorkAndItLeavesNothingBehind(String arguments, String signal, @TempDir Path temporary)
            throws SQLException {
        Map<String, String> environment =
                Map.of("JAVA_OPTS", PackagedShardline.BRIEF + " -Djava.io.tmpdir=" + temporary);
        try (ChildProcess demo = PackagedShardline.start(
                List.of(arguments.split(" ", -1)), environment, Ports.free(), cluster.scratch())) {
            demo.await("the demo", () -> demo.output().contains("Ctrl-C"));
            List<String> suggested = demo.output()
                    .lines()
                    .filter(line -> line.matches("  [A-Z].*;"))
                    .toList();
            try (Connection connection = Driver.MARIADB.connect(demo.port(), new Account("app", "demo"), "shop")) {
                Sql.execute(connection, suggested.toArray(String[]::new));
                assertThat(Sql.value(connection, "SELECT COUNT(*) FROM orders")).isEqualTo("2001");
            }
            assertThat(demo.output()).doesNotContain("WARN", "ERROR", "grpc");
            assertThat(processesUsing(temporary)).hasSizeGreaterThan(3);

            if (signal.equals("SIGTERM")) {
                demo.terminate();
            } else {
                demo.kill();
            }
        }

        Wait.until(
                "the demo's processes have ended",
                () -> processesUsing(temporary).isEmpty());
        assertThat(temporary).isEmptyDirectory();
    }

    private static List<ProcessHandle> processesUsing(Path directory) {
        return ProcessHandle.allProcesses()
                .filter(process -> process.info().commandLine().orElse("").contains(directory.toString()))
                .toList();
    }
}
