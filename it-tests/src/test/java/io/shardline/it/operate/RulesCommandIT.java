package io.shardline.it.operate;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.shardline.config.EtcdAccess;
import io.shardline.config.RulesDocument;
import io.shardline.config.RulesEditor;
import io.shardline.it.harness.Driver;
import io.shardline.it.harness.RulesLocation;
import io.shardline.it.harness.Sql;
import io.shardline.it.harness.TestCluster;
import io.shardline.it.harness.TestProxy;
import io.shardline.it.harness.TestRules;
import io.shardline.local.Account;
import io.shardline.local.DatabaseServer;
import io.shardline.local.EtcdServer;
import io.shardline.local.Wait;
import io.shardline.server.metrics.RulesStatus;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** {@code shardline rules}, on rules whose passwords are written out. No command may print one. */
class RulesCommandIT {
    private static final Account BI = new Account("bi", "bi-secret");
    private static final String PATIENT = "--timeout=5m";

    @RegisterExtension
    final TestCluster cluster = new TestCluster();

    private String rules() {
        String rules = TestRules.fourShards("""
                layouts:
                  by-id: {function: mod, shards: [s0, s1, s2, s3]}
                tables:
                  t: {layout: by-id, key: id}
                """);
        for (Map.Entry<String, String> variable : cluster.environment().entrySet()) {
            rules = rules.replace("${" + variable.getKey() + "}", variable.getValue());
        }
        return rules;
    }

    private String withBi() {
        return rules().replace("  ops:", "  bi: {password: bi-secret} # was old-secret\n  ops:");
    }

    private RulesLocation stored(String kind) {
        return kind.equals("etcd") ? cluster.rulesInEtcd(rules()) : cluster.rulesInFile(rules());
    }

    private String file(String rules) {
        return cluster.rulesInFile(rules).path().toString();
    }

    private static RulesEditor editor(RulesLocation location) {
        return location instanceof RulesLocation.Etcd etcd
                ? RulesEditor.ofEtcd(EtcdAccess.of(List.of(etcd.server().uri())), etcd.prefix())
                : RulesEditor.ofFile(((RulesLocation.File) location).path());
    }

    private static RulesDocument read(RulesLocation location) {
        try (RulesEditor editor = editor(location)) {
            return editor.stored();
        }
    }

    private TestProxy proxy(RulesLocation location) {
        try (RulesEditor editor = editor(location)) {
            int others = editor.proxies().size();
            TestProxy proxy = cluster.proxy(location);
            Wait.until("the proxy has registered", () -> editor.proxies().size() > others);
            return proxy;
        }
    }

    private static Outcome run(RulesLocation location, String... arguments) {
        List<String> line = new ArrayList<>(List.of("rules"));
        line.addAll(List.of(arguments));
        line.addAll(location.arguments());
        Outcome outcome = Outcome.of(line);
        assertThat(outcome.text()).doesNotContain("-secret", DatabaseServer.PROXY.password());
        return outcome;
    }

    private static void logIn(TestProxy proxy) throws SQLException {
        Driver.MARIADB.connect(proxy.port(), BI, "shop").close();
    }

    /** Every change that a proxy makes for an edit advances the generation, or creates a schema or a reader. */
    private List<String> stateOfServers() {
        return Stream.of(cluster.db0(), cluster.db1())
                .flatMap(server -> Stream.of(
                                "SHOW SCHEMAS",
                                "SELECT generation FROM _shardline.server",
                                "SELECT id FROM _shardline.readers")
                        .flatMap(query -> server.column(query).stream()))
                .toList();
    }

    @ParameterizedTest
    @ValueSource(strings = {"etcd", "file"})
    void anEditRunsOnEveryProxyWhenApplyReturnsAndCanBeRolledBack(String kind) throws SQLException {
        RulesLocation store = stored(kind);
        List<TestProxy> proxies = List.of(proxy(store), proxy(store));
        long first = read(store).version();
        String edit = file("\uFEFF" + withBi().replace("\n", "\r\n"));

        assertThat(run(store, "diff", edit).succeeded()).contains("+ user bi: {password: (hidden)}");
        assertThat(run(store, "apply", edit, PATIENT).succeeded()).contains("+ user bi", "All 2 proxies run it.");
        for (TestProxy proxy : proxies) {
            logIn(proxy);
        }
        long second = read(store).version();
        assertThat(run(store, "apply", edit, PATIENT).succeeded())
                .contains("No changes", "already stored as version " + second);
        assertThat(run(store, "show").succeeded()).contains("# Version " + second, "bi: {password: (hidden)}");
        assertThat(run(store, "show", "" + first).succeeded()).doesNotContain("bi:");
        assertThat(run(store, "diff", "" + second, "" + first).succeeded()).contains("- user bi");

        assertThat(run(store, "rollback", PATIENT).succeeded()).contains("- user bi", "All 2 proxies run it.");

        assertThat(read(store).text().yaml()).isEqualTo(rules());
        proxies.forEach(proxy -> assertThatThrownBy(() -> logIn(proxy)).hasMessageContaining("Access denied"));
        assertThat(run(store, "history").succeeded())
                .containsSubsequence(
                        "in force",
                        "rules rollback to " + first,
                        "- user bi",
                        "replaced",
                        "rules apply",
                        "+ user bi",
                        "replaced",
                        "a direct edit",
                        "runs version");
    }

