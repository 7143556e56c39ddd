package io.shardline.it.reshard;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;

/** A Markdown table with a row for each scenario that passed. */
final class StallReport {
    private final List<String> rows = new ArrayList<>();

    /** @param before the slowest statement of the same clients before the move */
    void add(String scenario, int writes, Duration before, Duration during, String serverVersion) throws IOException {
        String row = "| %s | %,d | %,d ms | %,d ms |".formatted(scenario, writes, before.toMillis(), during.toMillis());
        System.out.println(row);
        rows.add(row);
        Files.createDirectories(Path.of("target"));
        Files.writeString(Path.of("target/reshard-report.md"), """
                # Resharding report

                %d cores (%s), server %s. In each scenario below, every acknowledged write was present, and no client \
                got an error or a stale row.

                | Scenario | Writes acknowledged | Longest stall before | Longest stall during |
                |---|---:|---:|---:|
                %s
                """.formatted(
                        Runtime.getRuntime().availableProcessors(),
                        System.getProperty("os.arch"),
                        serverVersion,
                        String.join("\n", rows)));
    }
}
