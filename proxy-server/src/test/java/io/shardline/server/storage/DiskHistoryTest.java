package io.shardline.server.storage;

import static java.util.concurrent.TimeUnit.DAYS;
import static java.util.concurrent.TimeUnit.MINUTES;
import static org.assertj.core.api.Assertions.assertThat;

import io.shardline.config.RulesParser;
import io.shardline.config.ServerRule;
import io.shardline.server.TestTopology;
import java.time.Duration;
import java.util.Map;
import org.junit.jupiter.api.Test;

class DiskHistoryTest {
    private static final ServerRule DECLARED = TestTopology.rules("disk: 10000").server("db0");

    private final DiskHistory history = new DiskHistory();

    @Test
    void theForecastFollowsTheLastWeekAndWaitsForAnHourOfIt() {
        assertThat(history.add(DECLARED, 0, null, 0).growth()).isNull();
        Disk early = history.add(DECLARED, 10, null, MINUTES.toNanos(10));
        assertThat(early.growth().bytesPer(Duration.ofHours(1))).isEqualTo(60);
        assertThat(early.daysLeft()).isNull();
        Disk disk = early;
        for (int day = 1; day <= 9; day++) {
            disk = history.add(DECLARED, 4100 + 100 * day, null, DAYS.toNanos(day));
        }
        assertThat(disk.usedBytes()).isEqualTo(5000);
        assertThat(disk.daysLeft()).isEqualTo(50);
    }

    @Test
    void anotherPrimarysSizeIsNoGrowth() {
        history.add(DECLARED, 100, null, 0);
        ServerRule promoted = RulesParser.parse("""
                users: {app: {password: secret}}
                servers: {db0: {primary: other, user: shardline, password: secret}}
                databases: {shop: {shards: {s0: {server: db0, schema: shop_0}}, default-shard: s0}}
                """, Map.of()).server("db0");
        assertThat(history.add(promoted, 700, null, DAYS.toNanos(1))).isEqualTo(new Disk("db0", 700, null, null));
    }
}
