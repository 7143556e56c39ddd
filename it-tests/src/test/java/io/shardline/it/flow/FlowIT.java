package io.shardline.it.flow;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.shardline.it.harness.Sql;
import io.shardline.it.harness.TestCluster;
import io.shardline.it.harness.TestRules;
import io.shardline.local.DatabaseServer;
import io.shardline.local.Product;
import io.shardline.local.Wait;
import io.shardline.migration.copy.Feed;
import io.shardline.migration.copy.Flow;
import io.shardline.migration.copy.FlowException;
import io.shardline.migration.copy.Preflight;
import io.shardline.migration.copy.Throttle;
import io.shardline.migration.table.Dataset;
import io.shardline.migration.table.Part;
import io.shardline.routing.schema.LogicalTable;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** What a flow does about each thing that a log can hold, and that can happen to a server. */
class FlowIT {
    private static final String DEFINITION = "id INT PRIMARY KEY, v INT, note TEXT";

    @RegisterExtension
    final TestCluster cluster = new TestCluster();

    private final Map<String, Connection> branches = new HashMap<>();
    private Rig rig;
    private Dataset source;
    private Dataset target;

    @BeforeEach
    void createTables() throws SQLException {
        rig = new Rig(cluster);
        source = rig.table("db0", "a.t", DEFINITION);
        target = rig.table("db1", "b.t", DEFINITION);
        cluster.db0().execute("INSERT INTO a.t SELECT n, 0, 'x' FROM " + Rig.numbers(100));
    }

    @AfterEach
    void stopFlows() throws SQLException {
        rig.close();
        for (String xid : List.copyOf(branches.keySet())) {
            decide("ROLLBACK", xid);
        }
    }

    private Flow flow() {
        return rig.flow(new Feed(source, List.of(target)));
    }

    private Flow resumed() {
        Flow flow = flow();
        flow.start(Throttle.DEFAULT);
        return flow;
    }

    /** The connection stays open, as MariaDB can lose an XA COMMIT that meets the disconnect of the branch's owner. */
    private void prepare(String xid, String statement) throws SQLException {
        Connection owner = cluster.db0().connect();
        branches.put(xid, owner);
        Sql.execute(owner, "XA START " + xid, statement, "XA END " + xid, "XA PREPARE " + xid);
    }

    private void decide(String outcome, String xid) throws SQLException {
        try (Connection owner = branches.remove(xid)) {
            Sql.execute(owner, "XA " + outcome + " " + xid);
        }
    }

    private String stored() {
        return String.join("", cluster.db1().column("SELECT CONCAT(revision, checkpoint) FROM _shardline.flows_v1"));
    }

    private void awaitCheckpoint() {
        for (int count = 0; count < 2; count++) {
            String before = stored();
            Wait.until("a checkpoint", Rig.PATIENCE, () -> !stored().equals(before));
        }
    }

    private static void awaitWaiting(Flow flow, String what) {
        Wait.until(
                "the flow waits for " + what,
                Rig.PATIENCE,
                () -> String.valueOf(flow.progress().waitingFor()).contains(what));
    }

    @Test
    void aBranchIsAppliedAtItsOutcomeEvenAfterARestart() throws Exception {
        Flow flow = rig.copied(source, target);
        prepare("'kept', 'b', 7", "DELETE FROM a.t WHERE id = 1");
        prepare("'undone'", "DELETE FROM a.t WHERE id = 2");
        cluster.db0()
                .execute("XA START 'one'", "DELETE FROM a.t WHERE id = 3", "XA END 'one'", "XA COMMIT 'one' ONE PHASE");
        rig.assertEqual(flow, source, target);
        awaitCheckpoint();
        flow.close();

        decide("COMMIT", "'kept', 'b', 7");
        decide("ROLLBACK", "'undone'");

        rig.assertEqual(resumed(), source, target);
        assertThat(cluster.db1().column("SELECT id FROM b.t WHERE id <= 3")).containsExactly("2");
    }

