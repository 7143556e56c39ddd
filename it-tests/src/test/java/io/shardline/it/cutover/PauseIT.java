package io.shardline.it.cutover;

import static io.shardline.it.cutover.Ledgers.ALL;
import static io.shardline.it.cutover.Ledgers.NEW;
import static io.shardline.it.cutover.Ledgers.OLD;
import static io.shardline.it.cutover.Ledgers.lines;
import static io.shardline.it.cutover.Ledgers.meanwhile;
import static io.shardline.it.cutover.StandInRunner.PATIENCE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.shardline.catalog.move.Pause;
import io.shardline.catalog.move.Phase;
import io.shardline.catalog.move.Wish;
import io.shardline.it.harness.Driver;
import io.shardline.it.harness.RulesLocation;
import io.shardline.it.harness.Sql;
import io.shardline.it.harness.TestCluster;
import io.shardline.it.harness.TestProxy;
import io.shardline.it.tools.PackagedShardline;
import io.shardline.local.ChildProcess;
import io.shardline.local.DatabaseServer;
import io.shardline.local.Ports;
import io.shardline.local.Wait;
import io.shardline.migration.cutover.Cutover;
import io.shardline.migration.cutover.PauseLimit;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** What a cutover waits for, what it holds, and who ends it. */
class PauseIT {
    private static final String HELD = "shardline_move_held_statements_total";

    @RegisterExtension
    final TestCluster cluster = new TestCluster();

    @Test
    void workUnderWayEndsFirstWhileNewWorkOnMovingTablesWaits() throws Exception {
        TestProxy proxy = Ledgers.filled(cluster.proxy(OLD));
        try (StandInRunner runner = new StandInRunner(cluster, OLD, NEW);
                Connection open = proxy.connect();
                Connection locking = proxy.connect();
                Connection turning = proxy.connect();
                Connection late = proxy.connect();
                Connection bystander = proxy.connect()) {
            runner.awaitProxies();
            Sql.execute(open, "BEGIN", "UPDATE t SET v = 1 WHERE k = 0");
            Pause pause = runner.hold(PATIENCE);
            Wait.until("the proxy holds", () -> proxy.metric("shardline_move_phase", "phase=holding") == 1);
            List<CompletableFuture<Void>> held = new ArrayList<>();
            Wait.until("a statement is held", () -> {
                if (held.stream().allMatch(CompletableFuture::isDone)) {
                    held.add(meanwhile(late, "SELECT * FROM t"));
                }
                return proxy.metric(HELD) > 0;
            });
            held.add(meanwhile(
                    turning,
                    "SET TRANSACTION ISOLATION LEVEL READ COMMITTED",
                    "BEGIN",
                    "UPDATE still SET v = 3",
                    "INSERT INTO t VALUES (3, 3)",
                    "COMMIT"));
            Wait.until("a new transaction is held before it has locks", () -> proxy.metric(HELD) > 1);
            held.add(meanwhile(locking, "LOCK TABLES t WRITE", "INSERT INTO t VALUES (2, 2)", "UNLOCK TABLES"));

            Sql.execute(bystander, "UPDATE still SET v = 7");
            Sql.execute(open, "UPDATE t SET v = 1 WHERE k = 1", "COMMIT");
            runner.relocation.fence(PATIENCE);
            runner.flow.catchUp();
            assertThat(held.get(held.size() - 1)).isNotDone();
            assertThat(pause.commit()).isTrue();
            assertThat(pause.settle(runner.relocation)).isEqualTo(Phase.SWITCHED);
            pause.close();

            held.forEach(CompletableFuture::join);
            assertThat(lines(proxy, ALL)).containsExactly("0|1", "1|1", "2|2", "3|3");
        }
    }

