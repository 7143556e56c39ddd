package io.shardline.server.metrics;

import static org.assertj.core.api.Assertions.assertThat;

import io.shardline.config.Address;
import io.shardline.config.RulesDocument;
import io.shardline.config.RulesParser;
import io.shardline.routing.schema.Catalog;
import io.shardline.routing.schema.Shard;
import io.shardline.routing.schema.Topology;
import io.shardline.server.TestTopology;
import java.io.IOException;
import java.io.StringWriter;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class ProxyMetricsTest {
    private static final String S1 = "{database=\"shop\",shard=\"s1\",role=\"replica\",} ";

    private final ProxyMetrics metrics = new ProxyMetrics();
    private final Topology topology = TestTopology.of(TestTopology.rules("primary-weight: 0"));
    private final Shard s1 = topology.database("shop").shards().get(1);

    ProxyMetricsTest() {
        metrics.reconfigure(topology);
    }

    private List<String> lines() throws IOException {
        StringWriter text = new StringWriter();
        metrics.writeTo(text);
        return text.toString().lines().toList();
    }

    @Test
    void seriesStartAtZero() throws IOException {
        assertThat(lines())
                .contains(
                        "shardline_queries_total" + S1 + "0.0",
                        "shardline_query_errors_total" + S1 + "0.0",
                        "shardline_slow_queries_total" + S1 + "0.0",
                        "shardline_query_duration_seconds_count" + S1 + "0.0",
                        "shardline_pinned_reads_total{database=\"shop\",shard=\"s1\",} 0.0",
                        "shardline_rules_rejections_total 0.0")
                .anyMatch(line -> line.startsWith("jvm_memory_bytes_used"))
                .noneMatch(line -> line.contains("_created"));
    }

    @Test
    void statementsAreCountedAndSurviveAnEdit() throws IOException {
        metrics.shard(s1, Role.REPLICA).record(500_000_000, true);
        metrics.reconfigure(topology);
        metrics.shard(s1, Role.REPLICA).record(2_000_000_000, false);
        assertThat(lines())
                .contains(
                        "shardline_queries_total" + S1 + "2.0",
                        "shardline_query_errors_total" + S1 + "1.0",
                        "shardline_slow_queries_total" + S1 + "1.0",
                        "shardline_query_duration_seconds_sum" + S1 + "2.5",
                        "shardline_queries_total{database=\"shop\",shard=\"s1\",role=\"primary\",} 0.0");
    }

    @Test
    void aRemovedShardsSeriesGoAndALateStatementDoesNotBringThemBack() throws IOException {
        metrics.watchPools(List::of);
        metrics.reconfigure(Topology.build(RulesParser.parse("""
                users: {app: {password: secret, databases: [shop]}}
                servers: {db0: {primary: "primary:3306", user: shardline, password: secret}}
                databases: {shop: {shards: {s0: {server: db0, schema: shop_0}}, default-shard: s0}}
                """, Map.of()), Catalog.EMPTY));
        metrics.shard(s1, Role.PRIMARY).record(1, true);
        metrics.pinnedRead(s1);
        assertThat(lines()).anyMatch(line -> line.contains("\"s0\"")).noneMatch(line -> line.contains("\"s1\""));
    }

    @Test
    void poolsAndReplicasAreReadAtTheScrapeAndNamesStayText() throws IOException {
        metrics.watchPools(() -> List.of(
                new PoolStatus(
                        "db0", Role.REPLICA, new Address("a", 1), 1, 2, 3, 64, PoolWaits.NONE.plus(500_000_000, true)),
                new PoolStatus("db0", Role.REPLICA, new Address("b", 1), 1, 5, 0, 64, PoolWaits.NONE)));
        metrics.watchReplicas(
                () -> List.of(new ReplicaStatus("d\"b\n", new Address("a", 1), true, Duration.ofMillis(1500))));
        assertThat(lines())
                .contains(
                        "shardline_backend_connections{database=\"shop\",shard=\"s1\",role=\"replica\",state=\"busy\",} 7.0",
                        "shardline_pool_waiting{server=\"db0\",role=\"replica\",address=\"a:1\",} 3.0",
                        "shardline_pool_wait_seconds_total{server=\"db0\",role=\"replica\",address=\"a:1\",} 0.5",
                        "shardline_replica_lag_seconds{server=\"d\\\"b\\n\",address=\"a:1\",} 1.5");
    }

    @Test
    void faultsAreCountedByServer() throws IOException {
        metrics.watchPrimaries(() -> Map.of("db0", new PrimaryStatus("it is down")));
        metrics.watchRulesStore(() -> true);
        metrics.recoveredBranch("db0", false);
        metrics.unresolvedBranches(
                "db0", Collections.nCopies(3, new UnresolvedBranch("db0", "x", Duration.ZERO, null)));
        metrics.promoted("removed");
        assertThat(lines())
                .contains(
                        "shardline_primary_up{server=\"db0\",} 0.0",
                        "shardline_shard_up{database=\"shop\",shard=\"s1\",server=\"db0\",} 0.0",
                        "shardline_rules_store_up 1.0",
                        "shardline_promotions_total{server=\"db0\",} 0.0",
                        "shardline_recovered_branches_total{server=\"db0\",outcome=\"commit\",} 0.0",
                        "shardline_recovered_branches_total{server=\"db0\",outcome=\"rollback\",} 1.0",
                        "shardline_unresolved_branches{server=\"db0\",} 3.0")
                .noneMatch(line -> line.contains("removed"));
    }

    @Test
    void anAcceptedEditClearsTheRejectionFlag() throws IOException {
        metrics.rulesRejected(6, "a typo", false);
        metrics.rulesRejected(6, "a typo", true);
        assertThat(lines()).contains("shardline_rules_last_edit_rejected 1.0");
        metrics.rulesAccepted(new RulesDocument.Text(7, "users: {}"));
        assertThat(lines())
                .contains(
                        "shardline_rules_last_edit_rejected 0.0",
                        "shardline_rules_rejections_total 1.0",
                        "shardline_rules_version 7.0");
    }
}
