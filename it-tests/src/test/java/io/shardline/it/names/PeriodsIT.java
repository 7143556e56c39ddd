package io.shardline.it.names;

import static org.assertj.core.api.Assertions.assertThat;

import io.shardline.cli.Main;
import io.shardline.it.harness.AutumnZone;
import io.shardline.it.harness.RulesLocation;
import io.shardline.it.harness.Sql;
import io.shardline.it.harness.TestCluster;
import io.shardline.it.harness.TestProxy;
import io.shardline.it.harness.TestRules;
import io.shardline.local.Wait;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Tables that are split by date. */
class PeriodsIT {
    private static final String MONTHLY = "by: at, every: month, ahead: 0";
    private static final String VIEWS =
            "CREATE TABLE views (id BIGINT AUTO_INCREMENT PRIMARY KEY, user_id INT NOT NULL, at %s, n INT DEFAULT 0)";

    @RegisterExtension
    final TestCluster cluster = new TestCluster();

    /** Without variables, for the commands to read. */
    private String rules(String split) {
        String rules = TestRules.fourShards("""
                layouts:
                  l: {function: mod, shards: [s0, s2]}
                tables:
                  users: {layout: l, key: user_id}
                  views: {layout: l, key: user_id, split: {%s}}
                """.formatted(split));
        for (Map.Entry<String, String> variable : cluster.environment().entrySet()) {
            rules = rules.replace("${" + variable.getKey() + "}", variable.getValue());
        }
        return rules;
    }

    private List<String> physical(String pattern) {
        return cluster.db1().column("SHOW TABLES FROM shop_2 LIKE 'views\\\\_" + pattern + "'");
    }

    /** Runs each on the proxy and on one server, and compares what queries give. */
    private static void alike(Connection client, Connection reference, String... statements) throws SQLException {
        for (String sql : statements) {
            if (sql.startsWith("SELECT")) {
                assertThat(Sql.lines(client, sql))
                        .as(sql)
                        .containsExactlyInAnyOrderElementsOf(Sql.lines(reference, sql));
            } else {
                Sql.execute(reference, sql);
                Sql.execute(client, sql);
            }
        }
    }

    private Connection reference() throws SQLException {
        Connection reference = cluster.reference().connect();
        Sql.execute(reference, "CREATE SCHEMA shop", "USE shop");
        return reference;
    }

