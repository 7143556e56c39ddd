package io.shardline.it;

import static io.shardline.it.RuleEdits.REJECTED;
import static io.shardline.it.RuleEdits.VERSION;
import static io.shardline.it.RuleEdits.accept;
import static io.shardline.it.RuleEdits.column;
import static io.shardline.it.RuleEdits.error;
import static io.shardline.it.RuleEdits.reject;
import static io.shardline.it.RuleEdits.replace;
import static io.shardline.it.RuleEdits.submit;
import static io.shardline.it.RuleEdits.values;
import static org.assertj.core.api.Assertions.assertThat;

import io.shardline.it.harness.Driver;
import io.shardline.it.harness.RulesLocation;
import io.shardline.it.harness.Sql;
import io.shardline.it.harness.TestCluster;
import io.shardline.it.harness.TestProxy;
import io.shardline.it.harness.TestRules;
import io.shardline.local.Account;
import io.shardline.local.EtcdServer;
import io.shardline.local.Shop;
import io.shardline.local.Wait;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Edits reach running proxies through both stores, whatever happens to etcd meanwhile. */
class LiveRulesIT {
    private static final String RULES = TestRules.fourShards("""
            layouts:
              l: {function: mod, shards: [s0, s1, s2, s3]}
            tables:
              t: {layout: l, key: id}
            """);
    private static final String STRANDING = replace(RULES, "function: mod", "function: hash");

    @RegisterExtension
    final TestCluster cluster = new TestCluster();

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void editsTakeEffectUnderAnOpenTransaction(boolean etcd) throws SQLException {
        TestProxy proxy = loaded(etcd);
        try (Connection connection = proxy.connect()) {
            Sql.execute(connection, "BEGIN", "INSERT INTO t VALUES (5), (6)");
            String edit =
                    replace(withUser("eve") + "      u: {layout: l, key: id}\n", "replicas: []", "pool: {size: 3}");
            accept(proxy, edit);

            assertLogsIn(proxy, "eve");
            proxy.execute("CREATE TABLE u (id INT PRIMARY KEY)", "INSERT INTO u VALUES (3)");
            assertThat(cluster.db1().column("SELECT id FROM shop_3.u")).containsExactly("3");
            Sql.execute(connection, "COMMIT");
            assertThat(Sql.value(connection, "SELECT COUNT(*) FROM t")).isEqualTo("6");
        }
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aProxyThatStartsDuringABadEditRunsTheLastAcceptedRules(boolean etcd) throws SQLException {
        TestProxy first = loaded(etcd);
        accept(first, withUser("eve"));
        for (String bad : List.of("users: [", STRANDING)) {
            assertThat(submit(first, bad)).isFalse();
            try (TestProxy later = cluster.proxy(first.rules())) {
                assertLogsIn(later, "eve");
                assertThat(column(later, "SELECT id FROM t WHERE id IN (1, 2, 3, 4)"))
                        .hasSize(4);
                assertThat(later.metric(VERSION)).isEqualTo(first.metric(VERSION));
                assertThat(later.metric(REJECTED)).isOne();
            }
        }
        accept(first, RULES);
        assertThat(first.metric(REJECTED)).isZero();
    }

    @Test
    void theWatchOutlivesARestartAndACompaction() throws SQLException {
        TestProxy proxy = loaded(true);
        EtcdServer etcd = cluster.etcd();
        etcd.kill();
        Wait.until("the outage shows", () -> proxy.metric("shardline_rules_store_up") == 0);
        proxy.execute("INSERT INTO t VALUES (5)", "CREATE TABLE made_without_etcd (id INT)");
        etcd.start();

        double version = proxy.metric(VERSION);
        proxy.rules().write(withUser("eve"));
        long revision = etcd.call(store -> store.put(EtcdServer.bytes("/other"), EtcdServer.bytes("")))
                .getHeader()
                .getRevision();
        etcd.call(store -> store.compact(revision));
        Wait.until("the edit arrives", () -> proxy.metric(VERSION) > version);
        assertLogsIn(proxy, "eve");

        accept(proxy, withUser("fay"));
        assertThat(proxy.metric("shardline_rules_store_up")).isOne();
        assertLogsIn(proxy, "fay");
    }

    @Test
    void proxiesPublishTheirVersionsAndRejections() throws SQLException {
        TestProxy proxy = loaded(true);
        TestProxy other = cluster.proxy(proxy.rules());
        accept(proxy, withUser("eve"));
        String running = "version: " + (long) proxy.metric(VERSION) + "\n";
        Wait.until(
                "both run it",
                () -> values(proxy, "proxies/").stream()
                                .filter(record -> record.contains(running))
                                .count()
                        == 2);
        other.close();
        assertThat(values(proxy, "proxies/")).hasSize(1);
        assertThat(values(proxy, "accepted").get(0))
                .contains("eve", "${APP_PASSWORD}")
                .doesNotContain(TestCluster.APP.password());

        assertThat(reject(proxy, replace(RULES, "key: id", "keys: id")))
                .contains("unknown key 'keys'; did you mean 'key'?", running);
        String key = ((RulesLocation.Etcd) proxy.rules()).prefix() + "/rules";
        cluster.etcd().call(store -> store.delete(EtcdServer.bytes(key)));
        Wait.until(
                "the deletion is rejected",
                () -> values(proxy, "rejected").get(0).contains("does not exist"));
        assertLogsIn(proxy, "eve");

        accept(proxy, RULES);
        Wait.until("the rejection is cleared", () -> values(proxy, "rejected").isEmpty());
    }

    @Test
    void aServerThatIsDownBlocksOnlyTheEditsThatNeedIt() throws SQLException {
        TestProxy proxy = loaded(true);
        cluster.db1().kill();
        accept(proxy, withUser("eve"));
        assertThat(error(proxy, "ALTER TABLE t ADD note INT").getMessage()).contains("db1");
        assertThat(cluster.db0().column("SHOW COLUMNS FROM shop_0.t")).containsExactly("id");

        TestProxy later = cluster.proxy(proxy.rules());
        assertThat(later.metric(REJECTED)).isZero();
        assertThat(column(later, "SELECT id FROM t WHERE id = 1")).containsExactly("1");

        String newDatabase = RULES + "  logs: {shards: {only: {server: db1, schema: logs}}}\n";
        assertThat(reject(proxy, newDatabase)).contains("cannot use server db1");
        cluster.db1().start();
        for (TestProxy each : List.of(proxy, later)) {
            Wait.until(
                    "the edit is accepted after all",
                    () -> each.metric(REJECTED) == 0
                            && column(each, "SELECT id FROM t").size() == 4);
        }
        assertThat(cluster.db1().column("SHOW SCHEMAS LIKE 'logs'")).hasSize(1);
    }

    private TestProxy loaded(boolean etcd) throws SQLException {
        TestProxy proxy = cluster.proxy(etcd ? cluster.rulesInEtcd(RULES) : cluster.rulesInFile(RULES));
        proxy.execute("CREATE TABLE t (id INT PRIMARY KEY)", "INSERT INTO t VALUES (1), (2), (3), (4)");
        return proxy;
    }

    private static String withUser(String name) {
        return replace(RULES, "\nusers:\n", "\nusers:\n  " + name + ": {password: 0123}\n");
    }

    private static void assertLogsIn(TestProxy proxy, String user) throws SQLException {
        try (Connection connection = Driver.MARIADB.connect(proxy.port(), new Account(user, "0123"), Shop.DATABASE)) {
            assertThat(Sql.value(connection, "SELECT id FROM t WHERE id = 1")).isEqualTo("1");
        }
    }
}
