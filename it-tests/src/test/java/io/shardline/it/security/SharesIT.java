package io.shardline.it.security;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.shardline.it.harness.Driver;
import io.shardline.it.harness.Payload;
import io.shardline.it.harness.Reply;
import io.shardline.it.harness.Sql;
import io.shardline.it.harness.TestCluster;
import io.shardline.it.harness.TestProxy;
import io.shardline.it.harness.WireClient;
import io.shardline.local.Account;
import io.shardline.local.Wait;
import io.shardline.protocol.Command;
import java.io.IOException;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Future;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** One user's limits leave room for the others. The pools have three connections. */
class SharesIT {
    @RegisterExtension
    static final TestCluster cluster = new TestCluster();

    private static TestProxy proxy;

    @BeforeAll
    static void start() throws SQLException {
        proxy = cluster.proxy(Site.rules("""
                        few: {PASSWORD, max-connections: 2}
                        bi: {PASSWORD, max-concurrency: 2, queue-timeout: 5m}
                        hasty: {PASSWORD, max-concurrency: 1, queue-timeout: 50ms}
                        patient: {PASSWORD, max-concurrency: 1, queue-timeout: 5m}
                        timed: {PASSWORD, query-timeout: 200ms}
                        """).replace("replicas: []", "pool: {size: 3, wait-timeout: 30s}")
                + "proxy: {gather: {connections: 3}}\n");
        proxy.execute(Site.ITEMS);
    }

    @Test
    void connectionsPastTheLimitAreRefusedUntilOneLeaves() throws SQLException, IOException {
        try (WireClient staying = new WireClient(proxy.port(), new Account("few", Site.PASSWORD), "shop")) {
            try (Connection leaving = Site.connect(proxy, "few")) {
                assertThatThrownBy(() -> Site.connect(proxy, "few"))
                        .hasMessageContaining(
                                "User 'few' has exceeded the 'max-connections' resource (current value: 2)");
                staying.send(Payload.command(Command.RESET_CONNECTION));
                assertThat(staying.readReply()).isInstanceOf(Reply.Ok.class);
                assertThat(leaving.isValid(30)).isTrue();
                proxy.execute("SELECT 1");
            }
            Wait.until("the place is free", () -> {
                Site.connect(proxy, "few").close();
                return true;
            });
        }
    }

    @Test
    void aCrowdOfBlockedQueriesLeavesTheApplicationItsConnections() throws Exception {
        List<Future<String>> reports = new ArrayList<>();
        try (Connection blocker = cluster.db1().connect()) {
            Sql.execute(blocker, "LOCK TABLES shop_3.items WRITE");
            for (int i = 0; i < 8; i++) {
                Connection connection = Site.connect(proxy, "bi");
                reports.add(Site.inBackground(() -> {
                    try (connection) {
                        return Sql.value(
                                connection, "SELECT COUNT(*) FROM items a JOIN items b ON a.amount = b.amount");
                    }
                }));
            }
            Wait.until("two reports are blocked", () -> blocked() == 2);

            try (Connection app = proxy.connect()) {
                assertThat(Sql.value(app, "SELECT COUNT(*) FROM items a, items b WHERE a.id = 0 AND b.id = 2"))
                        .isEqualTo("1");
            }
            assertThat(blocked()).isEqualTo(2);
        }
        for (Future<String> report : reports) {
            assertThat(report.get()).isEqualTo("16");
        }
    }

    private static int blocked() {
        return cluster.db1()
                .column(
                        "SELECT id FROM information_schema.processlist WHERE state LIKE 'Waiting for table%' AND info LIKE '%amount%'")
                .size();
    }

    @ParameterizedTest
    @ValueSource(strings = {"BEGIN", "CREATE TEMPORARY TABLE kept (id INT)", "DO GET_LOCK('kept', 0)"})
    void aSessionKeepsItsPlaceWhileItHoldsAConnection(String holding) throws SQLException {
        try (Connection holder = Site.connect(proxy, "hasty")) {
            Wait.until("the last test's place is free", () -> Sql.update(holder, holding) == 0);
            // Drivers can still connect, and KILL.
            try (Connection second =
                    Driver.CONNECTOR_J.connect(proxy.port(), new Account("hasty", Site.PASSWORD), "shop")) {
                assertThat(Sql.error(second, "SELECT * FROM items").getErrorCode())
                        .isEqualTo(9041);
                assertThat(Sql.lines(second, "SELECT DATABASE(), VERSION() IS NULL"))
                        .containsExactly("shop|0");
                assertThat(Sql.error(second, "SELECT SLEEP(1)").getErrorCode()).isEqualTo(9041);

                Sql.execute(second, "KILL " + Sql.value(holder, "SELECT CONNECTION_ID()"));
                Wait.until(
                        "the place is free",
                        () -> Sql.rows(second, "SELECT * FROM items").size() == 4);
            }
        }
    }

    @Test
    void aWaitingStatementCanBeKilled() throws Exception {
        try (Connection holder = Site.connect(proxy, "patient");
                Connection waiter = Site.connect(proxy, "patient")) {
            String id = Sql.value(waiter, "SELECT CONNECTION_ID()");
            Sql.execute(holder, "BEGIN");
            Future<SQLException> waiting = Site.inBackground(() -> Sql.error(waiter, "SELECT * FROM items"));

            Wait.until("the kill finds it", () -> Sql.update(holder, "KILL QUERY " + id) == 0 && waiting.isDone());
            assertThat(waiting.get().getErrorCode()).isEqualTo(1317);
            Sql.execute(holder, "COMMIT");
            // The last kill may still be on its way.
            Wait.until(
                    "it goes on", () -> Sql.rows(waiter, "SELECT * FROM items").size() == 4);
        }
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "SELECT SLEEP(60) FROM items",
                "SELECT SLEEP(60 + a.id + b.id) FROM items a JOIN items b ON a.amount = b.amount",
                "SET @n = (SELECT SUM(SLEEP(60)) FROM items)",
                "SET STATEMENT sql_notes = 0 FOR SELECT SLEEP(60) FROM items",
                "UPDATE items SET amount = SLEEP(60)"
            })
    void theQueryTimeoutEndsEveryKindOfStatement(String sql)
            throws IOException { // A driver's own first statements could be too slow.
        try (WireClient timed = new WireClient(proxy.port(), new Account("timed", Site.PASSWORD), "shop")) {
            assertThat(timed.query(sql).toString()).contains("code=3024");
        }
        Wait.until(
                "the servers have stopped",
                () -> cluster.db0()
                        .column("SELECT id FROM information_schema.processlist WHERE state = 'User sleep'")
                        .isEmpty());
    }
}
