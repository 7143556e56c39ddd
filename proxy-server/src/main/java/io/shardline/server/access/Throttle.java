package io.shardline.server.access;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import com.github.benmanes.caffeine.cache.Ticker;
import io.shardline.protocol.ErrorCode;
import java.net.InetAddress;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.Arrays;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;

/**
 * Slows down the guessing of one user's password from one address. Nobody is locked out: the right password still
 * works there, after the same delay, since an earlier answer would give it away.
 */
final class Throttle {
    static final int FREE_FAILURES = 5;
    static final int MAX_WAITING = 128;

    private static final Duration FIRST_DELAY = Duration.ofMillis(125);
    private static final int MAX_DOUBLINGS = 3;
    private static final Duration MEMORY = Duration.ofMinutes(1);
    private static final int MAX_SOURCES = 50_000;

    /** @param network an IPv4 address, or the /64 that an IPv6 host can choose its addresses from */
    record Source(long network, String user) {
        static Source of(InetAddress address, String user) {
            return new Source(
                    ByteBuffer.wrap(Arrays.copyOf(address.getAddress(), Long.BYTES))
                            .getLong(),
                    user);
        }
    }

    private record Failures(int count, AtomicInteger waiting) {}

    private final Cache<Source, Failures> recent;

    Throttle(Ticker clock) {
        this.recent = Caffeine.newBuilder()
                .ticker(clock)
                .expireAfterWrite(MEMORY)
                .maximumSize(MAX_SOURCES)
                .build();
    }

    /** Returns the source's number of failures. A success clears none, or an application beside the guesser would. */
    int failed(Source source) {
        return recent.asMap()
                .merge(
                        source,
                        new Failures(1, new AtomicInteger()),
                        (old, first) -> new Failures(old.count() + 1, old.waiting()))
                .count();
    }

    Duration delay(Source source) {
        Failures failures = recent.getIfPresent(source);
        return failures == null || failures.count() < FREE_FAILURES
                ? Duration.ZERO
                : FIRST_DELAY.multipliedBy(1L << Math.min(failures.count() - FREE_FAILURES, MAX_DOUBLINGS));
    }

    /** Completes when the source may have a password checked: at once, or later on {@code executor}. */
    CompletableFuture<Void> turn(Source source, Executor executor) {
        Failures failures = recent.getIfPresent(source);
        Duration delay = delay(source);
        if (failures == null || delay.isZero()) {
            return CompletableFuture.completedFuture(null);
        }
        // Otherwise more connections would buy more guesses.
        if (failures.waiting().getAndUpdate(count -> Math.min(count + 1, MAX_WAITING)) == MAX_WAITING) {
            throw ErrorCode.TOO_MANY_FAILED_LOGINS.exception(source.user());
        }
        return CompletableFuture.runAsync(
                failures.waiting()::decrementAndGet,
                CompletableFuture.delayedExecutor(delay.toNanos(), TimeUnit.NANOSECONDS, executor));
    }
}
