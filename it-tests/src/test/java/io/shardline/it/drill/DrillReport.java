package io.shardline.it.drill;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** A Markdown table with a row for each drill. */
final class DrillReport {
    private final List<String> rows = new ArrayList<>();

    void add(String... cells) {
        rows.add("| " + String.join(" | ", cells) + " |");
    }

    void write(Path file, String serverVersion) throws IOException {
        Files.writeString(file, """
                # Drill report

                %d cores (%s), server %s.

                | Fault | Times | Transfers committed | Outcome unknown | Errors that clients saw | Slowest recovery \
                | Metrics | Result |
                |---|---|---|---|---|---|---|---|
                %s
                """.formatted(
                        Runtime.getRuntime().availableProcessors(),
                        System.getProperty("os.arch"),
                        serverVersion,
                        String.join("\n", rows)));
    }
}
