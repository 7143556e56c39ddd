package io.shardline.it.drill;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.util.concurrent.Uninterruptibles;
import io.shardline.it.harness.RulesLocation;
import io.shardline.it.harness.TestCluster;
import io.shardline.it.harness.TestProxy;
import io.shardline.it.tools.PackagedShardline;
import io.shardline.local.DatabaseServer;
import io.shardline.local.EtcdServer;
import io.shardline.protocol.ErrorCode;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.Random;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.extension.AfterTestExecutionCallback;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Short drills by default. {@code ./dev drill} runs the full ones, with more kills and longer outages. */
class DrillIT {
    private static final boolean FULL = Boolean.getBoolean("shardline.drill.full");
    private static final int RANDOM_KILLS = FULL ? 50 : 1;
    private static final Duration OUTAGE = Duration.ofSeconds(FULL ? 5 : 0);
    private static final DrillReport REPORT = new DrillReport();

    private static final String RECOVERED = "recovered_branches_total";
    private static final String IN_ROTATION = "replica_in_rotation";
    private static final String READ_ONLY_SERVER = "1290";
    private static final List<String> NO_ERRORS = List.of();
    private static final List<String> PROXY_ERRORS = List.of(TransferLoad.DISCONNECTED);
    private static final List<String> SERVER_ERRORS = Stream.of(
                    ErrorCode.SERVER_UNAVAILABLE,
                    ErrorCode.CONNECTION_LOST,
                    ErrorCode.TRANSACTION_ABORTED,
                    ErrorCode.COMMIT_UNKNOWN,
                    ErrorCode.COMMIT_INCOMPLETE)
            .map(error -> Integer.toString(error.code()))
            .toList();

    @RegisterExtension
    final TestCluster cluster = new TestCluster();

    @RegisterExtension
    final AfterTestExecutionCallback reporter = this::report;

    private Drill drill;

    private void report(ExtensionContext test) throws IOException {
        if (drill != null) {
            cluster.db1().start();
            drill.report(REPORT, test.getExecutionException().isEmpty());
            REPORT.write(
                    Path.of("target/drill-report.md"),
                    cluster.db1().column("SELECT VERSION()").get(0));
        }
    }

    /** A proxy that lives for seconds would spend them in the optimising compiler. */
    private TestProxy killableProxy(RulesLocation rules) {
        return cluster.packagedProxy(rules, PackagedShardline.BRIEF);
    }

    private static void outlast(Duration duration) {
        Uninterruptibles.sleepUninterruptibly(duration);
    }

    /** The short drill stops a commit at every step at once, for one kill. */
    static Stream<List<CommitStep>> commitSteps() {
        return FULL ? Stream.of(CommitStep.values()).map(List::of) : Stream.of(List.of(CommitStep.values()));
    }

    @ParameterizedTest
    @MethodSource("commitSteps")
    void aNewProxyFinishesTheCommitsOfAKilledOne(List<CommitStep> steps) throws IOException, SQLException {
        try (CommitTrap trap = new CommitTrap()) {
            RulesLocation rules = cluster.rulesInFile(Bank.rules()
                    .replace(
                            "${DB0_PORT}",
                            Integer.toString(trap.relayTo(cluster.db0().port())))
                    .replace(
                            "${DB1_PORT}",
                            Integer.toString(trap.relayTo(cluster.db1().port()))));
            String when = steps.size() == 1 ? steps.get(0).toString() : "with a commit at each step";
            drill = new Drill("kill -9 of the only proxy " + when, cluster, killableProxy(rules));

            trap.hold(steps);
            drill.proxy(0).close();
            drill.replaceProxy(0, killableProxy(rules));

            drill.awaitRecovery();
            drill.audit(PROXY_ERRORS);
            drill.noteMetric(RECOVERED);
        }
    }

