package io.shardline.server.replica;

import static io.shardline.server.replica.WriteClocks.NEVER;
import static org.assertj.core.api.Assertions.assertThat;

import io.shardline.catalog.flavor.FilePosition;
import io.shardline.server.replica.PositionHistory.Progress;
import io.shardline.server.replica.PositionHistory.Standing;
import org.junit.jupiter.api.Test;

class PositionHistoryTest {
    private final PositionHistory history = new PositionHistory();

    private static Progress at(long sequence, long beat) {
        return new Progress(new FilePosition("binlog", 1, sequence), beat);
    }

    @Test
    void aReplicaIsCompleteThroughTheLastSampleItCovers() {
        history.add(at(10, 1), 100);
        history.add(at(10, 1), 200);
        history.add(at(20, 1), 300);
        history.add(at(20, 1), 400);
        assertThat(history.standingOf(at(9, 1))).isEqualTo(new Standing(NEVER, 100));
        assertThat(history.standingOf(at(19, 1))).isEqualTo(new Standing(200, 300));
        assertThat(history.standingOf(at(20, 1))).isEqualTo(new Standing(400, Standing.CAUGHT_UP));
    }

    @Test
    void aReplicaOfAnotherServerIsNeverCompleteHoweverHighItsPosition() {
        history.add(at(10, 1), 100);
        assertThat(history.standingOf(at(5000, 0)).completeThrough()).isEqualTo(NEVER);
    }

    @Test
    void afterTheLogIsResetOnlyANewBeatCounts() {
        history.add(at(500, 7), 100);
        history.add(at(2, 7), 200);
        history.add(at(3, 7), 300);
        assertThat(history.standingOf(at(500, 7)).completeThrough()).isEqualTo(NEVER);
        assertThat(history.standingOf(at(4, 8)).completeThrough()).isEqualTo(300);
    }

    @Test
    void thinningNeverOverstatesAndKeepsEveryLagWithinAThird() {
        int samples = 50_000;
        for (int i = 1; i <= samples; i++) {
            history.add(at(i, 1), i * 1000L);
        }
        for (int lag = 1; lag < samples; lag += 1 + lag / 10) {
            long truth = (samples - lag) * 1000L;
            assertThat(history.standingOf(at(samples - lag, 1)).completeThrough())
                    .isBetween(truth - lag * 1000L / 3, truth);
        }
    }
}
