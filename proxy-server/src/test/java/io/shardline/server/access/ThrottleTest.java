package io.shardline.server.access;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.net.InetAddresses;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class ThrottleTest {
    private static final Throttle.Source GUESSER = source("2001:db8::1", "app");

    private final AtomicLong nanos = new AtomicLong();
    private final Throttle throttle = new Throttle(nanos::get);

    private static Throttle.Source source(String address, String user) {
        return Throttle.Source.of(InetAddresses.forString(address), user);
    }

    private long delayAfterFailure() {
        throttle.failed(GUESSER);
        return throttle.delay(GUESSER).toMillis();
    }

    @Test
    void theDelayGrowsToASecondAndEndsAMinuteAfterTheLastFailure() {
        assertThat(IntStream.range(0, 10).mapToLong(i -> delayAfterFailure()))
                .containsExactly(0L, 0L, 0L, 0L, 125L, 250L, 500L, 1000L, 1000L, 1000L);

        nanos.addAndGet(Duration.ofSeconds(61).toNanos());

        assertThat(throttle.delay(GUESSER)).isZero();
    }

    @Test
    void onlyThatUserFromThatNetworkWaits() {
        IntStream.range(0, Throttle.FREE_FAILURES).forEach(i -> throttle.failed(GUESSER));

        assertThat(throttle.delay(source("2001:db8::2", "app"))).isPositive();
        assertThat(throttle.turn(source("2001:db8:0:1::1", "app"), Runnable::run))
                .isCompleted();
        assertThat(throttle.turn(source("2001:db8::1", "ops"), Runnable::run)).isCompleted();
    }

    @Test
    void moreConnectionsBuyNoMoreGuesses() {
        IntStream.range(0, Throttle.FREE_FAILURES).forEach(i -> throttle.failed(GUESSER));
        for (int i = 0; i < Throttle.MAX_WAITING; i++) {
            assertThat(throttle.turn(GUESSER, neverRun -> {})).isNotDone();
        }

        assertThatThrownBy(() -> throttle.turn(GUESSER, Runnable::run))
                .hasMessageContaining("Too many logins as 'app'");
    }
}