    @Test
    @Timeout(value = 20, unit = TimeUnit.MINUTES)
    void proxiesKilledAtRandomLoseNothing() throws SQLException {
        RulesLocation rules = cluster.rulesInFile(Bank.rules());
        drill = new Drill(
                "kill -9 of one of two proxies, at random", cluster, killableProxy(rules), killableProxy(rules));
        Random random = new Random(1);

        for (int kill = 0; kill < RANDOM_KILLS; kill++) {
            outlast(Duration.ofMillis(random.nextInt(500)));
            // In turn, since the clients of a killed proxy all move to the other.
            int victim = kill % 2;
            drill.proxy(victim).close();
            drill.replaceProxy(victim, killableProxy(rules));
            drill.awaitRecovery();
            drill.noteMetric(RECOVERED);
        }

        drill.audit(PROXY_ERRORS);
    }

    @Test
    void aTerminatedProxyInterruptsNoTransaction() throws SQLException {
        RulesLocation rules = cluster.rulesInFile(Bank.rules());
        drill = new Drill("SIGTERM to one of two proxies", cluster, cluster.proxy(rules), killableProxy(rules));

        drill.proxy(1).terminate();
        drill.replaceProxy(1, drill.proxy(0));

        drill.awaitRecovery();
        drill.noteMetric("client_connections");
        drill.audit(PROXY_ERRORS);
        assertThat(drill.unknownOutcomes()).isZero();
    }

    @Test
    void aKilledPrimaryFailsOnlyItsOwnTransfers() throws SQLException {
        drill = new Drill("kill -9 of a primary", cluster, cluster.proxy(Bank.rules()));

        outliveDb1(cluster.db1()::kill);
    }

    @Test
    void aFrozenPrimaryFailsOnlyItsOwnTransfers() throws SQLException {
        drill = new Drill("SIGSTOP of a primary", cluster, cluster.proxy(Bank.rules()));

        outliveDb1(cluster.db1()::freeze);
    }

    private void outliveDb1(Runnable fault) throws SQLException {
        drill.strike(fault, "primary_up", 2, 1);
        drill.awaitAnyCommit();
        outlast(OUTAGE);
        cluster.db1().start();

        drill.awaitRecovery();
        drill.audit(SERVER_ERRORS);
    }

    @Test
    void aKilledReplicaGoesUnnoticedAndComesBack() throws SQLException {
        drill = new Drill("kill -9 of the replica", cluster, cluster.proxy(Bank.rules()));

        drill.strike(cluster.replica()::kill, IN_ROTATION, 1, 0);
        drill.awaitAnyCommit();
        outlast(OUTAGE);
        cluster.replica().start();

        drill.awaitRecovery(() -> drill.metric(IN_ROTATION) == 1);
        drill.audit(NO_ERRORS);
    }

    @Test
    void aKilledEtcdGoesUnnoticedAndEditsApplyAfterwards() throws SQLException {
        EtcdServer etcd = cluster.etcd();
        drill = new Drill("kill -9 of etcd", cluster, cluster.proxy(cluster.rulesInEtcd(Bank.rules())));
        double version = drill.metric("rules_version");

        drill.strike(etcd::kill, "rules_store_up", 1, 0);
        outlast(OUTAGE);
        drill.awaitAnyCommit();
        etcd.start();
        drill.proxy(0).rules().write(Bank.rules() + "proxy: {slow-query: 2s}\n");

        drill.awaitRecovery(() -> drill.metric("rules_version") > version);
        drill.audit(NO_ERRORS);
    }

    /** As a failover tool promotes: fence the primary, let the replica catch up, then open that for writes. */
    @Test
    void theProxyFollowsAPromotion() throws SQLException {
        drill = new Drill("promotion of the replica", cluster, cluster.proxy(Bank.rules()));
        DatabaseServer replica = cluster.replica();

        cluster.db0().execute("SET GLOBAL read_only = ON");
        replica.awaitCaughtUp(cluster.db0());
        replica.execute("STOP REPLICA", "RESET REPLICA ALL", "SET GLOBAL read_only = OFF");
        drill.promoted(replica);

        drill.awaitRecovery();
        assertThat(drill.metric("promotions_total")).isEqualTo(1);
        drill.noteMetric("promotions_total");
        // A transaction that is open on the old primary gets that server's own refusal.
        drill.audit(Stream.concat(SERVER_ERRORS.stream(), Stream.of(READ_ONLY_SERVER))
                .toList());
    }
}