    @Test
    void theCopyWaitsForABranchThatWasPreparedBeforeIt() throws Exception {
        prepare("'early'", "UPDATE a.t SET v = 5 WHERE id = 1");
        Flow flow = resumed();
        awaitWaiting(flow, "prepared XA branch x'6561726c79'");

        decide("COMMIT", "'early'");

        rig.assertEqual(flow, source, target);
    }

    @Test
    void aBranchTooLargeToHoldIsReadAgain() throws Exception {
        String definition = "id VARCHAR(700) CHARSET latin1 PRIMARY KEY";
        Dataset wide = rig.table("db0", "a.wide", definition);
        Dataset copy = rig.table("db1", "b.wide", definition);
        Flow flow = rig.copied(wide, copy);
        prepare("'large'", "INSERT INTO a.wide SELECT RPAD(n, 700, 'x') FROM " + Rig.numbers(25_000));
        decide("COMMIT", "'large'");

        assertThat(flow.catchUp(Rig.PATIENCE)).isTrue();
        assertThat(cluster.db1().column("SELECT COUNT(*) FROM b.wide")).containsExactly("25000");
    }

    @Test
    void readsCompressedEventsAcrossFilesAndChecksums() throws Exception {
        Flow flow = rig.copied(source, target);
        if (cluster.db0().product() == Product.MARIADB) {
            cluster.setGlobal(cluster.db0(), "log_bin_compress", "ON");
            cluster.setGlobal(cluster.db0(), "log_bin_compress_min_len", "10");
        } else {
            cluster.setGlobal(cluster.db0(), "binlog_transaction_compression", "ON");
        }
        cluster.db0()
                .execute(
                        "UPDATE a.t SET note = REPEAT('n', 999) WHERE id < 50",
                        "INSERT INTO a.t VALUES (200, 1, REPEAT('n', 999))");
        cluster.setGlobal(cluster.db0(), "binlog_checksum", "NONE");
        cluster.db0()
                .execute(
                        "SET binlog_row_image = NOBLOB",
                        "UPDATE a.t SET id = id + 1000 WHERE id > 90",
                        "FLUSH BINARY LOGS");
        prepare("'packed'", "DELETE FROM a.t WHERE id < 10");
        decide("COMMIT", "'packed'");

        rig.assertEqual(flow, source, target);
    }

    @Test
    void stopsAtChangesThatNameNoRows() throws Exception {
        Map<String, String> causes = Map.of(
                "TRUNCATE t", "TRUNCATE was run on a.t",
                "/* why */ ALTER TABLE `a`.`t` MODIFY v INT COMMENT 'changed'", "ALTER was run on a.t",
                "CREATE TABLE u LIKE t; RENAME TABLE t TO old, u TO t; DROP TABLE old", "RENAME was run on a.t",
                "SET binlog_format = STATEMENT; INSERT INTO t VALUES (500, 1, 'secret')", "binlog_format ROW");
        Flow flow = resumed();
        for (Map.Entry<String, String> cause : causes.entrySet()) {
            rig.assertEqual(flow, source, target);
            cluster.db0().execute(("USE a; " + cause.getKey()).split("; "));

            assertThatThrownBy(() -> flow.catchUp(Rig.PATIENCE)).isInstanceOfSatisfying(FlowException.class, e -> {
                assertThat(e.getMessage())
                        .contains("on server db0", cause.getValue())
                        .doesNotContain("secret");
                assertThat(e.needsNewCopy()).isTrue();
            });
            flow.copyAgain();
            flow.start(Throttle.DEFAULT);
        }
        rig.assertEqual(flow, source, target);
    }

    @Test
    void stopsAtAnImageThatLacksTheKey() throws Exception {
        Flow flow = rig.copied(source, target);
        cluster.db0().execute("SET binlog_row_image = MINIMAL", "UPDATE a.t SET v = 1 WHERE id = 1");

        assertThatThrownBy(() -> flow.catchUp(Rig.PATIENCE)).hasMessageContaining("binlog_row_image");
    }