    @Test
    void rowsGetTheirPeriodsAndStatementsGiveOneServersAnswers(@TempDir Path directory) throws Exception {
        TestProxy proxy = cluster.proxy(rules("by: at, every: month"));
        try (Connection client = proxy.connect("allowLocalInfile=true");
                Connection one = reference()) {
            alike(client, one, VIEWS.formatted("DATETIME"), "CREATE TABLE users (user_id INT PRIMARY KEY, n INT)");
            String next = Sql.value(one, "SELECT DATE_FORMAT(UTC_DATE() + INTERVAL 1 MONTH, '%Y%m')");
            Wait.until("next month has its table", () -> !physical(next).isEmpty());
            alike(
                    client,
                    one,
                    "INSERT INTO users VALUES (1, 0), (2, 0), (3, 0)",
                    "INSERT INTO views VALUES (1, 1, '2020-01-31 23:59:59', 0), (2, 2, '2020-02-01', 0),"
                            + " (3, 1, '2020-02-29', 0), (4, 1, NULL, 0), (5, 2, '9999-12-31 10:00:00', 0)",
                    "BEGIN",
                    "SELECT COUNT(*) FROM views",
                    "INSERT INTO views VALUES (6, 1, '2019-06-01' + INTERVAL 1 DAY, 0)",
                    "SELECT * FROM views",
                    "COMMIT",
                    "BEGIN",
                    "UPDATE views SET n = 1 WHERE id = 1",
                    "UPDATE views SET at = at - INTERVAL 5 YEAR WHERE id IN (2, 3)",
                    "COMMIT",
                    "UPDATE views SET at = '2001-01-01' WHERE id = 4",
                    "INSERT INTO views SELECT id + 10, user_id, at + INTERVAL 1 MONTH, n FROM views WHERE id < 3",
                    "INSERT INTO views VALUES (1, 1, '2002-02-02', 0) ON DUPLICATE KEY UPDATE at = '2003-03-03'",
                    "REPLACE INTO views VALUES (6, 2, NULL, 7)",
                    "SELECT * FROM views",
                    "SELECT id FROM views WHERE at IS NULL",
                    "SELECT id FROM views WHERE id = 12",
                    "SELECT id FROM views WHERE DATE(at) IN ('2015-02-28', '2020-02-29') OR at > '2030-01-01'",
                    "SELECT u.user_id, COUNT(*) FROM views v JOIN users u USING (user_id) WHERE u.user_id IN (1, 2) GROUP BY 1",
                    "SELECT u.user_id, COUNT(v.id) FROM users u LEFT JOIN views v USING (user_id) GROUP BY 1",
                    "SELECT DISTINCT u.* FROM users u JOIN views v USING (user_id)",
                    "SELECT * FROM users WHERE user_id IN (SELECT user_id FROM views)",
                    "UPDATE users u JOIN views v USING (user_id) SET u.n = u.n + 1",
                    "SELECT * FROM users",
                    "SELECT table_name, column_name FROM information_schema.columns WHERE table_schema = 'shop'");
            assertThat(Sql.error(client, "INSERT INTO views VALUES (2, 1, '2020-01-01', 0)")
                            .getErrorCode())
                    .isEqualTo(1062);
            assertThat(Sql.column(client, "SHOW TABLES")).containsExactly("users", "views");
            assertThat(Sql.lines(client, "SHOW CREATE TABLE views").toString()).doesNotContain("undated");
            assertThat(Sql.error(client, "CREATE TABLE views_199901 (id INT)").getErrorCode())
                    .isEqualTo(9006);
            assertThat(Sql.lines(
                                    client,
                                    "EXPLAIN ROUTE SELECT * FROM views v JOIN users u USING (user_id)"
                                            + " WHERE user_id = 1 AND DATE(at) = '2020-02-29'")
                            .toString())
                    .contains("views_202002")
                    .doesNotContain("views_202001", "undated", "shop_0");

            Path file = Files.writeString(directory.resolve("views"), "1\t1990-01-01\n2\t1990-02-01\n");
            Sql.execute(client, "LOAD DATA LOCAL INFILE '" + file + "' INTO TABLE views (user_id, at)");
            assertThat(Sql.value(client, "SELECT COUNT(*) FROM views WHERE at < '1991-01-01' AND id > 12"))
                    .isEqualTo("2");
            assertThat(physical("1990%")).containsExactly("views_199001", "views_199002");
            assertThat(command(proxy, "verify")).contains("views");
            Sql.execute(client, "DROP TABLE views");
            assertThat(physical("%")).isEmpty();
        }
    }

    @Test
    void aTimestampLiesByTheDeclaredZoneWhateverTheSessions() throws SQLException {
        TestProxy proxy = cluster.proxy(rules(MONTHLY + ", zone: Asia/Shanghai"));
        try (Connection client = proxy.connect();
                Connection one = reference()) {
            alike(
                    client,
                    one,
                    VIEWS.formatted("TIMESTAMP NULL DEFAULT CURRENT_TIMESTAMP"),
                    "SET time_zone = '+00:00'",
                    "INSERT INTO views VALUES (1, 1, '2020-01-31 15:59:59', 0), (2, 1, '2020-01-31 16:00:00', 0)",
                    "SELECT id FROM views WHERE DATE(at) = '2020-01-31'",
                    "SET time_zone = '-5:00'",
                    "INSERT INTO views VALUES (3, 1, '2020-01-31 11:00:00', 0), (4, 1, '2020-01-01', 0)",
                    "UPDATE views SET at = '2020-02-29 11:00:00' WHERE id = 4",
                    "SELECT * FROM views WHERE at = '2020-01-31 11:00:00'",
                    "SELECT * FROM views WHERE at < '2020-01-31 11:00:00'",
                    "SELECT * FROM views WHERE id = 4",
                    "INSERT INTO views (id, user_id) VALUES (5, 1)",
                    "SELECT id FROM views WHERE at > '2021-01-01'");
            assertThat(cluster.db1().column("SELECT id FROM shop_2.views_202002"))
                    .containsExactly("2", "3");
            assertThat(cluster.db1().column("SELECT id FROM shop_2.views_202003"))
                    .containsExactly("4");
            assertThat(command(proxy, "verify")).contains("views");
        }
    }

