package io.shardline.server.stats;

import static java.util.concurrent.TimeUnit.MINUTES;
import static org.assertj.core.api.Assertions.assertThat;

import io.shardline.protocol.CharacterSet;
import io.shardline.routing.lex.Dialect;
import io.shardline.routing.lex.ServerVersion;
import io.shardline.routing.placement.Literal;
import io.shardline.routing.plan.KeySample;
import io.shardline.routing.schema.LogicalTable;
import io.shardline.routing.schema.Topology;
import io.shardline.server.TestTopology;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.Test;

class RecentKeysTest {
    private final Topology topology = TestTopology.of(TestTopology.rules("primary-weight: 0"), "users");
    private final LogicalTable users = topology.database("shop").table("users");
    private final Dialect dialect = new Dialect(CharacterSet.UTF8MB4, Set.of(), ServerVersion.parse("8.0.36"));
    private final RecentKeys keys = new RecentKeys(0);
    private int sampled;

    private void read(long key, long now) {
        int weight = keys.weight(now);
        if (weight > 0) {
            sampled++;
            KeySample sample = new KeySample();
            sample.add(users, List.of(new Literal.Whole(key)), dialect);
            keys.add(sample, weight, false, now);
        }
    }

    @Test
    void aHotKeyStandsOutOfAMillionOthersInASmallSample() {
        // 50,000 statements a second, of which every fifth has the key. The estimate's deviation is about 2%.
        for (int i = 0; i < 2_000_000; i++) {
            read(i % 5 == 0 ? -7 : i, i * 20_000L);
        }
        List<KeyCounts> counts = keys.list(MINUTES.toNanos(1));
        KeyCounts hottest = Collections.max(counts, Comparator.comparingLong(KeyCounts::total));
        assertThat(hottest.use().text()).isEqualTo("-7");
        assertThat(hottest.reads()).isBetween(300_000L, 500_000L);
        assertThat(counts).hasSizeLessThanOrEqualTo(2048);
        assertThat(sampled).isLessThan(2_000_000 / 50);
    }

    @Test
    void lightTrafficIsCountedExactlyAndForgottenWithinTenMinutes() {
        for (int i = 0; i < 60; i++) {
            read(42, i);
        }
        assertThat(keys.list(MINUTES.toNanos(9))).extracting(KeyCounts::reads).containsExactly(60L);
        assertThat(keys.list(MINUTES.toNanos(10))).isEmpty();
    }
}
