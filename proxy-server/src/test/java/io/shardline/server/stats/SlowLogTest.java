package io.shardline.server.stats;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.time.Instant;
import java.util.concurrent.Semaphore;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class SlowLogTest {
    @Test
    void forMySqlAnEntryHasItsHeaderLines() {
        SlowQuery query = new SlowQuery(
                Instant.parse("2030-05-06T07:08:09.5Z"),
                new Trace.Origin(12, "a b", "::1"),
                "my shop",
                "SELECT ?",
                new Outcome(Tier.MERGE, 4, 2_500_000_000L, 3, 0, 1317));
        assertThat(query.entry(false)).isEqualTo("""
                # Time: 2030-05-06T07:08:09.500000Z
                # User@Host: a_b[a_b] @ ::1 [::1]  Id: 12
                # Query_time: 2.500000  Lock_time: 0.000000  Rows_sent: 3  Rows_examined: 0  \
                Rows_affected: 0  Errno: 1317  Tier: merge  Shards: 4
                use `my shop`;
                SET timestamp=1904281687;
                SELECT ?;
                """);
    }

    @Test
    void aStalledWriterHoldsUpNobodyAndItsLossesAreCounted(@TempDir Path directory) {
        Semaphore stall = new Semaphore(0);
        Path file = directory.resolve("slow.log");
        try (SlowLog log = new SlowLog()) {
            log.append(file, () -> {
                stall.acquireUninterruptibly();
                return "";
            });
            for (int i = 0; i < 3000; i++) {
                log.append(file, () -> "");
            }
            assertThat(log.dropped()).isEqualTo(3000 - 2048);
            stall.release();
        }
    }
}