    @Test
    void anOldSnapshotIsWaitedForAndElseGetsAnErrorRatherThanTooFewRows() throws Exception {
        TestProxy proxy = Ledgers.filled(cluster.proxy(OLD));
        try (Connection reader = proxy.connect()) {
            Sql.execute(reader, "BEGIN", "SELECT * FROM still");
            try (StandInRunner runner = new StandInRunner(cluster, OLD, NEW)) {
                runner.awaitProxies();
                runner.failToCutOver("user 'app' has a long transaction");

                try (Pause pause = runner.hold(PATIENCE)) {
                    runner.relocation.fence(PATIENCE);
                    pause.commit();
                    pause.settle(runner.relocation);
                }
                runner.awaitProxies();
                assertThat(Sql.error(reader, ALL).getErrorCode()).isEqualTo(9037);
                assertThat(Sql.value(reader, "SELECT COUNT(*) FROM still")).isEqualTo("2");
                Sql.execute(reader, "ROLLBACK");
                assertThat(Sql.lines(reader, ALL)).containsExactly("0|0", "1|0");
            }
        }
    }

    @Test
    void aPreparedBranchAndAForeignLockAreWaitedOut() throws Exception {
        TestProxy proxy = Ledgers.filled(cluster.proxy(OLD));
        try (StandInRunner runner = new StandInRunner(cluster, OLD, NEW);
                Connection direct = cluster.db1().connect()) {
            Sql.execute(direct, "XA START 'x'", "INSERT INTO shop_2.t VALUES (3, 3)", "XA END 'x'", "XA PREPARE 'x'");
            runner.failToCutOver("'x' stays prepared on server db1");

            Sql.execute(direct, "XA COMMIT 'x'", "BEGIN", "INSERT INTO shop_2.t VALUES (5, 5)");
            runner.failToCutOver("ms that --max-pause allows: the old tables could not be fenced in time");
            proxy.execute("INSERT INTO t VALUES (4, 4)");

            Sql.execute(direct, "COMMIT");
            runner.cutOver(() -> {});
            assertThat(lines(proxy, ALL)).containsExactly("0|0", "1|0", "3|3", "4|4", "5|5");
        }
    }

    @Test
    void theTimeForRenamingManyTablesIsNotSpentOnATransaction() throws Exception {
        TestProxy proxy = Ledgers.filled(cluster.proxy(OLD));
        try (StandInRunner runner = new StandInRunner(cluster, OLD, NEW);
                Connection open = proxy.connect()) {
            // Begun just before the hold, it is too young to keep the try from starting.
            Cutover.Step beginAnew = () -> Sql.execute(open, "BEGIN", "UPDATE t SET v = 1");
            runner.failToCutOver(
                    "the 100 ms that --max-pause allows: transactions or statements on the moving tables did not end",
                    new Cutover(
                            runner.book,
                            runner.relocation,
                            beginAnew,
                            new PauseLimit(Duration.ofMillis(100), PATIENCE)));
        }
    }

