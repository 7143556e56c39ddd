package io.shardline.it.cutover;

import static io.shardline.it.cutover.Ledgers.ALL;
import static io.shardline.it.cutover.Ledgers.NEW;
import static io.shardline.it.cutover.Ledgers.OLD;
import static io.shardline.it.cutover.Ledgers.lines;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.shardline.config.RulesException;
import io.shardline.config.RulesMerge;
import io.shardline.it.harness.Driver;
import io.shardline.it.harness.RulesLocation;
import io.shardline.it.harness.Sql;
import io.shardline.it.harness.TestCluster;
import io.shardline.it.harness.TestProxy;
import io.shardline.it.harness.TestRules;
import io.shardline.local.Account;
import io.shardline.local.Wait;
import io.shardline.migration.cutover.Cutover;
import java.nio.charset.StandardCharsets;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** What proxies do about reads, ids, edits and DDL around a cutover. */
class MoveIT {
    private static final String READS = "shardline_move_reads_total";

    @RegisterExtension
    final TestCluster cluster = new TestCluster();

    @Test
    void aShiftedReadSeesEveryAcknowledgedWriteOrStaysOnTheOldLayout() throws Exception {
        RulesLocation rules = cluster.rulesInFile(OLD);
        TestProxy writing = Ledgers.filled(cluster.proxy(rules));
        TestProxy reading = cluster.proxy(rules);
        try (StandInRunner runner = new StandInRunner(cluster, OLD, NEW);
                Connection writer = writing.connect();
                Connection reader = reading.connect()) {
            runner.cutover.shiftReads(100);
            int[] written = {0};
            Wait.until("reads have been shifted", Duration.ofMinutes(2), () -> {
                readsItsWrite(writer, reader, ++written[0]);
                return reading.metric(READS, "layout=new") >= 10;
            });

            double shifted = reading.metric(READS, "layout=new");
            Sql.execute(reader, "SELECT * FROM t WHERE k = 0 FOR UPDATE", ALL, "SELECT * FROM still WHERE k = 0");
            Sql.execute(reader, "BEGIN", "SELECT * FROM t WHERE k = 0", "COMMIT");
            runner.cutover.close();
            runner.flow.close();
            for (int i = 0; i < 3; i++) {
                readsItsWrite(writer, reader, ++written[0]);
            }
            assertThat(reading.metric(READS, "layout=new")).isEqualTo(shifted);
        }
    }

    private static void readsItsWrite(Connection writer, Connection reader, int value) {
        try {
            Sql.execute(writer, "UPDATE t SET v = " + value + " WHERE k = " + value % 2);
            assertThat(Sql.value(reader, "SELECT v FROM t WHERE k = " + value % 2))
                    .isEqualTo(Integer.toString(value));
        } catch (SQLException e) {
            throw new AssertionError(e);
        }
    }

    @Test
    void aReplicaThatLagsBehindTheCutoverAnswersNoRead() throws Exception {
        String old = Ledgers.OLD_WITH_REPLICA.replace("key: k}", "key: k, reads: eventual}");
        TestProxy proxy = Ledgers.filled(cluster.proxy(old));
        try (StandInRunner runner = new StandInRunner(cluster, old, Ledgers.swapped(old));
                Connection direct = cluster.replica().connect()) {
            cluster.replica().awaitCaughtUp(cluster.db0());
            // Its threads go on running, so it stays in rotation until max-lag has passed.
            Sql.execute(direct, "BEGIN", "SELECT * FROM shop_0.t");
            runner.cutOver(() -> {});
            proxy.execute("UPDATE t SET v = 1");
            for (int i = 0; i < 10; i++) {
                assertThat(lines(proxy, ALL)).containsExactly("0|1", "1|1");
            }
        }
    }

