package io.shardline.it;

import static org.assertj.core.api.Assertions.assertThat;

import io.shardline.it.harness.TestCluster;
import io.shardline.it.harness.TestProxy;
import io.shardline.local.Account;
import io.shardline.local.DatabaseServer;
import io.shardline.local.Programs;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.sql.SQLException;
import java.util.List;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A PHP and a Node.js application print the same through the shop's four shards as on one server. */
class ScriptClientsIT {
    private static final Path SCRIPTS = Path.of("src/test/resources/clients");
    private static final Path NODE_PROJECT = Path.of("target/node");

    @RegisterExtension
    static final TestCluster cluster = new TestCluster();

    private static TestProxy proxy;

    @BeforeAll
    static void loadShop() throws SQLException {
        proxy = cluster.shop();
        cluster.setGlobal(cluster.referenceShop(), "local_infile", "1");
    }

    @BeforeAll
    static void installMysql2() throws IOException {
        Files.createDirectories(NODE_PROJECT);
        for (String file : List.of("package.json", "package-lock.json", "session.js")) {
            Files.copy(
                    SCRIPTS.resolve("node").resolve(file),
                    NODE_PROJECT.resolve(file),
                    StandardCopyOption.REPLACE_EXISTING);
        }
        Programs.run(List.of(
                Programs.require("npm", "npm"),
                "ci",
                "--prefix",
                NODE_PROJECT.toString(),
                "--prefer-offline",
                "--ignore-scripts",
                "--omit=peer",
                "--no-audit",
                "--no-fund",
                "--no-update-notifier"));
    }

    @ParameterizedTest
    @ValueSource(strings = {"emulated", "native"})
    void pdo(String prepares) {
        assertThat(printsAlike(Programs.require("php", "php-cli"), SCRIPTS.resolve("pdo_session.php"), prepares))
                .contains("bytes \"00ff275c\"", "loaded 3", "after rollback 0", "streamed in order true");
    }

    @ParameterizedTest
    @ValueSource(strings = {"query", "execute"})
    void mysql2(String method) {
        assertThat(printsAlike(Programs.require("node", "nodejs"), NODE_PROJECT.resolve("session.js"), method))
                .contains("duplicate \"ER_DUP_ENTRY\"", "after rollback [{\"n\":0}]", "streamed in order 2000");
    }

    private static List<String> printsAlike(String program, Path script, String mode) {
        List<String> printed = run(program, script, proxy.port(), TestCluster.APP, mode);
        assertThat(printed)
                .containsExactlyElementsOf(
                        run(program, script, cluster.reference().port(), DatabaseServer.ADMIN, mode));
        return printed;
    }

    private static List<String> run(String program, Path script, int port, Account account, String mode) {
        return Programs.run(List.of(
                        program, script.toString(), Integer.toString(port), account.user(), account.password(), mode))
                .lines()
                .toList();
    }
}
