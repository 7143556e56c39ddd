package io.shardline.it.server;

import static org.assertj.core.api.Assertions.assertThat;

import io.shardline.it.harness.Sql;
import io.shardline.it.harness.TestCluster;
import io.shardline.it.harness.TestProxy;
import io.shardline.local.DatabaseServer;
import io.shardline.local.Wait;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Future;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Items 0 and 1 lie on db0, and 2, 3 and 6 on db1. A deadlock that went unnoticed would end with error 1205. */
class DeadlockIT {
    private static final String AMOUNTS = "SELECT amount FROM items WHERE id < 4 ORDER BY id";

    @RegisterExtension
    static final TestCluster cluster = new TestCluster();

    private static List<TestProxy> proxies;
    private final List<Connection> clients = new ArrayList<>();
    private double deadlocksBefore;

    @BeforeAll
    static void start() throws SQLException {
        TestProxy first = Items.start(cluster, Items.RULES);
        proxies = List.of(first, cluster.proxy(first.rules()), cluster.proxy(first.rules()));
    }

    @BeforeEach
    void refill() throws SQLException {
        Items.refill(proxies.get(0));
        deadlocksBefore = deadlocks();
    }

    @AfterEach
    void disconnect() throws SQLException {
        for (Connection client : clients) {
            client.close();
        }
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 1})
    void theYoungerOfTwoIsRolledBackOnEveryServer(int proxyOfYounger) throws Exception {
        Connection older = begin(0, add(0, 1));
        Connection younger = begin(proxyOfYounger, add(2, 100), add(3, 100), add(1, 100));

        assertThat(finish(List.of(older, younger), add(2, 1), add(0, 100))).containsExactly(0, 1213);

        assertThat(Sql.column(younger, AMOUNTS)).containsExactly("11", "10", "11", "10");
        assertThat(deadlocks()).isEqualTo(deadlocksBefore + 1);
    }

    @Test
    void aCycleOverThreeProxiesMayPassThroughATransactionOnOneServer() throws Exception {
        List<Connection> four = List.of(
                begin(0, add(0, 1)), begin(1, add(2, 1)), begin(2, add(1, 100), add(6, 100)), begin(0, add(3, 1)));

        assertThat(finish(four, add(3, 1), add(1, 1), add(0, 100), add(2, 1))).containsExactly(0, 1213, 0, 0);

        assertThat(Sql.column(four.get(0), AMOUNTS)).containsExactly("111", "110", "11", "12");
        Wait.until(
                "the proxies withdraw their notices",
                () -> cluster.db0()
                        .column("SELECT proxy FROM _shardline.waits_v1")
                        .isEmpty());
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            SELECT amount FROM items WHERE id = %d LOCK IN SHARE MODE | 0
            INSERT INTO items (id, amount) VALUES (%d, 1)             | 8
            """)
    void sharedAndImplicitLocksDeadlockToo(String locking, int id) throws Exception {
        Connection older = begin(0, locking.formatted(id));
        Connection younger = begin(1, locking.formatted(id + 2));

        assertThat(finish(List.of(older, younger), add(id + 2, 1), add(id, 1))).containsExactly(0, 1213);
    }

    @Test
    void transactionsThatQueueBehindAnAlterWhichWaitsForThemDeadlockToo() throws Exception {
        Connection older = begin(0, "SELECT amount FROM items WHERE id = 1");
        Connection younger = begin(1, "SELECT amount FROM items WHERE id = 2");
        Connection altering = begin(2, "SET lock_wait_timeout = 20");
        Future<Long> alter = Items.inBackground(() -> Sql.update(altering, "ALTER TABLE items ADD extra INT"));
        Wait.until(
                "it waits on both servers",
                () -> waitsForMetadata(cluster.db0(), "shop_1") && waitsForMetadata(cluster.db1(), "shop_2"));

        assertThat(finish(List.of(older, younger), add(2, 1), add(1, 1))).containsExactly(0, 1213);

        alter.get();
        assertThat(Sql.column(older, "SELECT extra FROM items")).hasSize(8);
    }

    private static boolean waitsForMetadata(DatabaseServer server, String schema) {
        return !server.column("SELECT id FROM information_schema.processlist WHERE state LIKE '%metadata lock'"
                        + " AND info LIKE 'ALTER%" + schema + "%'")
                .isEmpty();
    }

    @Test
    void aLongWaitThatIsNoDeadlockIsLeftAlone() throws Exception {
        Connection slow = begin(0, add(0, 1), add(3, 1));
        Connection second = begin(1, add(2, 1));
        Connection third = begin(2, add(1, 1));

        assertThat(finish(
                        List.of(slow, second, third), "SELECT SLEEP(2) FROM items WHERE id = 3", add(0, 1), add(2, 1)))
                .containsExactly(0, 0, 0);
    }

    private Connection begin(int proxy, String... statements) throws SQLException {
        Connection client = proxies.get(proxy).connect();
        clients.add(client);
        Sql.execute(client, "SET innodb_lock_wait_timeout = 20", "BEGIN");
        Sql.execute(client, statements);
        return client;
    }

    /** Each client runs its statement, all at once, and commits. Gives their error codes, 0 for none. */
    private static List<Integer> finish(List<Connection> clients, String... statements) throws Exception {
        List<Future<Integer>> running = new ArrayList<>();
        for (int i = 0; i < statements.length; i++) {
            Connection client = clients.get(i);
            String statement = statements[i];
            running.add(Items.inBackground(() -> {
                try {
                    Sql.execute(client, statement, "COMMIT");
                    return 0;
                } catch (SQLException e) {
                    return e.getErrorCode();
                }
            }));
        }
        List<Integer> codes = new ArrayList<>();
        for (Future<Integer> each : running) {
            codes.add(each.get());
        }
        return codes;
    }

    private static double deadlocks() {
        return proxies.stream()
                .mapToDouble(proxy -> proxy.metric("shardline_deadlocks_total"))
                .sum();
    }

    private static String add(int id, int amount) {
        return "UPDATE items SET amount = amount + " + amount + " WHERE id = " + id;
    }
}