    @Test
    void idsContinueWhereverTheTablesAndTheirHomeGo() throws Exception {
        String layouts = """
                layouts:
                  main: {function: mod, shards: [s0, s2]}
                tables:
                  stays: {layout: main, key: k}
                  flakes: {layout: main, key: k, ids: snowflake}
                  counted: {layout: main, key: k, ids: redis}
                """;
        String redis = "redis: {address: \"127.0.0.1:" + cluster.redis().port() + "\"}\n";
        String old = redis + TestRules.fourShards(layouts + "  joins: {layout: main, key: k}\n");
        String next = redis
                + TestRules.fourShards(layouts + "  splits: {layout: main, key: k}\n")
                        .replace("default-shard: s0", "default-shard: s3");
        RulesLocation rules = cluster.rulesInFile(old);
        List<TestProxy> proxies = List.of(cluster.proxy(rules), cluster.proxy(rules));
        List<String> tables = List.of("stays", "flakes", "counted", "joins", "splits", "whole");
        List<Long> highest = new ArrayList<>();
        for (String table : tables) {
            proxies.get(0)
                    .execute("CREATE TABLE " + table + " (id BIGINT AUTO_INCREMENT, k INT, KEY (id), PRIMARY KEY (k))");
            proxies.get(0).execute("INSERT INTO " + table + " (k) VALUES (0)");
            proxies.get(1).execute("INSERT INTO " + table + " (k) VALUES (1)");
        }
        try (StandInRunner runner = new StandInRunner(cluster, old, next)) {
            for (String table : tables) {
                highest.add(insert(proxies.get(1), table, 2));
                proxies.get(1).execute("DELETE FROM " + table + " WHERE k > 0");
            }
            runner.cutOver(() -> {});
        }
        for (int i = 0; i < tables.size(); i++) {
            List<Long> ids =
                    List.of(insert(proxies.get(0), tables.get(i), 3), insert(proxies.get(1), tables.get(i), 4));
            long before = highest.get(i);
            assertThat(ids).as(tables.get(i)).doesNotHaveDuplicates().allMatch(id -> id > before);
        }
        assertThat(
                        cluster.db0()
                                .column(
                                        "SELECT issuer FROM _shardline.id_sequences_v1 WHERE table_name IN ('stays', 'counted')"))
                .containsExactlyInAnyOrder(">", ">redis");
    }

    private static long insert(TestProxy proxy, String table, int key) throws SQLException {
        try (Connection connection = proxy.connect()) {
            Sql.execute(connection, "INSERT INTO " + table + " (k) VALUES (" + key + ")");
            return Long.parseLong(Sql.value(connection, "SELECT LAST_INSERT_ID()"));
        }
    }

    @Test
    void aServerThatIsGivenUpStillDecidesItsCommits() throws Exception {
        String next = OLD.replace("db1, schema", "db0, schema").replaceAll("  db1: .*\n", "");
        TestProxy proxy = Ledgers.filled(cluster.proxy(OLD));
        try (StandInRunner runner = new StandInRunner(cluster, OLD, next)) {
            runner.cutOver(() -> {});
        }
        proxy.execute("CREATE TABLE plain (k INT PRIMARY KEY)");
        // As on a replica that is promoted with a branch's PREPARE, and without its COMMIT.
        String decider = cluster.db1()
                .column("SELECT LEFT(SHA2(id, 256), 12) FROM _shardline.server")
                .get(0);
        String xid = "'sl1-" + decider + "-0123456789abcdef-1-1'";
        cluster.db1().execute("INSERT INTO _shardline.decisions (xid, participants) VALUES (" + xid + ", 'db0')");
        cluster.db0()
                .execute(
                        "XA START " + xid + ", '1'",
                        "INSERT INTO shop_0.plain VALUES (1)",
                        "XA END " + xid + ", '1'",
                        "XA PREPARE " + xid + ", '1'");
        Wait.until(
                "the branch is committed",
                () -> !lines(proxy, "SELECT k FROM plain").isEmpty());
        assertThat(lines(proxy, ALL)).containsExactly("0|0", "1|0");
    }

    @Test
    void aProxyStartsAfterTheSwitchWithoutTheVariablesOfTheOldRules() throws Exception {
        String old = OLD.replace("${OPS_PASSWORD}", "${FORMER_PASSWORD}");
        Ledgers.filled(cluster.proxy(OLD)).close();
        try (StandInRunner runner = new StandInRunner(cluster, OLD, NEW)) {
            runner.cutOver(() -> {});
            runner.book.markPublished();
        }
        cluster.db0()
                .execute("UPDATE _shardline.moves_v1 SET from_rules = x'"
                        + HexFormat.of().formatHex(old.getBytes(StandardCharsets.UTF_8)) + "'");
        assertThat(lines(cluster.proxy(NEW), ALL)).containsExactly("0|0", "1|0");
    }

