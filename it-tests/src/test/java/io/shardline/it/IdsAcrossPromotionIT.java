package io.shardline.it;

import static org.assertj.core.api.Assertions.assertThat;

import io.shardline.it.harness.Sql;
import io.shardline.it.harness.TestCluster;
import io.shardline.it.harness.TestProxy;
import io.shardline.it.harness.TestRules;
import io.shardline.local.Wait;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class IdsAcrossPromotionIT {
    private static final String RULES = TestRules.fourShardsWithReplica("""
            layouts:
              on-db1: {function: mod, shards: [s2, s3]}
            tables:
              items: {layout: on-db1, key: n}
              flakes: {layout: on-db1, key: n, ids: snowflake}
            """);

    @RegisterExtension
    final TestCluster cluster = new TestCluster();

    private static void insert(List<TestProxy> proxies, int n) throws SQLException {
        for (TestProxy proxy : proxies) {
            for (String table : List.of("items", "flakes")) {
                proxy.execute("INSERT INTO " + table + " (n) VALUES (" + n + ")" + (", (" + n + ")").repeat(29));
            }
        }
    }

    /** Rows from before and after lie in different shards, so no key of a server would catch a repeat. */
    @Test
    void noIdIsRepeatedWhenThePromotedReplicaLacksTheLastGrants() throws SQLException {
        TestProxy first = cluster.proxy(RULES);
        for (String table : List.of("items", "flakes")) {
            first.execute("CREATE TABLE " + table + " (id BIGINT AUTO_INCREMENT PRIMARY KEY, n INT NOT NULL)");
        }
        List<TestProxy> proxies = List.of(first, cluster.proxy(RULES));
        cluster.replica().awaitCaughtUp(cluster.db0());
        cluster.replica().stopReplication();
        insert(proxies, 0);

        cluster.db0().kill();
        cluster.replica().execute("RESET REPLICA ALL", "SET GLOBAL read_only = OFF");
        Wait.until(
                "both proxies follow",
                () -> proxies.stream().allMatch(proxy -> proxy.metric("shardline_promotions_total") == 1));
        insert(List.of(proxies.get(1), first), 1);

        try (Connection connection = first.connect()) {
            assertThat(Sql.column(connection, "SELECT id FROM items"))
                    .hasSize(120)
                    .doesNotHaveDuplicates();
            assertThat(Sql.column(connection, "SELECT DISTINCT id >> 12 & 1023 FROM flakes WHERE n = 1"))
                    .hasSize(2);
        }
    }
}
