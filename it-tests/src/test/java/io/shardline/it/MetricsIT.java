package io.shardline.it;

import static org.assertj.core.api.Assertions.assertThat;

import io.shardline.it.harness.Sql;
import io.shardline.it.harness.TestCluster;
import io.shardline.it.harness.TestProxy;
import io.shardline.it.harness.TestRules;
import io.shardline.local.Wait;
import java.sql.Connection;
import java.sql.SQLException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class MetricsIT {
    @RegisterExtension
    final TestCluster cluster = new TestCluster();

    private TestProxy proxy;

    /** A statement may be counted just after its reply has left. */
    private void expect(double value, String name, String... labels) {
        Wait.until(name + " reaches " + value, () -> proxy.metric(name, labels) >= value);
        assertThat(proxy.metric(name, labels)).as(name).isEqualTo(value);
    }

    @Test
    void statementsAreCountedOnTheShardsThatRanThem() throws SQLException {
        proxy = cluster.proxy("proxy: {slow-query: 500ms}\n" + TestRules.fourShards("""
                layouts:
                  by-id: {function: mod, shards: [s0, s1, s2, s3]}
                tables:
                  items: {layout: by-id, key: id}
                """));
        assertThat(proxy.http("/readyz")).isEqualTo("ready\n");
        assertThat(proxy.http("/metrics"))
                .contains("shardline_query_errors_total{database=\"shop\",shard=\"s3\",role=\"primary\",} 0.0");
        try (Connection connection = proxy.connect()) {
            Sql.execute(connection, "CREATE TABLE items (id INT PRIMARY KEY)");
            expect(1, "shardline_queries_total", "shard=s3");
            double slowDdl = proxy.metric("shardline_slow_queries_total", "shard=s3");

            Sql.execute(connection, "INSERT INTO items VALUES (3)");
            Sql.error(connection, "INSERT INTO items VALUES (3)");
            Sql.rows(connection, "SELECT SLEEP(0.5) FROM items WHERE id = 3");
            Sql.rows(connection, "SELECT id FROM items ORDER BY id");

            expect(5, "shardline_queries_total", "shard=s3", "role=primary");
            expect(5, "shardline_query_duration_seconds_count", "shard=s3");
            expect(2, "shardline_queries_total", "shard=s2");
            expect(1, "shardline_query_errors_total");
            expect(slowDdl + 1, "shardline_slow_queries_total", "shard=s3");
            expect(1, "shardline_merge_duration_seconds_count");
            expect(1, "shardline_client_connections");
            assertThat(proxy.metric("shardline_routing_duration_seconds_count")).isGreaterThanOrEqualTo(5);
            assertThat(proxy.metric("shardline_backend_connections", "shard=s3", "role=primary"))
                    .isPositive();
        }
        Wait.until("the client is gone", () -> proxy.metric("shardline_client_connections") == 0);
    }
}