    @Test
    void conflictingEditsAndDdlAreRefusedAndHarmlessOnesOutliveTheSwitch() throws Exception {
        RulesLocation rules = cluster.rulesInFile(OLD);
        TestProxy proxy = Ledgers.filled(cluster.proxy(rules));
        try (StandInRunner runner = new StandInRunner(cluster, OLD, NEW);
                Connection client = proxy.connect()) {
            assertThat(Sql.error(client, "ALTER TABLE t ADD w INT").getMessage())
                    .contains("shop.t cannot change: it is being resharded");
            Sql.execute(client, "ALTER TABLE still ADD w INT", "CREATE TABLE plain (k INT PRIMARY KEY)");

            rules.write(OLD + "      fresh: {layout: main, key: k}\n");
            Wait.until("the edit is rejected", () -> proxy.metric("shardline_rules_rejections_total") > 0);
            String edited = OLD.replace("users:\n", "users:\n  late: {password: secret, databases: [shop]}\n");
            rules.write(edited);
            Wait.until("the edit is accepted", () -> proxy.metric("shardline_rules_last_edit_rejected") == 0);

            runner.cutOver(() -> {});
            assertThat(Sql.lines(client, "SELECT w FROM still UNION ALL SELECT k FROM plain UNION ALL SELECT k FROM t"))
                    .hasSize(4);
            assertThat(logsIn(proxy)).isTrue();
            assertThat(Sql.error(client, "TRUNCATE t").getMessage()).contains("shardline reshard finish");

            rules.write(RulesMerge.merge(OLD, edited, NEW));
            runner.book.markPublished();
            runner.book.finish();
            runner.relocation.dropOld();
            Sql.execute(client, "ALTER TABLE t ADD w INT");
            assertThat(logsIn(proxy)).isTrue();
        }
    }

    private static boolean logsIn(TestProxy proxy) throws SQLException {
        try (Connection connection = Driver.MARIADB.connect(proxy.port(), new Account("late", "secret"), "shop")) {
            return Sql.lines(connection, ALL).size() == 2;
        }
    }

    @Test
    void aProxyThatCannotRunTheNewRulesStopsTheCutover() throws Exception {
        TestProxy proxy = Ledgers.filled(cluster.proxy(OLD));
        String next = NEW + "proxy: {tls: {certificate: /missing.pem, key: /missing.key}}\n";
        try (StandInRunner runner = new StandInRunner(cluster, OLD, next)) {
            assertThatThrownBy(runner::awaitProxies)
                    .isInstanceOf(RulesException.class)
                    .hasMessageContaining("cannot read the TLS file /missing.pem");
            assertThat(lines(proxy, ALL)).hasSize(2);
        }
    }

    @Test
    void aWriteThatGetsPastAStopFailsTheCutover() throws Exception {
        TestProxy proxy = Ledgers.filled(cluster.proxy(OLD));
        try (StandInRunner runner = new StandInRunner(cluster, OLD, NEW);
                Connection client = proxy.connect()) {
            runner.cutover.stopWrites();
            assertThat(Sql.error(client, "DELETE FROM t").getErrorCode()).isEqualTo(9036);
            Sql.execute(client, "UPDATE still SET v = 1", ALL);

            cluster.db0().execute("UPDATE shop_0.t SET v = 5");
            assertThatThrownBy(() -> {
                        while (true) {
                            assertThat(runner.cutover.cutOver(() -> {})).isInstanceOf(Cutover.Outcome.Undone.class);
                        }
                    })
                    .hasMessageContaining("shop_0.t on server db0 was written while writes were stopped");

            runner.cutover.stopWrites();
            runner.cutOver(() -> {});
            Sql.execute(client, "UPDATE t SET v = v + 1");
            assertThat(lines(proxy, ALL)).containsExactly("0|6", "1|1");
        }
    }
}