    @Test
    void proxiesEndWhatADeadOrFrozenRunnerLeft() throws Exception {
        TestProxy proxy = Ledgers.filled(cluster.proxy(OLD));
        try (StandInRunner runner = new StandInRunner(cluster, OLD, NEW);
                Connection direct = cluster.db0().connect();
                Connection open = proxy.connect();
                Connection client = proxy.connect()) {
            runner.awaitProxies();
            runner.hold(PATIENCE).close();
            runner.awaitPhase(Phase.READY);

            // The write waits on db0, which so cannot be fenced. It changes a row there, and then meets db1's fence.
            Sql.execute(direct, "BEGIN", "SELECT * FROM shop_0.t FOR UPDATE");
            Sql.execute(open, "BEGIN", "INSERT INTO still VALUES (2, 2)", "SELECT * FROM t WHERE k = 0");
            CompletableFuture<Void> partWay = meanwhile(client, "UPDATE t SET v = v + 1");
            Wait.until(
                    "the write waits",
                    () -> !cluster.db0()
                            .column("SELECT id FROM information_schema.processlist WHERE info LIKE 'UPDATE%v + 1%'")
                            .isEmpty());
            Pause dying = runner.hold(PATIENCE);
            Wait.until("db1 is fenced", () -> {
                assertThatThrownBy(() -> runner.relocation.fence(Duration.ofMillis(200)))
                        .isInstanceOf(SQLException.class);
                return cluster.db1().column("SHOW TABLES FROM shop_2 LIKE 't'").isEmpty();
            });
            Sql.execute(direct, "ROLLBACK");
            Wait.until(
                    "the write has met the fence", () -> proxy.metric("shardline_query_errors_total", "shard=s2") > 0);
            assertThat(Sql.error(open, "UPDATE t SET v = 9 WHERE k = 1").getErrorCode())
                    .isEqualTo(1213);
            dying.close();
            partWay.join();
            assertThat(lines(proxy, ALL)).containsExactly("0|1", "1|1");
            assertThat(Sql.value(open, "SELECT COUNT(*) FROM still")).isEqualTo("2");

            Pause frozen = runner.hold(Duration.ZERO);
            runner.awaitPhase(Phase.READY);
            assertThatThrownBy(frozen::commit).isInstanceOf(SQLException.class);
            assertThatThrownBy(() -> runner.relocation.fence(PATIENCE)).isInstanceOf(SQLException.class);
            frozen.close();

            try (Pause pause = runner.hold(PATIENCE)) {
                runner.relocation.fence(PATIENCE);
                runner.flow.catchUp();
                pause.commit();
            }
            Sql.execute(client, "UPDATE t SET v = v + 1");
            assertThat(runner.book.read().phase()).isEqualTo(Phase.SWITCHED);
            assertThat(lines(proxy, ALL)).containsExactly("0|2", "1|2");
        }
    }

    @Test
    void aRunnerThatAProxyHasPutOutLearnsHowItsTryEnded() throws Exception {
        TestProxy proxy = Ledgers.filled(cluster.proxy(OLD));
        try (StandInRunner runner = new StandInRunner(cluster, OLD, NEW)) {
            String reason = runner.undoneBy(() -> {
                cluster.db0().execute("UPDATE _shardline.moves_v1 SET due_at = '2000-01-01'");
                runner.awaitPhase(Phase.READY);
            });
            assertThat(reason).contains("--max-pause", "a proxy ended it");
            runner.cutOver(() -> {});
            assertThat(lines(proxy, ALL)).hasSize(2);
        }
    }

    @Test
    void aPauseOrCancelCountsUpToTheCommitPoint() throws Exception {
        TestProxy proxy = Ledgers.filled(cluster.proxy(OLD));
        try (StandInRunner runner = new StandInRunner(cluster, OLD, NEW)) {
            for (Wish wish : List.of(Wish.PAUSE, Wish.CANCEL)) {
                runner.book.wish(Wish.RUN);
                assertThat(runner.undoneBy(() -> runner.book.wish(wish))).contains("paused or cancelled");
                proxy.execute("UPDATE t SET v = v + 1");
            }
            assertThat(lines(proxy, ALL)).containsExactly("0|2", "1|2");
        }
    }

    @Test
    void aProxyThatHasReadTheServersBehindAFenceServesOnOnceItIsUndone() throws Exception {
        String old = OLD.replace("t: {layout: main, key: k", "t: {layout: main, key: k, indexes: [v]");
        TestProxy proxy = Ledgers.filled(cluster.proxy(old));
        try (StandInRunner runner = new StandInRunner(cluster, old, Ledgers.swapped(old));
                Connection client = proxy.connect()) {
            // With no hold announced, the proxy reads on, as one does that has not heard of it yet.
            runner.relocation.requireUnchanged();
            runner.relocation.fence(PATIENCE);
            runner.book.begin("");
            for (DatabaseServer server : List.of(cluster.db0(), cluster.db1())) {
                Wait.until(
                        "the proxy has read the server",
                        () -> server.column("SELECT r.id FROM _shardline.readers r JOIN _shardline.server s"
                                                + " WHERE r.generation = s.generation")
                                        .size()
                                == 1);
            }
            runner.relocation.unfence();

            Sql.execute(client, "UPDATE t SET v = 4 WHERE k = 1");
            assertThat(Sql.lines(client, "SELECT k FROM t WHERE v = 4")).containsExactly("1");
        }
    }