    @Test
    void twoProxiesCreatePeriodsWhileTheTableIsAltered() throws Exception {
        RulesLocation rules = cluster.rulesInFile(rules("by: at, every: day, ahead: 0, format: yyyyMMdd"));
        List<TestProxy> proxies = List.of(cluster.proxy(rules), cluster.proxy(rules));
        proxies.get(0).execute(VIEWS.formatted("CHAR(8) COLLATE utf8mb4_general_ci"));
        ExecutorService threads = Executors.newCachedThreadPool();
        try {
            List<Future<?>> runs = new ArrayList<>();
            for (int user = 0; user < 2; user++) {
                int own = user;
                runs.add(threads.submit(() -> {
                    try (Connection writer = proxies.get(own).connect();
                            Connection reader = proxies.get(1 - own).connect()) {
                        for (int day = 1; day <= 4; day++) {
                            Sql.execute(
                                    writer,
                                    "INSERT INTO views (user_id, at) VALUES (%d, '2020010%d')".formatted(own, day));
                            assertThat(Sql.value(reader, "SELECT COUNT(*) FROM views WHERE user_id = " + own))
                                    .isEqualTo("" + day);
                        }
                    }
                    return null;
                }));
            }
            proxies.get(1).execute("ALTER TABLE views ADD a INT DEFAULT 1", "ALTER TABLE views ADD b INT DEFAULT 2");
            for (Future<?> run : runs) {
                run.get();
            }
        } finally {
            threads.shutdownNow();
        }
        try (Connection client = proxies.get(0).connect()) {
            Sql.execute(client, "INSERT INTO views (user_id, at) VALUES (1, '20200105'), (1, '20200106')");
            assertThat(Sql.value(client, "SELECT SUM(a + b) FROM views")).isEqualTo("30");
            assertThat(Sql.error(client, "INSERT INTO views (user_id, at) VALUES (1, '20200230')")
                            .getMessage())
                    .contains("no date of the form yyyyMMdd");
            assertThat(Sql.error(
                                    client,
                                    "INSERT INTO views (user_id, at) VALUES "
                                            + IntStream.range(0, 2100)
                                                    .mapToObj(day ->
                                                            "(1, '%tY%<tm%<td')".formatted(LocalDate.ofEpochDay(day)))
                                                    .collect(Collectors.joining(",")))
                            .getMessage())
                    .contains("over 4096 physical tables");
        }
    }

    @Test
    void aNewPeriodGetsNoRowWhileASilentProxyMayNotKnowIt() throws SQLException {
        RulesLocation rules = cluster.rulesInFile(rules(MONTHLY));
        TestProxy awake = cluster.proxy(rules);
        awake.execute(VIEWS.formatted("DATE"));
        try (Connection client = awake.connect();
                Connection silent = cluster.db0().connect()) {
            Sql.execute(silent, "DO GET_LOCK('silent', 0)", "INSERT INTO _shardline.readers VALUES ('silent', 0)");
            long began = System.nanoTime();
            Sql.execute(client, "INSERT INTO views (user_id, at) VALUES (1, '2020-01-01')");
            assertThat(Duration.ofNanos(System.nanoTime() - began))
                    .as("the wait for its trust to lapse")
                    .isGreaterThan(Duration.ofSeconds(2));
        }
    }

