package io.shardline.routing;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;

import io.shardline.protocol.SqlException;
import io.shardline.routing.lex.Tokens;
import io.shardline.routing.plan.Route;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Holds the plans in {@code src/test/plans}: each statement is followed by its EXPLAIN ROUTE, indented. A statement
 * that starts with {@code ?} shows only its physical tables. {@code -Dplans.update} rewrites the files, for review.
 */
class GoldenPlanTest {
    private static final String INDENT = "    ";
    private static final String BRIEF = "? ";

    private final TestRouter router = new TestRouter();

    static List<Path> files() throws IOException {
        try (Stream<Path> files = Files.list(Path.of("src/test/plans"))) {
            return files.sorted().toList();
        }
    }

    @ParameterizedTest
    @MethodSource("files")
    void plansAreAsRecorded(Path file) throws IOException {
        List<String> recorded = Files.readAllLines(file);
        List<String> actual = new ArrayList<>();
        for (String line : recorded) {
            if (!line.startsWith(INDENT)) {
                actual.add(line);
                if (isStatement(line)) {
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

    @ParameterizedTest
    @MethodSource("files")
    void damagedStatementsGetAnErrorOrAPlan(Path file) throws IOException {
        Random random = new Random(Long.getLong("random.seed", 1));
        for (String line : Files.readAllLines(file).stream()
                .filter(GoldenPlanTest::isStatement)
                .toList()) {
            Tokens tokens = router.lex(line.startsWith(BRIEF) ? line.substring(BRIEF.length()) : line);
            for (int round = 0; round < Integer.getInteger("random.rounds", 12); round++) {
                int cut = 1 + random.nextInt(tokens.count());
                int resume = random.nextBoolean() ? cut + 1 : random.nextInt(tokens.count() + 1);
                String damaged = tokens.source(0, cut) + " " + tokens.source(resume, tokens.count());
                assertThatCode(() -> explain(damaged)).as(damaged).doesNotThrowAnyException();
            }
        }
    }

    private static boolean isStatement(String line) {
        return !line.isBlank() && !line.startsWith("#") && !line.startsWith(INDENT);
    }

    private List<String> explain(String line) {
        boolean brief = line.startsWith(BRIEF);
        try {
            List<List<String>> rows =
                    ((Route.Rows) router.route("EXPLAIN ROUTE " + line.substring(brief ? BRIEF.length() : 0))).rows();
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
