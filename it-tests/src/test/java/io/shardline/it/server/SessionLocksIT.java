package io.shardline.it.server;

import static org.assertj.core.api.Assertions.assertThat;

import io.shardline.it.harness.Payload;
import io.shardline.it.harness.Sql;
import io.shardline.it.harness.TestCluster;
import io.shardline.it.harness.TestProxy;
import io.shardline.it.harness.WireClient;
import io.shardline.local.DatabaseServer;
import io.shardline.local.Wait;
import java.io.IOException;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Future;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Named locks, table locks and temporary tables between clients, on two proxies with pools of one. */
class SessionLocksIT {
    @RegisterExtension
    static final TestCluster cluster = new TestCluster();

    private static final int COM_RESET_CONNECTION = 0x1F;
    private static final String TOTAL = "SELECT SUM(amount) FROM items";

    private static TestProxy proxy;
    private static TestProxy otherProxy;

    @BeforeAll
    static void start() throws SQLException {
        String rules = Items.rulesWith("pool: {size: 1}");
        proxy = Items.start(cluster, rules);
        otherProxy = cluster.proxy(rules);
    }

    @BeforeEach
    void refill() throws SQLException {
        Items.refill(proxy);
    }

    @Test
    void aNamedLockExcludesTheClientsOfEveryProxy() throws Exception {
        try (Connection holder = proxy.connect();
                Connection waiter = otherProxy.connect()) {
            assertThat(Sql.value(holder, "SELECT GET_LOCK('job', 0)")).isEqualTo("1");
            Sql.execute(waiter, "USE information_schema");

            assertThat(Sql.rows(waiter, "SELECT GET_LOCK('job', 0), RELEASE_LOCK('job'), IS_USED_LOCK('job')"))
                    .containsExactly(List.of("0", "0", Sql.value(holder, "SELECT CONNECTION_ID()")));
            Future<String> waiting = Items.inBackground(() -> Sql.value(waiter, "SELECT GET_LOCK('job', 50)"));
            awaitRunning(cluster.db0(), "job");
            Sql.execute(holder, "DO RELEASE_LOCK('job')");
            assertThat(waiting.get()).isEqualTo("1");
        }
    }

    @Test
    void holdersAndWaitersLeaveThePoolToOthers() throws Exception {
        try (Connection holder = proxy.connect();
                Connection locker = proxy.connect();
                Connection waiter = proxy.connect();
                Connection other = proxy.connect()) {
            Sql.execute(holder, "DO GET_LOCK('busy', 0)", "CREATE TEMPORARY TABLE t (id INT)");
            Sql.execute(locker, "LOCK TABLES items READ");
            String waiterId = Sql.value(waiter, "SELECT CONNECTION_ID()");
            Future<SQLException> waiting = Items.inBackground(() -> Sql.error(waiter, "SELECT GET_LOCK('busy', 50)"));
            awaitRunning(cluster.db0(), "busy");

            assertThat(Sql.value(other, TOTAL)).isEqualTo("80");
            Sql.execute(other, "KILL QUERY " + waiterId);
            assertThat(waiting.get().getErrorCode()).isEqualTo(1317);
            assertThat(Sql.value(waiter, TOTAL)).isEqualTo("80");
        }
    }

    @Test
    void onlySoManyConnectionsAreKept() throws SQLException {
        List<Connection> holders = new ArrayList<>();
        try (Connection late = otherProxy.connect()) {
            for (int i = 0; i < 64; i++) {
                holders.add(otherProxy.connect());
                Sql.execute(holders.get(i), "DO GET_LOCK('many" + i + "', 0)");
            }

            assertThat(Sql.error(late, "DO GET_LOCK('late', 0)").getMessage()).contains("All 64 connections");
            assertThat(Sql.value(late, TOTAL)).isEqualTo("80");
            Sql.execute(holders.get(0), "DO RELEASE_ALL_LOCKS()");
            assertThat(Sql.value(late, "SELECT GET_LOCK('late', 0)")).isEqualTo("1");
        } finally {
            for (Connection holder : holders) {
                holder.close();
            }
        }
    }

    @Test
    void aClientCannotTakeTheProxiesOwnLock() throws SQLException {
        try (Connection client = proxy.connect()) {
            assertThat(Sql.value(client, "SELECT GET_LOCK('shardline:catalog', 0)"))
                    .isEqualTo("1");

            otherProxy.execute("CREATE TABLE made (id INT)", "DROP TABLE made");
            assertThat(Sql.value(client, "SELECT RELEASE_ALL_LOCKS()")).isEqualTo("1");
        }
    }

    @Test
    void aWriteLockKeepsOthersOutThroughWritesToSeveralServers() throws Exception {
        try (Connection locker = proxy.connect();
                Connection reader = otherProxy.connect()) {
            Sql.execute(locker, "LOCK TABLES items WRITE");
            Future<String> total = Items.inBackground(() -> Sql.value(reader, TOTAL));
            awaitRunning(cluster.db1(), "SUM(amount)");

            Sql.execute(locker, "DELETE FROM items", "INSERT INTO items (id, amount) VALUES (1, 1), (2, 2)");
            assertThat(Sql.error(locker, "INSERT INTO items (id, amount) VALUES (4, 4), (2, 2)")
                            .getErrorCode())
                    .isEqualTo(1062);
            Sql.execute(locker, "UNLOCK TABLES");
            assertThat(total.get()).isEqualTo("3");
        }
    }

