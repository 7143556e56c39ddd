package io.shardline.it.server;

import static org.assertj.core.api.Assertions.assertThat;

import io.shardline.it.harness.Sql;
import io.shardline.it.harness.TestCluster;
import io.shardline.it.harness.TestProxy;
import io.shardline.it.server.Tripwire.Fault;
import io.shardline.local.DatabaseServer;
import io.shardline.local.Wait;
import java.io.IOException;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Future;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestMethodOrder;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * Commits that a lost connection interrupts, and branches as a dead proxy leaves them. Each transaction inserts a pair
 * of rows of its own: one on db0, which decides, and one on db1.
 */
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
class RecoveryIT {
    private static final String DEAD_PROXY = "00000000deadbeef";

    @RegisterExtension
    static final TestCluster cluster = new TestCluster();

    private static Tripwire decider;
    private static Tripwire participant;
    private static TestProxy proxy;
    private static int lastPair = 100;
    private static int stalledPair;
    private static Future<Integer> stalledCommit;

    @BeforeAll
    static void start() throws Exception {
        decider = new Tripwire(cluster.db0().port());
        participant = new Tripwire(cluster.db1().port());
        proxy = Items.start(
                cluster,
                Items.RULES
                        .replaceFirst("replicas: \\[]", "replicas: [\"127.0.0.1:\\${REPLICA_PORT}\"]")
                        .replace("${DB0_PORT}", Integer.toString(decider.port()))
                        .replace("${DB1_PORT}", Integer.toString(participant.port())));
        // Recovery's patience runs out while the other tests run.
        stalledPair = nextPair();
        CountDownLatch stalled = decider.arm("COMMIT", Fault.STALL);
        stalledCommit = Items.inBackground(() -> commit(stalledPair));
        stalled.await();
    }

    @AfterAll
    static void stop() throws IOException {
        proxy.close();
        decider.close();
        participant.close();
    }

    @Order(1)
    @ParameterizedTest
    @CsvSource({
        "db0, INSERT INTO _shardline.decisions, LOSE_REPLY,   9013, 0",
        "db1, XA PREPARE,                       LOSE_REQUEST, 9013, 0",
        "db0, COMMIT,                           LOSE_REQUEST, 9013, 0",
        "db0, COMMIT,                           LOSE_REPLY,   0,    2",
        "db1, XA COMMIT,                        LOSE_REQUEST, 0,    2",
        "db1, XA COMMIT,                        LOSE_REPLY,   0,    2"
    })
    void theClientIsToldWhatBecameOfAnInterruptedCommit(
            String server, String statement, Fault fault, int error, int rows) throws SQLException {
        int pair = nextPair();
        CountDownLatch sprung = (server.equals("db0") ? decider : participant).arm(statement, fault);

        assertThat(commit(pair)).isEqualTo(error);

        assertThat(sprung.getCount()).isZero();
        assertThat(rowsOf(pair)).isEqualTo(rows);
    }

    @Order(2)
    @Test
    void branchesOfADeadProxyEndAsTheirDecisionRowsSay() throws SQLException {
        Orphan committed = new Orphan();
        Orphan undecided = new Orphan();
        Orphan abandoned = new Orphan();
        Orphan unchanged = new Orphan();
        Orphan owned = new Orphan();
        Orphan otherCluster = new Orphan("0123456789ab");
        try (Connection open = undecided.recordDecision();
                Connection owner = owned.prepare(true);
                Connection bystander = cluster.db1().connect()) {
            // After a restart, a live connection may have the thread id that the branch names.
            committed.thread = Sql.value(bystander, "SELECT CONNECTION_ID()");
            committed.decide();
            unchanged.decide();
            for (Orphan orphan : List.of(undecided, otherCluster, committed, abandoned)) {
                orphan.prepare(true).close();
            }
            unchanged.prepare(false).close();
            cluster.db1()
                    .execute("XA START 'theirs'", insert(nextPair() + 2), "XA END 'theirs'", "XA PREPARE 'theirs'");

            Wait.until("they end", () -> !committed.isPrepared() && !abandoned.isPrepared() && !unchanged.isPrepared());

            assertThat(rowsOf(committed.pair)).isEqualTo(2);
            assertThat(rowsOf(abandoned.pair)).isZero();
            assertThat(List.of(undecided, owned, otherCluster)).allMatch(Orphan::isPrepared);
            assertThat(bystander.isValid(5)).isTrue();
            Sql.execute(owner, "XA ROLLBACK " + owned.branch());
            Sql.execute(open, "COMMIT");
        }
        Wait.until("the late decision is followed", () -> rowsOf(undecided.pair) == 2);
        cluster.db1().execute("XA ROLLBACK 'theirs'", "XA ROLLBACK " + otherCluster.branch());
        assertThat(proxy.metric("shardline_recovered_branches_total", "server=db1", "outcome=rollback"))
                .isPositive();
    }

    @Order(3)
    @Test
    void aDecisionRowIsDeletedOnlyWhenItIsOldAndNoBranchCanNeedIt() throws SQLException {
        Orphan spent = new Orphan();
        Orphan young = new Orphan();
        Orphan needed = new Orphan();
        Orphan unknownServer = new Orphan();
        try (Connection owner = needed.prepare(true)) {
            for (Orphan orphan : List.of(spent, young, needed, unknownServer)) {
                orphan.decide();
            }
            cluster.db0()
                    .execute(
                            "UPDATE _shardline.decisions SET participants = 'db1,db9' WHERE xid = '" + unknownServer.xid
                                    + "'",
                            "UPDATE _shardline.decisions SET decided_at = NOW() - INTERVAL 1 HOUR WHERE xid IN ('%s', '%s', '%s')"
                                    .formatted(spent.xid, needed.xid, unknownServer.xid));

            Wait.until("it is deleted", () -> !decisions().contains(spent.xid));

            assertThat(decisions()).contains(young.xid, needed.xid, unknownServer.xid);
            Sql.execute(owner, "XA COMMIT " + needed.branch());
        }
    }

