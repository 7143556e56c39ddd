package io.shardline.it;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.shardline.it.harness.TestCluster;
import io.shardline.it.harness.TestProxy;
import io.shardline.local.Account;
import io.shardline.local.DatabaseServer;
import io.shardline.local.Programs;
import io.shardline.local.Wait;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** The mariadb command-line client and PyMySQL, on the shop's four shards. */
class ProgramClientsIT {
    @RegisterExtension
    static final TestCluster cluster = new TestCluster();

    private static TestProxy proxy;

    @BeforeAll
    static void loadShop() throws SQLException {
        proxy = cluster.shop();
    }

    private static List<String> mariadb(int port, Account account, String... arguments) {
        List<String> command = new ArrayList<>(List.of(Programs.require("mariadb", "mariadb-client"), "--no-defaults"));
        command.addAll(List.of("-h127.0.0.1", "-P" + port, "-u" + account.user(), "-p" + account.password()));
        command.addAll(List.of(arguments));
        return command;
    }

    @Test
    void aBatchPrintsWhatOneServerPrints() throws SQLException {
        String[] batch = {"--default-character-set=utf8mb4", "--table", "--execute", """
            USE shop;
            SELECT DATABASE();
            SHOW TABLES;
            SELECT * FROM users WHERE user_id = 42;
            SELECT name, user_id FROM users ORDER BY name DESC, user_id LIMIT 25;
            SELECT level, COUNT(*), AVG(balance) FROM users GROUP BY level ORDER BY level;
            BEGIN;
            UPDATE users SET balance = balance + 1 WHERE user_id BETWEEN 1 AND 20;
            SELECT ROW_COUNT();
            ROLLBACK;
            """};
        String expected = Programs.run(mariadb(cluster.referenceShop().port(), DatabaseServer.ADMIN, batch));

        assertThat(Programs.run(mariadb(proxy.port(), TestCluster.APP, batch))).isEqualTo(expected);
    }

    @Test
    void aDumpWithDefaultFlagsIsRestoredHereAndOnOneServer() throws SQLException {
        List<String> tables = List.of(
                "categories", "merchants", "order_items", "orders", "page_views", "products", "regions", "users");
        String checksum = "CHECKSUM TABLE " + String.join(", ", tables);
        String view = "SELECT * FROM takings ORDER BY name";
        Path file = cluster.scratch().resolve("dump.sql");
        proxy.execute(
                "CREATE VIEW takings AS SELECT name, SUM(amount) FROM orders JOIN merchants USING (merchant_id) GROUP BY name");
        String before = print(proxy.port(), TestCluster.APP, "shop", checksum, view);

        List<String> dump = mariadb(proxy.port(), TestCluster.APP, "--result-file=" + file, "shop");
        dump.set(0, Programs.require("mariadb-dump", "mariadb-client"));
        assertThat(Programs.run(dump)).as("complaints").isEmpty();
        proxy.execute("DROP VIEW takings", "DROP TABLE orders", "DELETE FROM users");
        print(proxy.port(), TestCluster.APP, "shop", "source " + file);
        // The view's definer must exist there.
        cluster.reference().execute("CREATE SCHEMA copy", "CREATE USER app", "GRANT SELECT ON copy.* TO app");
        print(cluster.reference().port(), DatabaseServer.ADMIN, "copy", "source " + file);

        assertThat(print(proxy.port(), TestCluster.APP, "shop", checksum, view)).isEqualTo(before);
        assertThat(print(cluster.reference().port(), DatabaseServer.ADMIN, "copy", checksum, view))
                .isEqualTo(before.replace("shop.", "copy."));
        proxy.execute("DROP VIEW takings");
    }

    @Test
    void mariadbImportLoadsAFileUnderALock() throws IOException, SQLException {
        Path file =
                Files.writeString(cluster.scratch().resolve("merchants.txt"), "801\t张伟\t1\t\\N\n802\tAna\t2\t4.5\n");
        List<String> load = mariadb(proxy.port(), TestCluster.APP, "--local", "--lock-tables", "shop", file.toString());
        load.set(0, Programs.require("mariadb-import", "mariadb-client"));

        assertThat(Programs.run(load)).isEqualTo("shop.merchants: Records: 2  Deleted: 0  Skipped: 0  Warnings: 0\n");

        assertThat(print(
                        proxy.port(),
                        TestCluster.APP,
                        "shop",
                        "SELECT HEX(name) FROM merchants WHERE merchant_id = 801"))
                .contains("E5BCA0E4BC9F");
        proxy.execute("DELETE FROM merchants WHERE merchant_id > 800");
    }

    private static String print(int port, Account account, String database, String... statements) {
        String output = Programs.run(mariadb(port, account, database, "--execute", String.join(";", statements)));
        assertThat(output).doesNotContain("ERROR");
        return output;
    }

    @Test
    void aWrongPasswordIsReportedAsUsual() {
        assertThatThrownBy(() -> Programs.run(mariadb(proxy.port(), new Account("app", "wrong"), "-e", "SELECT 1")))
                .hasMessageContaining("ERROR 1045 (28000): Access denied for user 'app'");
    }

    /** On a terminal the client first lists databases, tables and each table's columns, for completion. */
    @Test
    void onATerminalItStartsAndCompletesNames() throws IOException {
        Path screen = cluster.scratch().resolve("terminal.txt");
        String client = String.join(" ", mariadb(proxy.port(), TestCluster.APP, "shop"));
        ProcessBuilder terminal = new ProcessBuilder(
                        Programs.require("script", "bsdutils"), "-qec", client, "/dev/null")
                .redirectErrorStream(true)
                .redirectOutput(screen.toFile());
        terminal.environment().put("MYSQL_HISTFILE", "/dev/null");
        terminal.environment().put("TERM", "xterm");
        Process process = terminal.start();
        try (OutputStream keyboard = process.getOutputStream()) {
            Wait.until("the prompt appears", () -> Files.readString(screen).contains("[shop]>"));
            keyboard.write("SELECT COUNT(lead_t\t) AS completed FROM produc\t;\nstatus\nquit\n".getBytes(UTF_8));
            keyboard.flush();
            Wait.until("the client has quit", () -> !process.isAlive());
        } finally {
            process.destroyForcibly();
        }

        assertThat(Files.readString(screen))
                .doesNotContain("ERROR")
                .contains("| completed |", "1 row in set", "Current database:\tshop", "Uptime:", "Bye");
    }

    @Test
    void pyMySqlRunsAnApplicationsSession() {
        String output = Programs.run(List.of(
                "/usr/bin/python3",
                "src/test/resources/clients/pymysql_session.py",
                Integer.toString(proxy.port()),
                TestCluster.APP.user(),
                TestCluster.APP.password()));

        assertThat(output).isEqualTo("""
                autocommit False
                inserted 16
                own writes ((16, Decimal('20.00')),)
                before commit ((0, None),)
                after commit ((16, Decimal('20.00')),)
                deleted 16
                after rollback ((16, Decimal('20.00')),)
                by generated id ((7, Decimal('1.25'), 1.5, "it's \\\\ \\U0001f642", \
                datetime.datetime(2026, 7, 1, 12, 0, 0, 123000)),)
                duplicate 1062
                across layouts ((1,), (3,))
                loaded 2 ('Warning', 1062)
                streamed in order True
                """);
    }
}
