package io.shardline.routing;

import static org.assertj.core.api.Assertions.assertThat;

import io.shardline.protocol.SqlException;
import io.shardline.routing.plan.Route;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Holds the plans in {@code src/test/plans}: each statement is followed by its EXPLAIN ROUTE, indented. A statement
 * that starts with {@code ?} shows only its physical tables. {@code -Dplans.update} rewrites the files, for review.
 */
class GoldenPlanTest {
    private static final String INDENT = "    ";

    private final TestRouter router = new TestRouter();

    @ParameterizedTest
    @ValueSource(strings = {"pruning", "syntax", "joins", "subqueries", "rewriting", "writes", "refusals"})
    void plansAreAsRecorded(String name) throws IOException {
        Path file = Path.of("src/test/plans", name + ".txt");
        List<String> recorded = Files.readAllLines(file);
        List<String> actual = new ArrayList<>();
        for (String line : recorded) {
            if (!line.startsWith(INDENT)) {
                actual.add(line);
                if (!line.isBlank() && !line.startsWith("#")) {
                    explain(line).forEach(row -> actual.add(INDENT + row));
                }
            }
        }
        if (Boolean.getBoolean("plans.update")) {
            Files.write(file, actual);
        } else {
            assertThat(String.join("\n", actual)).isEqualTo(String.join("\n", recorded));
        }
    }

    private List<String> explain(String line) {
        boolean brief = line.startsWith("? ");
        try {
            List<List<String>> rows =
                    ((Route.Rows) router.route("EXPLAIN ROUTE " + line.substring(brief ? 2 : 0))).rows();
            return brief
                    ? List.of(rows.stream()
                            .filter(row -> row.get(1) != null)
                            .map(row -> row.get(2))
                            .collect(Collectors.joining(" | ", rows.get(0).get(0) + ": ", "")))
                    : rows.stream()
                            .map(row -> row.get(0) + (row.get(1) == null ? "" : " " + row.get(1)) + ": " + row.get(3))
                            .toList();
        } catch (SqlException error) {
            return List.of("error " + error.code() + ": " + error.getMessage());
        }
    }
}