    @Test
    void aShortKeepLosesNothingWithinTheGrace(@TempDir Path directory) throws Exception {
        TestProxy proxy = cluster.proxy(rules(MONTHLY));
        try (Connection client = proxy.connect()) {
            Sql.execute(
                    client,
                    VIEWS.formatted("DATE"),
                    "INSERT INTO views VALUES (1, 1, '2020-01-01', 0), (2, 1, '2020-02-01', 0), (3, 1, '2999-01-01', 0)");
            String typo = rules(MONTHLY + ", keep: 3d");
            Path edit = Files.writeString(directory.resolve("edit.yaml"), typo);
            assertThat(command(proxy, "rules", "apply", edit.toString(), "--dry-run"))
                    .contains("the 2 periods from 2020-01 to 2020-02 of shop.views are retired now");

            proxy.rules().write(typo);
            Wait.until("both are set aside", () -> physical("2020%$r%").size() == 2);
            Sql.execute(client, "ALTER TABLE views ADD extra INT DEFAULT 5");
            assertThat(command(proxy, "verify", "--repair"))
                    .as("retired rows keep their entries")
                    .doesNotContain("repaired");
            assertThat(Sql.column(client, "SELECT id FROM views")).containsExactly("3");
            assertThat(Sql.column(client, "SELECT id FROM views WHERE id = 1")).isEmpty();
            assertThat(Sql.column(client, "SHOW TABLES")).containsExactly("views");
            assertThat(Sql.error(client, "INSERT INTO views (user_id, at) VALUES (1, '2020-01-09')")
                            .getErrorCode())
                    .isEqualTo(9065);
            assertThat(Sql.error(client, "INSERT INTO views (id, user_id, at) VALUES (1, 1, '2999-01-09')")
                            .getErrorCode())
                    .isEqualTo(1062);

            proxy.rules().write(rules(MONTHLY + ", keep: 100y"));
            Wait.until("both are back", () -> "15".equals(Sql.value(client, "SELECT SUM(extra) FROM views")));

            proxy.rules().write(rules(MONTHLY + ", keep: 3d, grace: 0"));
            Wait.until("both are dropped", () -> physical("2020%").isEmpty());
            Sql.execute(client, "INSERT INTO views (id, user_id, at) VALUES (1, 1, '2999-01-09')");
            assertThat(Sql.error(client, "INSERT INTO views (id, user_id, at) VALUES (3, 2, '2999-01-09')")
                            .getErrorCode())
                    .isEqualTo(1062);
        }
    }

    @Test
    void aMoveOfOtherTablesLeavesASplitTableAlone() throws SQLException {
        String rules = rules(MONTHLY);
        try (TestProxy proxy = cluster.proxy(rules)) {
            proxy.execute(
                    VIEWS.formatted("INT"),
                    "CREATE TABLE users (user_id INT PRIMARY KEY)",
                    "INSERT INTO users VALUES (1)",
                    "INSERT INTO views VALUES (1, 1, 20200131, 0)");
        }
        Moves moves = new Moves(cluster);

        String moved = rules.replace("{layout: l, key: user_id}", "{broadcast: true}");
        moves.run(rules, moved);
        try (Connection client = cluster.proxy(moved).connect()) {
            assertThat(Sql.column(client, "SELECT id FROM views JOIN users USING (user_id) WHERE at >= 20200101"))
                    .containsExactly("1");
        }
        assertThat(physical("2020%")).containsExactly("views_202001");
    }

    @Test
    void aDumpIsRestoredUnderItsLocks() throws SQLException {
        TestProxy proxy = cluster.proxy(rules(MONTHLY));
        try (Connection client = proxy.connect();
                Connection one = reference()) {
            alike(
                    client,
                    one,
                    VIEWS.formatted("DATE"),
                    "LOCK TABLES views WRITE",
                    "INSERT INTO views VALUES (1, 1, '2020-01-01', 0), (2, 2, '2020-02-01', 0)",
                    "ALTER TABLE views DISABLE KEYS",
                    "SET autocommit = 0",
                    "INSERT INTO views VALUES (3, 1, '2020-02-02', 0)",
                    "INSERT INTO views VALUES (4, 1, '2020-03-01' + INTERVAL 1 DAY, 0)",
                    "ALTER TABLE views ENABLE KEYS",
                    "SELECT * FROM views");
            assertThat(cluster.db1()
                            .column("SHOW OPEN TABLES FROM shop_2 WHERE `Table` = 'views_202003' AND In_use > 0"))
                    .hasSize(1);
            assertThat(Sql.error(client, "INSERT INTO views VALUES (5, 1, '2020-04-01', 0)")
                            .getMessage())
                    .contains("has read or changed rows");

            Sql.execute(client, "LOCK TABLES views WRITE", "INSERT INTO views VALUES (5, 1, '2020-01-01', 0)");
            assertThat(Sql.error(client, "INSERT INTO views VALUES (6, 1, '2020-04-01', 0)")
                            .getMessage())
                    .contains("would commit the transaction");
            Sql.execute(client, "ROLLBACK", "UNLOCK TABLES");
            alike(client, one, "SELECT * FROM views");
        }
    }