    @Test
    void goesOnPastOtherDdlAndTheFence() throws Exception {
        Part live = source.parts().get(0);
        Flow flow = rig.copied(source.fencedAs(Map.of(live, new Part("db0", "a", "t$g1"))), target);
        cluster.db0()
                .execute(
                        "USE a",
                        "CREATE TABLE u LIKE t",
                        "ALTER TABLE u ADD t INT, ADD FOREIGN KEY (t) REFERENCES t (id)",
                        "CREATE OR REPLACE VIEW w AS SELECT u.v FROM u JOIN t ON a.t.id = u.t",
                        "DROP TABLE u",
                        "ANALYZE TABLE t",
                        "ALTER TABLE t AUTO_INCREMENT = 500",
                        "CREATE SCHEMA c",
                        "CREATE TABLE c.t (id INT)",
                        "TRUNCATE c.t");

        assertThat(flow.catchUp(Rig.PATIENCE)).isTrue();
        flow.close();

        cluster.db0().execute("UPDATE a.t SET v = 1", "RENAME TABLE a.t TO a.`t$g1`");
        flow.start(Throttle.DEFAULT);
        assertThat(flow.catchUp(Rig.PATIENCE)).isTrue();
        assertThat(cluster.db1().column("SELECT SUM(v) FROM b.t")).containsExactly("100");

        cluster.db0().execute("RENAME TABLE a.`t$g1` TO a.t", "UPDATE a.t SET v = 2");
        rig.assertEqual(flow, source, target);
    }

    @Test
    void readsTheLogOverTlsAsTheRulesSay() throws Exception {
        cluster.db0()
                .execute(
                        "CREATE USER secured IDENTIFIED BY 'secured-secret' REQUIRE SSL",
                        "GRANT ALL ON *.* TO secured");
        String rules = TestRules.fourShards("")
                .replaceFirst(
                        "user: shardline, password: \"[^\"]*\"",
                        Matcher.quoteReplacement(
                                "user: secured, password: secured-secret, tls: {mode: verify-identity, ca: \"${TLS_CA}\"}"));
        assertThat(rules).contains("secured");
        try (Rig distrustful = new Rig(cluster, rules.replace("TLS_CA", "TLS_OTHER_CA"))) {
            assertThatThrownBy(() -> distrustful.servers.dedicated("db0"))
                    .hasMessageContaining("cannot reach server db0");
        }
        rig.close();
        rig = new Rig(cluster, rules);
        Flow flow = rig.copied(source, target);
        cluster.db0().execute("DELETE FROM a.t WHERE id = 1");

        rig.assertEqual(flow, source, target);
    }

    @Test
    void beginsAtAMarkWithoutCopying() throws Exception {
        String mark = Flow.mark(rig.servers, List.of("db0", "db1"));
        cluster.db0().execute("UPDATE a.t SET v = 1 WHERE id = 7");
        Flow flow = flow();
        flow.beginAt(mark);
        flow.start(Throttle.DEFAULT);

        assertThat(flow.catchUp(Rig.PATIENCE)).isTrue();
        assertThat(cluster.db1().column("SELECT id FROM b.t")).containsExactly("7");
    }

    @Test
    void comparesAllRowsAgainWhenTheLogHasBeenPurged() throws Exception {
        rig.copied(source, target).close();
        cluster.db0()
                .execute("DELETE FROM a.t WHERE id < 10", "UPDATE a.t SET v = 1 WHERE id > 90", "FLUSH BINARY LOGS");
        Wait.until("the log is purged", () -> {
            List<String> files = cluster.db0().column("SHOW BINARY LOGS");
            cluster.db0().execute("PURGE BINARY LOGS TO '" + files.get(files.size() - 1) + "'");
            return files.size() == 1;
        });

        rig.assertEqual(resumed(), source, target);
    }

    @Test
    void outlastsFailuresOfTheTargetAndTheSource() throws Exception {
        Flow flow = rig.copied(source, target);
        cluster.db1().execute("RENAME TABLE b.t TO b.away");
        cluster.db0().execute("DELETE FROM a.t WHERE id < 10");
        awaitWaiting(flow, "doesn't exist");
        assertThat(flow.catchUp(Duration.ofMillis(50))).isFalse();
        cluster.db1().execute("RENAME TABLE b.away TO b.t");
        rig.assertEqual(flow, source, target);

        cluster.db0().kill();
        cluster.db0().start();
        cluster.db0().execute("DELETE FROM a.t WHERE id < 20");
        rig.assertEqual(flow, source, target);
    }

