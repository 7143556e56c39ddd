package io.shardline.it.monitoring;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.shardline.it.harness.Sql;
import io.shardline.it.harness.TestCluster;
import io.shardline.it.harness.TestProxy;
import io.shardline.it.harness.TestRules;
import io.shardline.local.Programs;
import io.shardline.local.Wait;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

class SlowLogIT {
    @RegisterExtension
    final TestCluster cluster = new TestCluster();

    @TempDir
    Path directory;

    private Path log() {
        return directory.resolve("slow.log");
    }

    private String rules(String more) {
        return TestRules.fourShards(Admin.TABLES) + "proxy: {slow-query: 50ms, slow-log: '" + log() + "'" + more
                + "}\n";
    }

    private String awaitEntry(String text) throws IOException {
        Wait.until("the log has " + text, () -> Files.readString(log()).contains(text));
        return Files.readString(log());
    }

    @Test
    void mysqldumpslowReadsItAndNoValueIsInIt() throws Exception {
        assumeTrue(cluster.db0().column("SELECT VERSION()").get(0).contains("MariaDB"));
        TestProxy proxy = Admin.withItems(cluster.proxy(rules("")));
        try (Connection connection = proxy.connect("useServerPrepStmts=true");
                PreparedStatement prepared =
                        connection.prepareStatement("SELECT SLEEP(?) FROM items WHERE id = ? AND 'a' <> ?")) {
            prepared.setBigDecimal(1, new BigDecimal("0.06"));
            prepared.setInt(2, 1);
            prepared.setString(3, "private");
            Sql.rows(prepared.executeQuery());
            Sql.execute(
                    connection,
                    "SELECT /* private */ SLEEP(0.06) FROM items WHERE id = 2 AND 'a' <> 'private' -- private",
                    "EXECUTE IMMEDIATE 'SELECT SLEEP(0.06) FROM items WHERE id = 3 AND ''a'' <> ?' USING 'private'",
                    "UPDATE items SET amount = 5 + SLEEP(0.03) WHERE id < 2");
        }
        assertThat(awaitEntry("UPDATE items SET amount = ? + SLEEP(?) WHERE id < ?;\n"))
                .contains("# Rows_affected: 2  Errno: 0  Tier: write  Shards: 4\nuse shop;\nSET timestamp=")
                .doesNotContain("private");
        assertThat(Programs.run(List.of(Programs.require("mariadb-dumpslow", "mariadb-client"), log().toString())))
                .containsPattern(
                        "Count: 3 +Time=(?!0.00)[\\d.]+s .* Rows_sent=1.0 \\(3\\), .*app\\[app]@127.0.0.1\n +SELECT SLEEP")
                .contains("  SELECT SLEEP(?) FROM items WHERE id = ? AND ? <> ?\n")
                .contains("Rows_affected=2.0 (2)")
                .doesNotContain("Time:", "User@Host");
        assertThat(Admin.show(
                        proxy, "SHOW SLOW QUERIES LIKE '%SLEEP%' LIMIT 2", "User", "Tier", "Fan_out", "Statement"))
                .containsExactly(
                        "app|write|4|UPDATE items SET amount = ? + SLEEP(?) WHERE id < ?",
                        "app|relay|1|SELECT SLEEP(?) FROM items WHERE id = ? AND ? <> ?");
        assertThat(Files.getPosixFilePermissions(log()))
                .noneMatch(right -> right.name().startsWith("OTHERS"));
    }

    @Test
    void valuesThatAreAskedForCannotForgeAnEntryAndPasswordsStayOut() throws Exception {
        TestProxy proxy = cluster.proxy(rules(", slow-log-literals: true"));
        proxy.execute(
                "SELECT SLEEP(0.06), 'hunter2' AS password",
                "SELECT SLEEP(0.06), 'é;\n# Time: forged\n' AS `b;\n# User@Host: forged`");
        assertThat(awaitEntry("SELECT SLEEP(0.06), 'é;\\n# Time: forged\\n' AS `b;\\n# User@Host: forged`;\n"))
                .contains("SELECT SLEEP(?), ? AS password;\n")
                .doesNotContain("hunter2", "\n# Time: forged", "\n# User@Host: forged");
    }

    @Test
    void theLogMayBeRenamedOrTruncatedAndAPathThatCannotWorkIsRejected() throws Exception {
        TestProxy proxy = cluster.proxy(rules(""));
        proxy.execute("SELECT SLEEP(0.06) AS one");
        awaitEntry("AS one");
        Files.move(log(), directory.resolve("slow.log.1"));
        proxy.execute("SELECT SLEEP(0.06) AS two");
        assertThat(awaitEntry("AS two")).doesNotContain("AS one");
        Files.write(log(), new byte[0]);
        proxy.execute("SELECT SLEEP(0.06) AS three");
        assertThat(awaitEntry("AS three")).startsWith("# Time: ").doesNotContain("AS two");

        proxy.rules().write(rules("").replace("slow.log", "missing/slow.log"));
        Admin.await(proxy, List.of("1"), "SHOW PROXIES LIKE '%slow-log: cannot write %missing%'", "Version");
    }
}
