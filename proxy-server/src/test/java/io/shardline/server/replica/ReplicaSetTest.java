package io.shardline.server.replica;

import static io.shardline.server.replica.WriteClocks.NEVER;
import static org.assertj.core.api.Assertions.assertThat;

import io.shardline.catalog.flavor.FilePosition;
import io.shardline.config.Address;
import io.shardline.config.ReadMode;
import io.shardline.config.ServerRule;
import io.shardline.server.TestTopology;
import io.shardline.server.replica.PositionHistory.Progress;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class ReplicaSetTest {
    private static final long SECOND = 1_000_000_000L;
    private static final long NOW = 100 * SECOND;

    private final PositionHistory history = new PositionHistory();

    ReplicaSetTest() {
        for (int second = 80; second <= 100; second++) {
            history.add(new Progress(new FilePosition("binlog", 1, second), 1), second * SECOND);
        }
    }

    private ReplicaSet.Member replica(int port, int weight, int completeThroughSecond) {
        Replica replica = new Replica(new Address("replica", port), history, 0);
        replica.reached(new Progress(new FilePosition("binlog", 1, completeThroughSecond), 1));
        replica.passedCheck(NOW);
        return new ReplicaSet.Member(replica, weight);
    }

    private static ReplicaSet set(String settings, ReplicaSet.Member... members) {
        ServerRule rule =
                TestTopology.rules("max-lag: 5s, " + settings).servers().get("db0");
        return new ReplicaSet(rule, List.of(members));
    }

    private static Map<Integer, Long> draws(ReplicaSet set, long required) {
        return Stream.generate(
                        () -> Objects.requireNonNull(set.draw(required, NOW)).port())
                .limit(60_000)
                .collect(Collectors.groupingBy(Function.identity(), Collectors.counting()));
    }

    @Test
    void readsAreSharedByWeightAmongThePrimaryAndCompleteReplicas() {
        ReplicaSet set =
                set("primary-weight: 1", replica(1, 2, 100), replica(2, 3, 100), replica(3, 9, 97), replica(4, 0, 100));
        Map<Integer, Long> draws = draws(set, 98 * SECOND);
        assertThat(draws).containsOnlyKeys(3306, 1, 2);
        assertThat(draws.get(3306)).isBetween(9_000L, 11_000L);
        assertThat(draws.get(1)).isBetween(19_000L, 21_000L);
        assertThat(draws.get(2)).isBetween(29_000L, 31_000L);
    }

    @Test
    void aSampleFromTheMomentOfTheWriteDoesNotProveIt() {
        ReplicaSet set = set("primary-weight: 0", replica(1, 1, 99));
        assertThat(set.draw(99 * SECOND, NOW)).isNull();
        assertThat(draws(set, 99 * SECOND - 1)).containsOnlyKeys(1);
    }

    @Test
    void laggingSilentAndFailedReplicasAreOutEvenForEventualReads() {
        assertThat(set("primary-weight: 0", replica(1, 1, 94)).draw(NEVER, NOW)).isNull();

        ReplicaSet.Member member = replica(1, 1, 100);
        ReplicaSet set = set("primary-weight: 0", member);
        assertThat(set.draw(NEVER, NOW + 3 * SECOND)).isNull();

        member.replica().lostConnection(NOW);
        member.replica().passedCheck(NOW + 1);
        assertThat(set.draw(NEVER, NOW + 2)).isNull();
        member.replica().passedCheck(NOW + SECOND);
        assertThat(set.draw(NEVER, NOW + SECOND)).isEqualTo(member.replica().address());
    }

    @Test
    void eachModeRequiresItsOwnWrites() {
        ReplicaSet set = set("pin-window: 2s");
        long own = 90 * SECOND;
        long foreign = 95 * SECOND;
        assertThat(set.required(ReadMode.EVENTUAL, own, foreign, NOW)).isEqualTo(NEVER);
        assertThat(set.required(ReadMode.PINNED, own, foreign, NOW)).isEqualTo(own);
        assertThat(set.required(ReadMode.FRESH, own, foreign, NOW)).isEqualTo(foreign);
        assertThat(set.required(ReadMode.PRIMARY, own, foreign, NOW)).isEqualTo(Long.MAX_VALUE);
    }

    @Test
    void thePinWindowHoldsReadsEvenIfTheReplicaHasCaughtUp() {
        ReplicaSet set = set("pin-window: 2s");
        assertThat(set.required(ReadMode.PINNED, 99 * SECOND, NEVER, NOW)).isEqualTo(Long.MAX_VALUE);
        assertThat(set.required(ReadMode.FRESH, 99 * SECOND, NEVER, NOW)).isEqualTo(Long.MAX_VALUE);
        assertThat(set.required(ReadMode.EVENTUAL, 99 * SECOND, NEVER, NOW)).isEqualTo(NEVER);
    }
}