    @Test
    void waitsForAReplicaAndFollowsItsPromotion() throws Exception {
        DatabaseServer replica = cluster.replica();
        replica.awaitCaughtUp(cluster.db0());
        replica.stopReplication();
        cluster.db0().execute("DELETE FROM a.t WHERE id = 100");
        rig.close();
        rig = new Rig(cluster, TestRules.fourShardsWithReplica(""));
        Flow flow = flow();
        flow.start(new Throttle(0, Duration.ZERO, 2));
        awaitWaiting(flow, "replica 127.0.0.1:" + replica.port());
        assertThat(cluster.db1().column("SELECT id FROM b.t")).isEmpty();
        flow.throttle(new Throttle(0, Duration.ofHours(1), 2));
        rig.assertEqual(flow, source, target);

        cluster.setGlobal(cluster.db0(), "read_only", "ON");
        replica.execute("RESET REPLICA ALL", "DELETE FROM a.t WHERE id = 1");
        cluster.setGlobal(replica, "read_only", "OFF");

        assertThat(flow.catchUp(Rig.PATIENCE)).isTrue();
        assertThat(cluster.db1().column("SELECT id FROM b.t WHERE id IN (1, 100)"))
                .containsExactly("100");
    }

    @Test
    void aCopyResumesWhereItStopped() throws Exception {
        Flow flow = flow();
        flow.start(new Throttle(10, Duration.ofSeconds(1), 1));
        Wait.until("some rows are copied", Rig.PATIENCE, () -> flow.progress().rowsCopied() > 0);
        flow.pauseCopy(true);
        awaitCheckpoint();
        flow.close();
        cluster.db1().execute("UPDATE b.t SET v = 9 WHERE id = 1");

        Flow next = resumed();

        assertThat(next.catchUp(Rig.PATIENCE)).isTrue();
        assertThat(cluster.db1().column("SELECT CONCAT(COUNT(*), ' ', SUM(v)) FROM b.t"))
                .containsExactly("100 9");
        assertThat(next.progress().rowsCopied()).isEqualTo(100);
    }

    @Test
    void aTableWithoutAKeyIsCopiedOfflineAndAnewAfterAStop() throws Exception {
        Dataset log = rig.table("db0", "a.log", "v INT, note TEXT");
        Dataset copy = rig.table("db1", "b.log", "v INT, note TEXT");
        cluster.db0().execute("INSERT INTO a.log SELECT NULLIF(n % 3, 0), 'x' FROM " + Rig.numbers(1000));
        Flow flow = rig.flow(new Feed(log, List.of(copy)));
        flow.startOffline(new Throttle(10, Duration.ofSeconds(1), 2));
        Wait.until("some rows are copied", Rig.PATIENCE, () -> flow.progress().rowsCopied() > 0);
        flow.close();

        flow.startOffline(Throttle.DEFAULT);

        assertThat(flow.awaitCopied(Rig.PATIENCE)).isTrue();
        assertThat(rig.lines(copy.parts(), "*", "")).hasSize(1000).isEqualTo(rig.lines(log.parts(), "*", ""));
    }

    @Test
    void reportsRowsThatCollideAndGoesOnOnceTheyAreMended() throws Exception {
        String definition = "id INT NOT NULL, name VARCHAR(9), UNIQUE (id), UNIQUE (name(3))";
        List<Part> parts = List.of(
                rig.table("db0", "a.p", definition).parts().get(0),
                rig.table("db1", "b.p", definition).parts().get(0));
        Dataset listed = Dataset.read(rig.servers, "p", parts);
        Dataset merged = rig.table("db1", "b.merged", definition);
        cluster.db0().execute("INSERT INTO a.p VALUES (1, 'same'), (2, 'Anna'), (4, NULL)");
        cluster.db1().execute("INSERT INTO b.p VALUES (1, 'same'), (3, 'annette'), (5, NULL)");
        Flow flow = rig.flow(new Feed(listed, List.of(merged)));
        flow.startOffline(Throttle.DEFAULT);

        assertThatThrownBy(() -> flow.awaitCopied(Rig.PATIENCE))
                .isInstanceOfSatisfying(
                        FlowException.class,
                        e -> assertThat(e.duplicates())
                                .containsExactly("b.merged: (id=1) and (id=1)", "b.merged: (id=2) and (id=3)"));

        cluster.db1().execute("DELETE FROM b.p WHERE id < 4");
        flow.startOffline(Throttle.DEFAULT);
        rig.assertEqual(flow, listed, merged);
    }