    @Test
    void aProxyThatStartsOnTheOldRulesEndsThePauseAndRunsWhatResults() throws Exception {
        RulesLocation rules = cluster.rulesInFile(OLD);
        Ledgers.filled(cluster.proxy(rules)).close();
        try (StandInRunner runner = new StandInRunner(cluster, OLD, NEW)) {
            for (Phase outcome : List.of(Phase.READY, Phase.SWITCHED)) {
                try (Pause pause = runner.hold(PATIENCE)) {
                    runner.relocation.fence(PATIENCE);
                    runner.flow.catchUp();
                    if (outcome == Phase.SWITCHED) {
                        pause.commit();
                    }
                }
                try (TestProxy proxy = cluster.proxy(rules)) {
                    assertThat(runner.book.read().phase()).isEqualTo(outcome);
                    proxy.execute("UPDATE t SET v = v + 1");
                }
            }
            assertThat(lines(cluster.proxy(rules), ALL)).containsExactly("0|2", "1|2");
        }
    }

    @Test
    void aFrozenProxyWithoutEtcdNeitherBlocksTheCutoverNorUsesTheOldTables() throws Exception {
        RulesLocation.Etcd rules = cluster.rulesInEtcd(OLD);
        TestProxy awake = Ledgers.filled(cluster.proxy(rules));
        List<String> arguments = new ArrayList<>(List.of("serve"));
        arguments.addAll(rules.arguments());
        Map<String, String> environment = new HashMap<>(cluster.environment());
        environment.put("JAVA_OPTS", PackagedShardline.BRIEF);
        try (ChildProcess sleeper = PackagedShardline.start(arguments, environment, Ports.free(), cluster.scratch());
                Connection open = Driver.MARIADB.connect(sleeper.port(), TestCluster.APP, "shop");
                Connection idle = Driver.MARIADB.connect(sleeper.port(), TestCluster.APP, "shop")) {
            Sql.execute(idle, "UPDATE t SET v = 1");
            Sql.execute(open, "BEGIN", "INSERT INTO t VALUES (8, 8), (9, 9)");
            sleeper.freeze();
            rules.server().kill();
            try (StandInRunner runner = new StandInRunner(cluster, OLD, NEW);
                    Cutover hasty = runner.cutoverWithin(Duration.ofMillis(1500))) {
                Wait.until(
                        "the cutover is done",
                        Duration.ofMinutes(3),
                        () -> hasty.cutOver(() -> {}) instanceof Cutover.Outcome.Switched);
                awake.execute("UPDATE t SET v = v + 1");
                // As the servers do by themselves, after a minute.
                for (DatabaseServer server : List.of(cluster.db0(), cluster.db1())) {
                    server.column("SELECT IS_USED_LOCK(id) FROM _shardline.readers WHERE NOT IS_FREE_LOCK(id)")
                            .forEach(id -> server.execute("KILL " + id));
                }
            } finally {
                sleeper.start();
            }
            // It may take its servers for dead at first, but never gives an old row, or takes a table for misplaced.
            Wait.until("the thawed proxy answers", () -> {
                try {
                    assertThat(Sql.lines(idle, ALL)).containsExactly("0|2", "1|2");
                    return true;
                } catch (SQLException e) {
                    assertThat(e.getErrorCode()).as(e.getMessage()).isNotEqualTo(9008);
                    throw e;
                }
            });
            Sql.execute(idle, "INSERT INTO t VALUES (2, 2)");
            Sql.error(open, "COMMIT");
            assertThat(lines(awake, ALL)).containsExactly("0|2", "1|2", "2|2");
        }
    }
}