    @Test
    void aLockKeepsOutTheRowsOfNewPeriods() throws Exception {
        TestProxy proxy = cluster.proxy(rules(MONTHLY));
        try (Connection holder = proxy.connect();
                Connection writer = proxy.connect()) {
            Sql.execute(holder, VIEWS.formatted("DATE"), "LOCK TABLES views READ");
            FutureTask<Boolean> late = new FutureTask<>(() -> {
                Sql.execute(writer, "INSERT INTO views VALUES (1, 1, '2020-01-01', 0)");
                return true;
            });
            String asked = "SHOW GLOBAL STATUS LIKE 'Com_show_open_tables'";
            try (Connection server = cluster.db0().connect()) {
                long before = Long.parseLong(Sql.rows(server, asked).get(0).get(1));
                new Thread(late).start();
                Wait.until(
                        "the writer has tried",
                        () -> Long.parseLong(Sql.rows(server, asked).get(0).get(1)) > before + 3);
            }
            assertThat(Sql.column(holder, "SELECT id FROM views")).isEmpty();
            assertThat(late).isNotDone();

            Sql.execute(holder, "UNLOCK TABLES");
            late.get();
            assertThat(Sql.column(holder, "SELECT id FROM views")).containsExactly("1");
        }
    }

    @Test
    void thePresentTimePrunesByTheSessionsClock() throws SQLException {
        TestProxy proxy = cluster.proxy(rules(MONTHLY));
        try (Connection client = proxy.connect();
                Connection one = reference()) {
            alike(
                    client,
                    one,
                    VIEWS.formatted("DATETIME"),
                    "INSERT INTO views VALUES (1, 1, '2020-01-31 23:30:00', 0), (2, 1, '2020-02-01 00:30:00', 0), (3, 1, '2020-03-01', 0), (4, 1, '2999-01-01', 0)",
                    "SELECT id FROM views WHERE at >= NOW() - INTERVAL 7 DAY");
            assertThat(Sql.lines(client, "EXPLAIN ROUTE SELECT * FROM views WHERE at >= NOW() - INTERVAL 7 DAY")
                            .toString())
                    .contains("views_299901")
                    .doesNotContain("views_2020");
            assertThat(Sql.value(client, "SELECT NOW(6)"))
                    .as("the clock runs again")
                    .isNotEqualTo(Sql.value(client, "SELECT NOW(6)"));

            // 2020-01-31 23:45 in UTC.
            alike(client, one, "SET timestamp = 1580514300");
            for (String zone : List.of("+00:00", "+01:00", "-08:00")) {
                alike(
                        client,
                        one,
                        "SET time_zone = '" + zone + "'",
                        "SELECT id FROM views WHERE DATE(at) = CURDATE()",
                        "SELECT id FROM views WHERE at BETWEEN NOW() - INTERVAL 1 HOUR AND NOW()",
                        "SELECT id FROM views WHERE at < UTC_TIMESTAMP() AND user_id = 1",
                        "UPDATE views SET n = n + 1 WHERE at <= CURRENT_DATE + INTERVAL 1 MONTH",
                        "SELECT * FROM views");
            }
            assertThat(Sql.lines(client, "EXPLAIN ROUTE SELECT * FROM views WHERE DATE(at) = CURDATE()")
                            .toString())
                    .contains("views_202001")
                    .doesNotContain("views_202002", "views_299901");
        }
    }

