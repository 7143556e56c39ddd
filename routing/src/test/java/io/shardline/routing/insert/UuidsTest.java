package io.shardline.routing.insert;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class UuidsTest {
    private final AtomicLong clock = new AtomicLong(0x017F22E279B0L);
    private final Uuids uuids = new Uuids(clock::get);

    @Test
    void theLayoutIsVersionSeven() {
        UUID uuid = uuids.generate();
        assertThat(uuid.toString()).startsWith("017f22e2-79b0-7000-");
        assertThat(uuid.variant()).isEqualTo(2);
        assertThat(new Uuids(clock::get).generate()).isNotEqualTo(uuid);
    }

    @Test
    void theyAscendPastAFullCounterAndAStepBack() {
        List<String> texts =
                Stream.generate(() -> uuids.generate().toString()).limit(5000).toList();
        assertThat(texts).isSorted().doesNotHaveDuplicates();
        clock.addAndGet(-60_000);
        assertThat(uuids.generate().toString()).isGreaterThan(texts.get(4999));
    }
}
