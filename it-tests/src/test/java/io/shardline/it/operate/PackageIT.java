package io.shardline.it.operate;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.shardline.it.harness.Driver;
import io.shardline.it.harness.Sql;
import io.shardline.it.tools.PackagedShardline;
import io.shardline.local.Account;
import io.shardline.local.ChildProcess;
import io.shardline.local.Ports;
import io.shardline.local.Programs;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.DisabledIfEnvironmentVariable;
import org.junit.jupiter.api.io.TempDir;

/** The tar.gz, unpacked away from the checkout. */
class PackageIT {
    /** No compiler and no other tool of a JDK. */
    private static final String RUNTIME_ONLY =
            "--limit-modules=java.se,jdk.crypto.ec,jdk.httpserver,jdk.management,jdk.net,jdk.unsupported";

    @Test
    @DisabledIfEnvironmentVariable(
            named = "SHARDLINE_TEST_BACKEND",
            matches = "docker",
            disabledReason = "the demo runs installed servers")
    void isCompleteAndRunsTheDemoOnARuntimeAlone(@TempDir Path directory) throws IOException, SQLException {
        String name = Programs.run(PackagedShardline.command(List.of("--version")))
                .strip()
                .replace(' ', '-');
        Path archive = Path.of(System.getProperty("shardline.home")).resolveSibling(name + ".tar.gz");
        assumeTrue(Files.exists(archive), "a quick build makes no archive");
        Path place = Files.createDirectory(directory.resolve("my programs"));
        Programs.run(List.of("tar", "-xzf", archive.toString(), "-C", place.toString()));
        Path home = place.resolve(name);

        assertThat(List.of(
                        "LICENSE",
                        "README.md",
                        "CHANGELOG.md",
                        "docs/operations.md",
                        "docs/rules.schema.json",
                        "systemd/shardline.service",
                        "monitoring/dashboard.json",
                        "monitoring/alerts.yml"))
                .allSatisfy(file -> assertThat(home.resolve(file)).isNotEmptyFile());

        Path link = Files.createSymbolicLink(directory.resolve("shardline"), home.resolve("bin/shardline"));
        int port = Ports.free();
        try (ChildProcess demo = new ChildProcess(
                List.of(link.toString(), "demo", "--listen=127.0.0.1:" + port, "--http=127.0.0.1:0"),
                Map.of("JAVA_OPTS", RUNTIME_ONLY),
                directory.resolve("demo.log"),
                port)) {
            demo.await("the demo", () -> demo.output().contains("Ctrl-C"));
            try (Connection connection = Driver.MARIADB.connect(port, new Account("app", "demo"), "shop")) {
                assertThat(Sql.value(connection, "SELECT COUNT(*) FROM orders")).isEqualTo("2000");
            }
            demo.terminate();
        }
    }
}
