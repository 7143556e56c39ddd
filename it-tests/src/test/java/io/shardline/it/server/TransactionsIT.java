package io.shardline.it.server;

import static org.assertj.core.api.Assertions.assertThat;

import io.shardline.it.harness.Driver;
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
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class TransactionsIT {
    private static final String AMOUNTS = "SELECT amount FROM items WHERE id < 4 ORDER BY id";

    @RegisterExtension
    static final TestCluster cluster = new TestCluster();

    private static TestProxy proxy;
    private Connection client;
    private Connection other;

    @BeforeAll
    static void start() throws SQLException {
        proxy = Items.start(cluster, Items.RULES);
    }

    @BeforeEach
    void connect() throws SQLException {
        Items.refill(proxy);
        client = proxy.connect();
        other = proxy.connect();
    }

    @AfterEach
    void nothingIsLeftBehind() throws SQLException {
        client.close();
        other.close();
        for (DatabaseServer server : List.of(cluster.db0(), cluster.db1())) {
            assertThat(server.column("XA RECOVER")).isEmpty();
        }
    }

    @Test
    void aCommitAcrossServersPreparesAndRecordsItsDecision() throws SQLException {
        long prepares = prepares();
        Sql.execute(client, "BEGIN", set(0, 1), set(2, 2));
        assertThat(Sql.column(other, AMOUNTS)).containsExactly("10", "10", "10", "10");

        Sql.execute(client, "COMMIT");

        assertThat(Sql.column(other, AMOUNTS)).containsExactly("1", "10", "2", "10");
        assertThat(prepares()).isEqualTo(prepares + 1);
        assertThat(cluster.db0().column("SELECT participants FROM _shardline.decisions"))
                .containsOnly("db1");
    }

    @Test
    void aTransactionThatWritesOneServerPreparesNothing() throws SQLException {
        long prepares = prepares();

        Sql.execute(client, "BEGIN", set(0, 1), set(1, 2), AMOUNTS, "COMMIT");
        Sql.execute(client, "SET autocommit = 0", AMOUNTS, set(2, 3), set(3, 4), "SET autocommit = 1");

        assertThat(Sql.column(other, AMOUNTS)).containsExactly("1", "2", "3", "4");
        assertThat(prepares()).isEqualTo(prepares);
    }

    @Test
    void aFailureToRecordTheDecisionRollsEverythingBack() throws SQLException {
        cluster.db0()
                .execute("CREATE TRIGGER _shardline.refuse BEFORE INSERT ON _shardline.decisions FOR EACH ROW"
                        + " SIGNAL SQLSTATE '45000' SET MESSAGE_TEXT = 'no decisions today'");
        try {
            assertThat(Sql.error(client, "UPDATE items SET amount = 0").getMessage())
                    .contains("no decisions today");
        } finally {
            cluster.db0().execute("DROP TRIGGER _shardline.refuse");
        }
        assertThat(Sql.column(client, AMOUNTS)).containsOnly("10");
    }

    @Test
    void aFailedStatementIsUndoneAloneOnEveryServer() throws SQLException {
        Sql.execute(client, "BEGIN", set(1, 5));

        assertThat(Sql.error(client, "UPDATE items SET amount = IF(id = 7, NULL, 0)")
                        .getErrorCode())
                .isEqualTo(1048);
        Sql.execute(client, "COMMIT");

        assertThat(Sql.column(other, AMOUNTS)).containsExactly("10", "5", "10", "10");
    }

    @Test
    void ddlCommitsEvenIfItsTableIsMissing() throws SQLException {
        Sql.execute(client, "BEGIN", set(0, 1), set(2, 2));

        assertThat(Sql.error(client, "TRUNCATE nowhere").getErrorCode()).isEqualTo(1146);
        Sql.execute(client, "ROLLBACK");

        assertThat(Sql.column(other, AMOUNTS)).containsExactly("1", "10", "2", "10");
    }

    @Test
    void aSavepointReachesServersThatJoinLater() throws SQLException {
        Sql.execute(
                client, "BEGIN", set(0, 1), "SAVEPOINT a", set(1, 2), set(2, 3), "ROLLBACK TO a", set(3, 4), "COMMIT");

        assertThat(Sql.column(other, AMOUNTS)).containsExactly("1", "10", "10", "4");
    }

    @Test
    void aDeadlockOnOneServerRollsBackTheVictimOnAll() throws Exception {
        Sql.execute(other, "BEGIN", set(1, 7), set(4, 7), set(5, 7));
        Sql.execute(client, "BEGIN", set(2, 1), set(0, 1));
        Future<Long> blocked = Items.inBackground(() -> Sql.update(other, set(0, 7)));
        Wait.until("it waits", () -> !Items.running(cluster.db0(), "amount = 7").isEmpty());

        assertThat(Sql.error(client, set(1, 1)).getErrorCode()).isEqualTo(1213);

        assertThat(blocked.get()).isOne();
        Sql.execute(other, "COMMIT");
        Sql.execute(client, "COMMIT");
        assertThat(Sql.column(client, AMOUNTS)).containsExactly("7", "7", "10", "10");
    }

    @Test
    void statementsThatLockTheSameRowsOnSeveralServersOnlyQueue() throws Exception {
        List<Future<Connection>> workers = new ArrayList<>();
        for (Connection connection : List.of(client, other)) {
            workers.add(Items.inBackground(() -> {
                Sql.execute(connection, "SET innodb_lock_wait_timeout = 10");
                for (int round = 0; round < 40; round++) {
                    Sql.execute(
                            connection,
                            "UPDATE items SET amount = amount + 1 WHERE id IN (3, 0)",
                            "BEGIN",
                            AMOUNTS + " FOR UPDATE",
                            "COMMIT");
                }
                return connection;
            }));
        }

        for (Future<Connection> worker : workers) {
            worker.get();
        }
        assertThat(Sql.column(client, AMOUNTS)).containsExactly("90", "10", "10", "90");
    }

    @Test
    void afterALostConnectionTheRestOfTheTransactionIsNotCommittedAlone() throws SQLException {
        Sql.execute(client, "BEGIN", set(0, 1), set(2, 1));
        killTransactionOn(cluster.db1());

        assertThat(Sql.error(client, set(3, 1)).getErrorCode()).isEqualTo(9012);
        assertThat(Sql.error(client, set(1, 1)).getErrorCode()).isEqualTo(9013);
        assertThat(Sql.error(client, "COMMIT").getErrorCode()).isEqualTo(9013);

        assertThat(Sql.column(client, AMOUNTS)).containsOnly("10");
    }

    @Test
    void aCommitFailsIfAServerHasLostItsPart() throws SQLException {
        Sql.execute(client, "BEGIN", set(0, 1), set(2, 1));
        killTransactionOn(cluster.db1());

        assertThat(Sql.error(client, "COMMIT").getErrorCode()).isEqualTo(9013);
        assertThat(Sql.column(client, AMOUNTS)).containsOnly("10");
    }

    @Test
    void characteristicsReachEveryServerForOneTransactionOnly() throws SQLException {
        Sql.execute(client, "SET TRANSACTION ISOLATION LEVEL READ COMMITTED", "BEGIN", AMOUNTS);
        Sql.execute(other, "UPDATE items SET amount = 1");
        assertThat(Sql.column(client, AMOUNTS)).containsOnly("1");

        Sql.execute(client, "START TRANSACTION WITH CONSISTENT SNAPSHOT, READ ONLY");
        Sql.execute(other, "UPDATE items SET amount = 2");
        assertThat(Sql.column(client, AMOUNTS)).containsOnly("1");
        assertThat(Sql.error(client, set(2, 5)).getErrorCode()).isEqualTo(1792);
    }

    @Test
    void aSerializableReaderWithAConsistentSnapshotHoldsUpNoCommit() throws SQLException {
        cluster.db0().execute("DELETE FROM _shardline.decisions");
        Sql.execute(
                other, "SET TRANSACTION ISOLATION LEVEL SERIALIZABLE", "START TRANSACTION WITH CONSISTENT SNAPSHOT");

        Sql.execute(client, "SET innodb_lock_wait_timeout = 5", "UPDATE items SET amount = 1");

        assertThat(Sql.column(other, AMOUNTS)).containsOnly("1");
    }

    @Test
    void aDecisionIsDatedByTheServersClockAndNotTheSessions() throws SQLException {
        Sql.execute(client, "SET timestamp = 2100000000", "UPDATE items SET amount = 1");

        assertThat(cluster.db0().column("SELECT decided_at <= NOW(3) FROM _shardline.decisions"))
                .containsOnly("1");
    }

    @Test
    void aClientThatVanishesIsRolledBack() throws IOException, SQLException {
        try (WireClient vanishing = new WireClient(proxy.port(), TestCluster.APP, "shop")) {
            vanishing.query("BEGIN");
            vanishing.query("UPDATE items SET amount = 0");
            vanishing.send(Payload.command(WireClient.COM_QUERY).text("SELECT SLEEP(50) FROM items WHERE id = 2"));
            Wait.until("it sleeps", () -> !Items.running(cluster.db1(), "SLEEP").isEmpty());
        }

        Sql.execute(client, "SET innodb_lock_wait_timeout = 20", "UPDATE items SET amount = amount + 1");
        assertThat(Sql.column(client, AMOUNTS)).containsOnly("11");
    }

    @Test
    void killQueryStopsTheStatementOnEveryShardAndKeepsTheTransaction() throws Exception {
        String id = Sql.value(client, "SELECT CONNECTION_ID()");
        Sql.execute(client, "BEGIN", set(0, 1));
        Future<SQLException> stopped =
                Items.inBackground(() -> Sql.error(client, "SELECT id FROM items WHERE SLEEP(50 + id) = 0"));
        Wait.until("it sleeps", () -> !Items.running(cluster.db1(), "SLEEP").isEmpty());

        Sql.execute(other, "KILL QUERY " + id);

        assertThat(stopped.get().getErrorCode()).isEqualTo(1317);
        Sql.execute(client, "COMMIT");
        assertThat(Sql.column(other, AMOUNTS)).containsExactly("1", "10", "10", "10");
    }

    @Test
    void onlyTheSameUserOrAnAdminMayKill() throws SQLException {
        try (Connection admin = Driver.MARIADB.connect(proxy.port(), TestCluster.OPS, "")) {
            assertThat(Sql.error(client, "KILL " + Sql.value(admin, "SELECT CONNECTION_ID()"))
                            .getErrorCode())
                    .isEqualTo(1095);
            assertThat(Sql.error(client, "KILL 0").getErrorCode()).isEqualTo(1094);

            Sql.execute(admin, "KILL " + Sql.value(client, "SELECT CONNECTION_ID()"));

            Wait.until("it is gone", () -> !client.isValid(5));
        }
    }

    private static void killTransactionOn(DatabaseServer server) {
        String query = "SELECT trx_mysql_thread_id FROM information_schema.innodb_trx WHERE trx_rows_modified > 0";
        List<String> threads = new ArrayList<>();
        // The table is a cache, refreshed only after a tenth of a second without a reader.
        Wait.until("the transaction shows", () -> {
            server.execute("DO SLEEP(0.15)");
            return threads.addAll(server.column(query));
        });
        threads.forEach(thread -> server.execute("KILL " + thread));
        String alive = "SELECT id FROM information_schema.processlist WHERE id IN (" + String.join(",", threads) + ")";
        Wait.until("it is gone", () -> server.column(alive).isEmpty());
    }

    private static String set(int id, int amount) {
        return "UPDATE items SET amount = " + amount + " WHERE id = " + id;
    }

    private static long prepares() throws SQLException {
        long count = 0;
        for (DatabaseServer server : List.of(cluster.db0(), cluster.db1())) {
            try (Connection connection = server.connect()) {
                count += Long.parseLong(Sql.rows(connection, "SHOW GLOBAL STATUS LIKE 'Com_xa_prepare'")
                        .get(0)
                        .get(1));
            }
        }
        return count;
    }
}
