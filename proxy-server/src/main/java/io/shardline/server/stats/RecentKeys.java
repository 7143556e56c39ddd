package io.shardline.server.stats;

import io.shardline.routing.plan.KeySample;
import java.util.List;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;

/**
 * One loop's most used shard keys of the last five to ten minutes.
 *
 * <p>In each second it looks at the first 64 statements, then at ever fewer: about 500 of 60,000. Each that it looks
 * at stands for those that it passed over.
 */
final class RecentKeys {
    private static final int CAPACITY = 2048;
    private static final int ALWAYS_SAMPLED = 64;
    private static final long SECOND = TimeUnit.SECONDS.toNanos(1);
    private static final long PERIOD = TimeUnit.MINUTES.toNanos(5);

    private Heaviest<KeySample.Identity, KeyCounts> current = empty();
    private Heaviest<KeySample.Identity, KeyCounts> previous = empty();
    private long periodStart;
    private long secondStart;
    private int inThisSecond;
    private int stride = 1;
    private int toPass;

    RecentKeys(long now) {
        periodStart = now;
        secondStart = now;
    }

    private static Heaviest<KeySample.Identity, KeyCounts> empty() {
        return new Heaviest<>(CAPACITY, KeyCounts::total);
    }

    /** How many statements the one that begins now stands for; 0 if it is passed over. */
    int weight(long now) {
        if (now - secondStart >= SECOND) {
            secondStart = now;
            inThisSecond = 0;
            stride = 1;
            toPass = 0;
        }
        inThisSecond++;
        if (toPass-- > 0) {
            return 0;
        }
        int weight = stride;
        stride = 1 + inThisSecond / ALWAYS_SAMPLED;
        // A fixed gap could fall in step with a client's cycle of statements.
        toPass = ThreadLocalRandom.current().nextInt(2 * stride - 1);
        return weight;
    }

    void add(KeySample sample, int weight, boolean write, long now) {
        age(now);
        sample.uses().forEach((identity, use) -> {
            KeyCounts seen = new KeyCounts(identity, use, write ? 0 : weight, write ? weight : 0);
            KeyCounts known = current.get(identity);
            current.put(identity, known == null ? seen : known.plus(seen));
        });
    }

    private void age(long now) {
        long periods = (now - periodStart) / PERIOD;
        if (periods > 0) {
            previous = periods == 1 ? current : empty();
            current = empty();
            periodStart += periods * PERIOD;
        }
    }

    /** A key can be listed twice. */
    List<KeyCounts> list(long now) {
        age(now);
        return Stream.concat(previous.values().stream(), current.values().stream())
                .toList();
    }
}
