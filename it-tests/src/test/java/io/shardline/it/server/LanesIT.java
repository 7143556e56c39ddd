package io.shardline.it.server;

import static org.assertj.core.api.Assertions.assertThat;

import io.shardline.it.harness.Payload;
import io.shardline.it.harness.Sql;
import io.shardline.it.harness.TestCluster;
import io.shardline.it.harness.TestProxy;
import io.shardline.it.harness.WireClient;
import io.shardline.local.Wait;
import java.io.IOException;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Future;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Reads by unique key share connections, and no client can tell. */
class LanesIT {
    @RegisterExtension
    final TestCluster cluster = new TestCluster();

    @Test
    void concurrentClientsEachGetTheirOwnRowsSettingsWarningsAndWrites() throws Exception {
        TestProxy proxy = Items.start(cluster, Items.rulesWith("pool: {size: 4, wait-timeout: 30s}"));
        List<Future<Integer>> clients = new ArrayList<>();
        for (int client = 0; client < 8; client++) {
            int id = client;
            clients.add(Items.inBackground(() -> {
                try (Connection connection = proxy.connect()) {
                    Sql.execute(connection, "SET @group = " + id % 2);
                    for (int round = 0; round < 40; round++) {
                        Sql.update(connection, "UPDATE items SET amount = " + round + " WHERE id = " + id);
                        assertThat(Sql.lines(connection, "SELECT id, amount, @group FROM items WHERE id = " + id))
                                .containsExactly(id + "|" + round + "|" + id % 2);
                        assertThat(Sql.rows(connection, "SHOW WARNINGS")).isEmpty();
                        Sql.execute(connection, "SELECT amount + 'x" + id + "' FROM items WHERE id = " + id);
                        assertThat(Sql.lines(connection, "SHOW WARNINGS"))
                                .singleElement()
                                .asString()
                                .endsWith("'x" + id + "'");
                    }
                }
                return id;
            }));
        }
        for (Future<Integer> client : clients) {
            client.get();
        }
    }

    @Test
    void aKeyThatMatchesSeveralRowsGivesThemAll() throws SQLException {
        TestProxy proxy = cluster.proxy(Items.RULES);
        try (Connection connection = proxy.connect()) {
            Sql.execute(
                    connection,
                    "CREATE TABLE codes (code VARCHAR(9) PRIMARY KEY)",
                    "INSERT INTO codes VALUES ('7'), ('07'), ('007')");

            assertThat(Sql.column(connection, "SELECT code FROM codes WHERE code = 7"))
                    .containsExactlyInAnyOrder("7", "07", "007");
            assertThat(Sql.error(connection, "SELECT ~0 + amount FROM codes WHERE code = '7'")
                            .getErrorCode())
                    .isEqualTo(1054);
        }
    }

    @Test
    void aLockedTableHoldsUpOnlyItsOwnReadersAndAKillHitsOnlyItsVictim() throws Exception {
        TestProxy proxy = Items.start(cluster, Items.RULES);
        List<Connection> connections = new ArrayList<>();
        try (Connection locker = cluster.db0().connect()) {
            // Clients alternate between the two event loops, so the even ones can meet on a lane.
            for (int i = 0; i < 5; i++) {
                connections.add(proxy.connect());
                assertThat(amount(connections.get(i), 0)).isEqualTo("10");
            }
            Connection victim = connections.get(0);
            String victimId = Sql.value(victim, "SELECT CONNECTION_ID()");
            Sql.execute(locker, "LOCK TABLES shop_0.items WRITE");
            Future<SQLException> killed =
                    Items.inBackground(() -> Sql.error(victim, "SELECT amount FROM items WHERE id = 0"));
            Future<String> patient = Items.inBackground(() -> amount(connections.get(2), 4));

            Wait.until("both wait", () -> {
                assertThat(amount(connections.get(4), 1)).isEqualTo("10");
                return !Items.running(cluster.db0(), "id = 0").isEmpty()
                        && !Items.running(cluster.db0(), "id = 4").isEmpty();
            });
            Sql.execute(connections.get(4), "KILL QUERY " + victimId);

            assertThat(killed.get().getErrorCode()).isEqualTo(1317);
            assertThat(patient.isDone()).isFalse();
            Sql.execute(locker, "UNLOCK TABLES");
            assertThat(patient.get()).isEqualTo("10");
        } finally {
            for (Connection connection : connections) {
                connection.close();
            }
        }
    }

    @Test
    void aClientThatDoesNotReadItsRowsStallsNobody() throws IOException, SQLException {
        TestProxy proxy = Items.start(cluster, Items.rulesWith("pool: {size: 1}"));
        proxy.execute("UPDATE items SET note = REPEAT('x', 1000000) WHERE id = 0");
        try (WireClient deaf = new WireClient(proxy.port(), TestCluster.APP, "shop");
                Connection other = proxy.connect()) {
            for (int i = 0; i < 100; i++) {
                deaf.send(Payload.command(WireClient.COM_QUERY).text("SELECT note FROM items WHERE id = 0"));
            }
            for (int i = 0; i < 100; i++) {
                assertThat(amount(other, 4)).isEqualTo("10");
            }
        }
    }

    private static String amount(Connection connection, int id) throws SQLException {
        return Sql.value(connection, "SELECT amount FROM items WHERE id = " + id);
    }
}