    @Test
    void theFirstRulesGoIntoAnEmptyEtcdAndTheServersAreLeftAlone() {
        RulesLocation store = new RulesLocation.Etcd(cluster.etcd(), "/" + UUID.randomUUID());
        assertThat(run(store, "show").failed()).contains("does not exist");
        assertThat(run(store, "rollback").failed()).contains("no earlier rules");

        assertThat(run(store, "apply", file(rules()), "--dry-run").succeeded())
                .contains("+ table shop.t", "schema shop_3 is created on db1", "Nothing was written");
        assertThat(read(store).version()).isZero();
        assertThat(run(store, "apply", file(rules()), "--if-version=0").succeeded())
                .contains("No proxy is running");

        assertThat(cluster.db0().column("SHOW SCHEMAS")).doesNotContain("_shardline", "shop_0");
        assertThat(run(store, "apply", file(withBi()), "--if-version=0").failed())
                .contains("nothing was written");
        assertThat(run(store, "check").succeeded()).contains("is valid (users: 2");
    }

    @Test
    void whatAProxyWouldRejectIsNotWritten() throws SQLException {
        RulesLocation store = stored("etcd");
        TestProxy proxy = proxy(store);
        proxy.execute("CREATE TABLE t (id INT PRIMARY KEY, a INT)");
        String twoShards = file(rules().replace("[s0, s1, s2, s3]", "[s0, s1]"));
        assertThat(run(store, "check", twoShards).succeeded()).contains("the empty table shop.t is moved");
        assertThat(cluster.db1().column("SHOW TABLES IN shop_3")).containsExactly("t");
        proxy.execute("INSERT INTO t VALUES (3, 3)");
        proxy.close();
        RulesDocument before = read(store);
        List<String> state = stateOfServers();
        String db0 = ":" + cluster.db0().port() + "\"";
        String db1 = ":" + cluster.db1().port() + "\"";

        assertThat(run(store, "apply", twoShards).failed())
                .contains("table shop.t would be stranded")
                .contains("shardline reshard run " + String.join(" ", store.arguments()) + " --to " + twoShards);
        Map<String, String> reasons = Map.of(
                rules().replace(db0, "@").replace(db1, db0).replace("@", db1),
                "swapped addresses",
                rules().replace(DatabaseServer.PROXY.password(), "wrong-secret"),
                "Access denied",
                rules().replace("key: id", "key: id, indexes: b"),
                "no column 'b'",
                rules().replace("shards: [", "shard: ["),
                "unknown key 'shard'; did you mean 'shards'",
                rules() + "users: {}",
                "duplicate key 'users'",
                "# nothing",
                "the rules are empty");
        reasons.forEach((edit, reason) ->
                assertThat(run(store, "apply", file(edit)).failed()).contains(reason));
        assertThat(run(store, "apply", file(rules().replace("key: id", "key: id, indexes: a")), "--dry-run")
                        .succeeded())
                .contains("stays unused until 'shardline reshard run' builds it");

        assertThat(read(store)).isEqualTo(before);
        assertThat(stateOfServers()).isEqualTo(state);
    }

    @Test
    void aDryRunKnowsOfAReshardingUnderWay() throws SQLException {
        RulesLocation store = stored("etcd");
        proxy(store).execute("CREATE TABLE t (id INT PRIMARY KEY)");
        String twoShards = file(rules().replace("[s0, s1, s2, s3]", "[s0, s1]"));
        List<String> start = new ArrayList<>(List.of("reshard", "start", "--to", twoShards));
        start.addAll(store.arguments());
        Outcome.of(start).succeeded();

        assertThat(run(store, "apply", twoShards, "--dry-run").failed()).contains("is being resharded");
        run(store, "apply", file(withBi()), "--dry-run").succeeded();
    }

    @Test
    void aServerThatIsDownDoesNotHoldUpANewUser() {
        RulesLocation store = stored("etcd");
        proxy(store);
        cluster.db1().kill();

        assertThat(run(store, "apply", file(withBi()), PATIENT).succeeded())
                .contains("The one proxy runs it.", cluster.db1().port() + " of db1 is down");
    }

