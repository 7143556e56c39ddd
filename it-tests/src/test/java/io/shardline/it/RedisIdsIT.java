package io.shardline.it;

import static org.assertj.core.api.Assertions.assertThat;

import io.shardline.it.harness.Sql;
import io.shardline.it.harness.TestCluster;
import io.shardline.it.harness.TestProxy;
import io.shardline.it.harness.TestRules;
import io.shardline.local.RedisServer;
import io.shardline.local.Wait;
import io.shardline.protocol.ErrorCode;
import java.sql.Connection;
import java.sql.SQLException;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** {@link IdServiceIT} covers several proxies, and each way in which Redis can lose its data. */
class RedisIdsIT {
    @RegisterExtension
    final TestCluster cluster = new TestCluster();

    private RedisServer redis;
    private TestProxy proxy;

    private String rules(String kind) {
        return "redis: {address: \"127.0.0.1:" + redis.port() + "\", password: secret, database: 2}\n"
                + TestRules.fourShards("""
                        layouts:
                          on-db1: {function: mod, shards: [s2, s3]}
                        tables:
                          items: {layout: on-db1, key: id, ids: %s}
                        """.formatted(kind));
    }

    @BeforeEach
    void start() throws Exception {
        redis = cluster.redis();
        redis.command("CONFIG SET requirepass secret");
        proxy = cluster.proxy(rules("redis"));
        proxy.execute("CREATE TABLE items (id BIGINT AUTO_INCREMENT PRIMARY KEY)");
    }

    private long insert() throws SQLException {
        try (Connection connection = proxy.connect()) {
            Sql.execute(connection, "INSERT INTO items VALUES (NULL)");
            return Long.parseLong(Sql.value(connection, "SELECT LAST_INSERT_ID()"));
        }
    }

    private void changeTo(String kind) {
        double version = proxy.metric("shardline_rules_version");
        proxy.rules().write(rules(kind));
        Wait.until("the edit applies", () -> proxy.metric("shardline_rules_version") > version);
    }

    @Test
    void idsCountAsOnOneServerAndGoOnAcrossAChangeOfKind() throws SQLException {
        assertThat(insert()).isEqualTo(1);
        proxy.execute("INSERT INTO items VALUES (9007199254740993)");
        assertThat(insert()).isEqualTo(9007199254740994L);
        proxy.execute("TRUNCATE TABLE items");
        assertThat(insert()).isEqualTo(1);

        changeTo("segment");
        long bySegment = insert();
        assertThat(bySegment).isGreaterThan(1);
        changeTo("redis");
        assertThat(insert()).isGreaterThan(bySegment);
    }

    @Test
    void insertsOutliveTheDefaultShardsServerAndNameRedisWhenItIsDown() throws Exception {
        assertThat(insert()).isEqualTo(1);
        try (Connection connection = proxy.connect()) {
            cluster.db0().kill();
            String many = "INSERT INTO items VALUES (NULL)" + ", (NULL)".repeat(999);
            assertThat(Sql.update(connection, many)).isEqualTo(1000);

            redis.kill();
            SQLException error = Sql.error(connection, many);
            assertThat(error.getErrorCode()).isEqualTo(ErrorCode.IDS_UNAVAILABLE.code());
            assertThat(error.getMessage()).contains("Redis at 127.0.0.1:" + redis.port());
        }
    }
}