    @Order(4)
    @Test
    void aCommitThatStallsIsCutOffAndNeverReportedAsDone() throws Exception {
        assertThat(stalledCommit.get()).isEqualTo(9014);

        Wait.until("its branch is rolled back", () -> prepared().isEmpty());
        assertThat(rowsOf(stalledPair)).isZero();
    }

    @Order(5)
    @Test
    void aReadOnlyDeciderIsNotBelieved() throws SQLException {
        Orphan orphan = new Orphan();
        cluster.db0().execute("SET GLOBAL read_only = ON");
        try {
            orphan.prepare(true).close();
            cluster.db1().execute("DO SLEEP(3)");
            assertThat(orphan.isPrepared()).isTrue();
            assertThat(proxy.metric("shardline_unresolved_branches", "server=db1"))
                    .isOne();
        } finally {
            cluster.db0().execute("SET GLOBAL read_only = OFF");
        }
        Wait.until("it ends", () -> !orphan.isPrepared());
    }

    @Order(6)
    @Test
    void whileTwoNodesAreWritableNeitherDecides() throws SQLException {
        Orphan orphan = new Orphan();
        DatabaseServer successor = cluster.replica();
        successor.awaitCaughtUp(cluster.db0());
        successor.execute(
                "STOP REPLICA",
                "RESET REPLICA ALL",
                "SET GLOBAL read_only = OFF",
                "INSERT INTO _shardline.decisions (xid, participants) VALUES ('" + orphan.xid + "', 'db1')");
        orphan.prepare(true).close();
        cluster.db1().execute("DO SLEEP(3)");
        assertThat(orphan.isPrepared()).isTrue();

        cluster.db0().execute("SET GLOBAL read_only = ON");

        Wait.until("the successor's decision is followed", () -> rowsOn(cluster.db1(), orphan.pair + 2) == 1);
    }

    /** A transaction as another proxy would have run it. */
    private static final class Orphan {
        final int pair = nextPair();
        final String xid;
        String thread = Integer.toString(1_000_000 + pair);

        Orphan() {
            this(cluster.db0()
                    .column("SELECT LEFT(SHA2(id, 256), 12) FROM _shardline.server")
                    .get(0));
        }

        Orphan(String deciderDigest) {
            xid = "sl1-%s-%s-%x-ffffff".formatted(deciderDigest, DEAD_PROXY, pair);
        }

        String branch() {
            return "'" + xid + "', '" + thread + "'";
        }

        Connection recordDecision() throws SQLException {
            Connection connection = cluster.db0().connect();
            Sql.execute(
                    connection,
                    "BEGIN",
                    insert(pair),
                    "INSERT INTO _shardline.decisions (xid, participants) VALUES ('" + xid + "', 'db1')");
            return connection;
        }

        void decide() throws SQLException {
            try (Connection connection = recordDecision()) {
                Sql.execute(connection, "COMMIT");
            }
        }

        Connection prepare(boolean writes) throws SQLException {
            Connection connection = cluster.db1().connect();
            Sql.execute(
                    connection,
                    "XA START " + branch(),
                    writes ? insert(pair + 2) : "DELETE FROM shop_2.items WHERE id = 2 AND amount < 0",
                    "DO GET_LOCK('shardline:" + DEAD_PROXY + ":" + thread + "', 0)",
                    "XA END " + branch(),
                    "XA PREPARE " + branch());
            return connection;
        }

        boolean isPrepared() {
            return prepared().contains(xid + thread);
        }
    }

    private static int nextPair() {
        lastPair += 4;
        return lastPair;
    }

    private static String insert(int id) {
        return "INSERT INTO shop_" + id % 4 + ".items (id, amount) VALUES (" + id + ", 1)";
    }

    /** The error code of the COMMIT; 0 for none. */
    private static int commit(int pair) throws SQLException {
        try (Connection client = proxy.connect()) {
            Sql.execute(
                    client,
                    "BEGIN",
                    "INSERT INTO items (id, amount) VALUES (" + pair + ", 1), (" + (pair + 2) + ", 1)");
            try {
                Sql.execute(client, "COMMIT");
                return 0;
            } catch (SQLException e) {
                return e.getErrorCode();
            }
        }
    }

    private static int rowsOf(int pair) {
        return rowsOn(cluster.db0(), pair) + rowsOn(cluster.db1(), pair + 2);
    }

    private static int rowsOn(DatabaseServer server, int id) {
        return server.column("SELECT id FROM shop_" + id % 4 + ".items WHERE id = " + id)
                .size();
    }

    private static List<String> decisions() {
        return cluster.db0().column("SELECT xid FROM _shardline.decisions");
    }

    private static List<String> prepared() {
        try (Connection connection = cluster.db1().connect()) {
            return Sql.rows(connection, "XA RECOVER").stream()
                    .map(row -> row.get(3))
                    .toList();
        } catch (SQLException e) {
            throw new IllegalStateException(e);
        }
    }
}