    @Test
    void anEditThatOnlyTheProxiesCanFaultIsTakenBack() {
        RulesLocation store = stored("etcd");
        proxy(store);
        String edit = rules() + "proxy: {tls: {certificate: /absent.pem, key: /absent.key}}";

        assertThat(run(store, "apply", file(edit), PATIENT).failed())
                .contains(
                        "runs on 0 of 1 proxies",
                        "proxy " + ProcessHandle.current().pid(),
                        "/absent.pem",
                        "stored again");

        assertThat(read(store).text().yaml()).isEqualTo(rules());
    }

    @Test
    void aProxyThatDoesNotAnswerIsNamed() {
        RulesLocation.Etcd store = cluster.rulesInEtcd(rules());
        store.server().put(store.prefix() + "/proxies/stuck", "format: 1\nproxy: stuck\nversion: 1\n");

        assertThat(run(store, "apply", file(withBi()), "--timeout=200ms").failed())
                .contains("proxy stuck runs version 1, and has not answered");

        assertThat(read(store).text().yaml()).isEqualTo(withBi());
    }

    @Test
    void aProxyThatOnlyTheServersKnowIsNamedAsShowProxiesNamesIt() throws SQLException {
        RulesLocation store = stored("etcd");
        RulesLocation copy = stored("file");
        TestProxy cutOff = proxy(copy);
        String table = "_shardline.proxy_status_v1";
        try (Connection server = cluster.db0().connect()) {
            Wait.until(
                    "it is listed",
                    () -> !Sql.column(server, "SELECT name FROM " + table).isEmpty());
        }
        String name;
        try (Connection admin = Driver.MARIADB.connect(cutOff.port(), TestCluster.OPS, "")) {
            name = Sql.value(admin, "SHOW PROXIES");
        }
        assertThat(run(copy, "history").succeeded()).contains("proxy " + name + " runs version 1");
        long first = read(store).version();
        String edit = file(withBi());

        assertThat(run(store, "apply", edit, "--timeout=0").failed())
                .contains("0 of 1 proxies", "proxy " + name + " on 127.0.0.1:" + cutOff.port(), "version " + first);
        copy.write(withBi());
        assertThat(run(store, "apply", edit, PATIENT).succeeded()).contains("The one proxy runs it.");
        assertThat(run(cluster.rulesInFile("# mistyped"), "apply", file(rules()))
                        .succeeded())
                .containsPattern("proxy \\Q" + name + "\\E .* not from this store");

        cluster.db0()
                .execute("INSERT INTO " + table + " VALUES ('frozen', 'far', 'far:6033', '', 0, 1, "
                        + RulesStatus.checksumOf(new RulesDocument.Text(1, rules()))
                        + ", NULL, UNIX_TIMESTAMP() - 20)");
        try (Connection frozen = cluster.db0().connect()) {
            Sql.value(frozen, "SELECT GET_LOCK('shardline proxy frozen', 0)");
            assertThat(run(store, "apply", edit, PATIENT).failed())
                    .contains("proxy frozen on far:6033 runs version " + first + ", and is frozen");
            Sql.value(frozen, "SELECT RELEASE_ALL_LOCKS()");
        }
        assertThat(run(store, "apply", edit, PATIENT).succeeded()).contains("proxy frozen on far:6033 was killed");
    }

    @Test
    void ofTwoEditsOfOneVersionOnlyTheFirstIsWritten() {
        RulesLocation store = stored("etcd");
        try (RulesEditor editor = editor(store)) {
            RulesDocument base = editor.stored();
            store.write(withBi());

            assertThatThrownBy(() -> editor.write(base, rules() + "# mine", "test"))
                    .hasMessageContaining("nothing was written");
            assertThat(editor.stored().text().yaml()).isEqualTo(withBi());
        }
    }

    @Test
    void directEditsOutliveCompactionAndADeletedKeyIsRestored() throws SQLException {
        RulesLocation.Etcd store = cluster.rulesInEtcd(rules());
        long unseen = read(store).version();
        store.write(withBi());
        TestProxy proxy = proxy(store);
        store.write(withBi().replace("bi: {password", "bi: {pasword"));
        try (RulesEditor editor = editor(store)) {
            Wait.until("the edit is rejected", () -> editor.history().get(0).rejection() != null);
        }
        assertThat(run(store, "show").succeeded()).contains("bi: {password", "no proxy runs the edit");
        assertThat(run(store, "diff").failed()).contains("unknown key 'pasword'");
        long revision = store.server()
                .call(keys -> keys.delete(EtcdServer.bytes(store.prefix() + "/rules")))
                .getHeader()
                .getRevision();
        store.server().call(keys -> keys.compact(revision));

        assertThat(run(store, "history").succeeded())
                .containsSubsequence("rejected", "unknown key 'pasword'", "in force", "\n" + unseen + " ", "not run");
        logIn(proxy);
        run(store, "rollback", PATIENT).succeeded();
        assertThat(read(store).text().yaml()).isEqualTo(withBi());
        run(store, "rollback", "" + unseen, PATIENT).succeeded();
        assertThat(read(store).text().yaml()).isEqualTo(rules());
    }
}