    @Test
    void reportsDuplicatesInAUniqueIndexThatTwoFeedsFill() throws Exception {
        LogicalTable table = rig.placed("shop", """
                layouts:
                  l: {function: mod, shards: [s0, s2]}
                tables:
                  t: {layout: l, key: id}
                """, "id INT PRIMARY KEY, code INT UNIQUE");
        Dataset rows = Dataset.of(table);
        List<Dataset> entries = List.of(rig.entries(table, table.indexes().get(0)));
        cluster.db0().execute("INSERT INTO shop_0.t VALUES (2, 7), (4, NULL)");
        cluster.db1().execute("INSERT INTO shop_2.t VALUES (1, 8), (3, NULL)");
        Flow flow = rig.flow(
                new Feed(rows.only(rows.parts().subList(0, 1)), entries),
                new Feed(rows.only(rows.parts().subList(1, 2)), entries));
        flow.start(Throttle.DEFAULT);
        rig.assertEqual(flow, rows, entries.get(0));

        cluster.db1().execute("UPDATE shop_2.t SET code = 7 WHERE id = 3");

        assertThatThrownBy(() -> flow.catchUp(Rig.PATIENCE))
                .hasMessageContaining("the index (code) of shop.t: (code=7, id=2) and (code=7, id=3)");
    }

    @Test
    void aChunkThatComesBackChangedStopsTheCopy() {
        cluster.db1()
                .execute("CREATE TRIGGER b.meddle BEFORE INSERT ON b.t FOR EACH ROW SET NEW.v = IF(NEW.id = 42, 1, 0)");

        assertThatThrownBy(() -> resumed().awaitCopied(Rig.PATIENCE))
                .hasMessageContainingAll("does not give back", "id=42");
    }

    @Test
    void thePreflightNamesEachProblemWithItsRemedy() throws Exception {
        assertThat(Preflight.check(rig.servers, List.of(new Feed(source, List.of(target))), false))
                .isEmpty();
        cluster.db0()
                .execute(
                        "CREATE USER plain IDENTIFIED BY 'plain-secret'",
                        "GRANT SELECT, ALTER, REPLICATION CLIENT ON *.* TO plain");
        cluster.setGlobal(cluster.db0(), "binlog_format", "MIXED");
        cluster.setGlobal(cluster.db0(), "binlog_row_image", "MINIMAL");
        List<Feed> feeds = List.of(
                new Feed(rig.table("db0", "a.loose", "id INT UNIQUE"), List.of(target)),
                new Feed(
                        rig.table(
                                "db0",
                                "a.child",
                                DEFINITION + ", FOREIGN KEY (v) REFERENCES a.t (id) ON DELETE CASCADE"),
                        List.of(target)));

        try (Rig plain = new Rig(
                cluster,
                TestRules.fourShards("")
                        .replace("user: shardline", "user: plain")
                        .replace("${DB_PASSWORD}", "plain-secret"))) {
            assertThat(Preflight.check(plain.servers, feeds, false).toString())
                    .contains(
                            "a.loose has neither a primary key",
                            "cascades",
                            "SET GLOBAL binlog_format = 'ROW'",
                            "SET GLOBAL binlog_row_image = 'FULL'",
                            "GRANT REPLICATION SLAVE ON *.* TO `plain`@`%`");
            assertThat(Preflight.check(plain.servers, feeds, true)).hasSize(1);
        }
    }
}