    @Test
    void aDeadlockBetweenLockTablesAndATransactionIsBroken() throws Exception {
        try (Connection locker = proxy.connect();
                Connection writer = otherProxy.connect()) {
            Sql.execute(writer, "BEGIN", "UPDATE items SET amount = 11 WHERE id = 2");
            Future<SQLException> locking = Items.inBackground(() -> Sql.error(locker, "LOCK TABLES items WRITE"));
            awaitRunning(cluster.db1(), "LOCK TABLES");

            Sql.execute(writer, "UPDATE items SET amount = 11 WHERE id = 0", "COMMIT");
            assertThat(locking.get().getErrorCode()).isEqualTo(1213);
            assertThat(Sql.value(locker, TOTAL)).isEqualTo("82");
        }
    }

    @Test
    void idsAreGeneratedUnderTheClientsOwnLock() throws SQLException {
        proxy.execute("CREATE TABLE wide (id INT AUTO_INCREMENT PRIMARY KEY)", "INSERT INTO wide VALUES (50)");
        try (Connection locker = otherProxy.connect()) {
            Sql.execute(locker, "LOCK TABLES wide WRITE", "INSERT INTO wide VALUES (NULL), (NULL), (NULL)");

            assertThat(Sql.value(locker, "SELECT COUNT(*) FROM wide WHERE id > 50"))
                    .isEqualTo("3");
            Sql.execute(locker, "TRUNCATE wide", "ALTER TABLE wide ADD note INT", "DROP TABLE wide");
            assertThat(Sql.value(locker, TOTAL)).isEqualTo("80");
        }
    }

    @Test
    void aTemporaryTableIsItsClientsAlone() throws SQLException {
        try (Connection owner = proxy.connect();
                Connection other = proxy.connect()) {
            Sql.execute(owner, "BEGIN", "DELETE FROM items WHERE id = 0");
            Sql.execute(owner, "CREATE TEMPORARY TABLE items (amount INT)", "INSERT INTO items VALUES (1)", "COMMIT");

            assertThat(Sql.value(other, TOTAL)).isEqualTo("70");
            assertThat(Sql.value(owner, TOTAL)).isEqualTo("1");
            Sql.execute(owner, "DROP TABLE items");
            assertThat(Sql.value(owner, TOTAL)).isEqualTo("70");
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"disconnect", "kill", "reset"})
    void everythingEndsWithItsSession(String how) throws IOException, SQLException {
        WireClient client = new WireClient(proxy.port(), TestCluster.APP, "shop");
        try (client;
                Connection other = proxy.connect()) {
            client.query("DO GET_LOCK('ending', 0)");
            client.query("CREATE TEMPORARY TABLE mine (id INT)");
            client.query("SET autocommit = 0");
            client.query("LOCK TABLES items WRITE");
            client.query("DELETE FROM items");
            String holder = Sql.value(other, "SELECT IS_USED_LOCK('ending')");

            switch (how) {
                case "disconnect" -> client.close();
                case "kill" -> Sql.execute(other, "KILL " + holder);
                default -> {
                    client.send(Payload.command(COM_RESET_CONNECTION));
                    client.readReply();
                }
            }

            assertThat(Sql.value(other, TOTAL)).isEqualTo("80");
            assertThat(Sql.value(other, "SELECT GET_LOCK('ending', 10)")).isEqualTo("1");
            Sql.execute(other, "CREATE TEMPORARY TABLE mine (id INT)");
        }
    }

    @ParameterizedTest
    @ValueSource(
            strings = {"DO GET_LOCK('lost', 0)", "CREATE TEMPORARY TABLE items (amount INT)", "LOCK TABLES items WRITE"
            })
    void aSessionWhoseConnectionIsLostServesNothingMore(String keep) throws Exception {
        try (Connection client = proxy.connect();
                Connection other = proxy.connect()) {
            Sql.execute(client, keep);
            Future<SQLException> sleeping = Items.inBackground(() -> Sql.error(client, "SELECT SLEEP(50)"));
            awaitRunning(cluster.db0(), "SLEEP(50)");

            cluster.db0()
                    .execute("KILL " + Items.running(cluster.db0(), "SLEEP(50)").get(0));

            assertThat(sleeping.get().getErrorCode()).isEqualTo(9012);
            assertThat(Sql.error(client, TOTAL).getMessage()).contains("temporary tables and locks");
            assertThat(client.isValid(5)).isFalse();
            assertThat(Sql.value(other, TOTAL)).isEqualTo("80");
        }
    }

    private static void awaitRunning(DatabaseServer server, String text) {
        Wait.until(
                "a statement with " + text, () -> !Items.running(server, text).isEmpty());
    }
}