    @ParameterizedTest
    @CsvSource({"TIMESTAMP NULL, %Y-%m-%d 23:30:00", "VARCHAR(10) COLLATE NO_PAD, %Y-%m-%d"})
    void everyFormOfThePresentTimePrunesAndMissesNoRow(String type, String format) throws SQLException {
        List<String> conditions = List.of(
                "at = CURRENT_DATE",
                "at > @day",
                "at BETWEEN '2020-02-28' AND '2020-03-01'",
                "CURDATE() - INTERVAL 1 MONTH <= at",
                "at >= DATE_SUB(NOW(6), INTERVAL '25' HOUR)",
                "at > (SUBDATE(UTC_DATE(), 1) + INTERVAL -1 WEEK) + INTERVAL 7 DAY",
                "DATE(at) IN (CURDATE(), ADDDATE(DATE(NOW()), INTERVAL -1 DAY))",
                "DATE(at) BETWEEN '2020-02-29' AND CURRENT_TIMESTAMP + INTERVAL 1 QUARTER",
                "at >= DATE_FORMAT(NOW() - INTERVAL 1 DAY, '%Y-%m-01')",
                "at >= DATE '2020-02-29' OR at = CURDATE()");
        try (Connection client =
                        cluster.proxy(rules(MONTHLY + ", zone: Asia/Shanghai")).connect();
                Connection one = reference()) {
            alike(
                    client,
                    one,
                    VIEWS.formatted(
                            type.replace(
                                    "NO_PAD",
                                    Sql.value(
                                            one,
                                            "SELECT MIN(collation_name) FROM information_schema.collations WHERE collation_name IN ('utf8mb4_0900_bin', 'utf8mb4_nopad_bin')"))),
                    "SET time_zone = '+00:00', @day = '2020-02-28'",
                    Stream.of("01-15", "02-28", "02-29", "03-01", "03-31")
                            .map(day -> "(%s, 1, DATE_FORMAT('2020-%s', '%s'), 0)"
                                    .formatted(day.replace("-", ""), day, format))
                            .collect(Collectors.joining(", ", "INSERT INTO views VALUES ", ", (1, 1, NULL, 0)")));
            // Just before and after 2020-03-02, and on 2020-03-31, in UTC.
            for (String clock : List.of("1583107199.999999", "1583107200", "1585697400")) {
                for (String zone : List.of("+00:00", "-11:00")) {
                    alike(client, one, "SET timestamp = " + clock + ", time_zone = '" + zone + "'");
                    for (String condition : conditions) {
                        String query = "SELECT id FROM views WHERE " + condition;
                        alike(client, one, query);
                        assertThat(Sql.lines(client, "EXPLAIN ROUTE " + query).toString())
                                .as(condition)
                                .doesNotContain("views_202001");
                    }
                }
            }
        }
    }

    @Test
    void aZoneThatOnlyTheServersKnowIsLearnedFromThem() throws SQLException {
        AutumnZone.add(cluster);
        try {
            cluster.setGlobal(cluster.db0(), "time_zone", "'" + AutumnZone.NAME + "'");
            cluster.setGlobal(cluster.db1(), "time_zone", "'" + AutumnZone.NAME + "'");
            try (Connection client =
                    cluster.proxy(rules("by: at, every: day, ahead: 0")).connect()) {
                Sql.execute(
                        client,
                        VIEWS.formatted("TIMESTAMP NULL"),
                        "INSERT INTO views VALUES (1, 1, '2026-10-25 01:59:59', 0), (2, 1, '2026-10-25 02:00:00', 0), (3, 1, '2026-10-26 00:59:59', 0), (4, 1, '2026-10-26 01:00:00', 0)",
                        "SET time_zone = 'SYSTEM'",
                        "INSERT INTO views VALUES (5, 1, FROM_UNIXTIME(1792972800), 0)");
            }
            assertThat(Stream.of(24, 25, 26)
                            .map(day -> cluster.db1().column("SELECT id FROM shop_2.views_202610" + day)))
                    .containsExactly(List.of("1"), List.of("2", "3"), List.of("4", "5"));
        } finally {
            AutumnZone.remove(cluster);
        }
    }

    /** Runs a command that must succeed, and gives what it printed. */
    private static String command(TestProxy proxy, String... arguments) {
        StringWriter text = new StringWriter();
        PrintWriter writer = new PrintWriter(text, true);
        int status = Main.commandLine()
                .setOut(writer)
                .setErr(writer)
                .execute(Stream.concat(Stream.of(arguments), proxy.rules().arguments().stream())
                        .toArray(String[]::new));
        assertThat(status).as(text.toString()).isZero();
        return text.toString();
    }
}
