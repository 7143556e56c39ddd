package io.shardline.server.id;

import static io.shardline.server.id.SnowflakeCounter.EPOCH_MILLIS;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.Arrays;
import java.util.SplittableRandom;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SnowflakeCounterTest {
    private static final long START = EPOCH_MILLIS + 1000;

    private final SplittableRandom random = new SplittableRandom(1);
    private final SnowflakeCounter counter = new SnowflakeCounter(5, 0, random);

    @Test
    void theLayoutIsFixed() {
        assertThat(counter.take(1_704_067_201_000L, 4096)).isEqualTo(4_194_324_480L);
        assertThat(new SnowflakeCounter(1023, 0, random).take(SnowflakeCounter.LAST_MILLIS, 4096))
                .isEqualTo(Long.MAX_VALUE - 4095);
    }

    @Test
    void runsNeverOverlapOrLeaveTheirWorkerWhileTheClockJitters() {
        long now = START;
        long end = 0;
        for (int i = 0; i < 100_000; i++) {
            now += random.nextInt(-2, 3);
            int count = 1 + random.nextInt(random.nextBoolean() ? 10 : 4096);
            now += counter.millisToWait(now, count);
            long first = counter.take(now, count);
            assertThat(first).isGreaterThanOrEqualTo(end);
            end = first + count;
            assertThat((end - 1) >> 12).isEqualTo((now - EPOCH_MILLIS) << 10 | 5);
        }
    }

    @Test
    void aNewHolderOfTheWorkerStartsAfterTheLastMillisecondUsed() {
        SnowflakeCounter successor = new SnowflakeCounter(5, START, random);
        assertThat(successor.millisToWait(START - 40, 1)).isEqualTo(41);
        assertThat(successor.millisToWait(START + 1, 1)).isZero();
    }

    @ParameterizedTest
    @ValueSource(ints = {2, 3, 4, 5, 8, 10, 16, 64})
    void oneInsertASecondSpreadsEvenlyUnderMod(int tables) {
        int[] rows = new int[tables];
        for (int second = 0; second < 1000 * tables; second++) {
            rows[(int) (counter.take(START + second * 1000L, 1) % tables)]++;
        }
        assertThat(Arrays.stream(rows)).allMatch(count -> count > 880 && count < 1120);
    }
}
