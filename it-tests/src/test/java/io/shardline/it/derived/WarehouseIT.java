package io.shardline.it.derived;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.base.Splitter;
import io.shardline.cli.Main;
import io.shardline.config.DatabaseRule;
import io.shardline.config.RulesParser;
import io.shardline.it.harness.Driver;
import io.shardline.it.harness.Sql;
import io.shardline.it.harness.TestCluster;
import io.shardline.it.tools.PackagedShardline;
import io.shardline.local.Account;
import io.shardline.local.ChildProcess;
import io.shardline.local.LocalClusterException;
import io.shardline.local.Ports;
import io.shardline.local.Wait;
import io.shardline.local.Warehouse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.time.LocalTime;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.DisabledIfEnvironmentVariable;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Runs the warehouse demo, and follows docs/warehouse.md through it. */
@DisabledIfEnvironmentVariable(
        named = "SHARDLINE_TEST_BACKEND",
        matches = "docker",
        disabledReason = "the demo runs installed servers")
class WarehouseIT {
    private static final Path PAGE = Path.of("../docs/warehouse.md");
    private static final Duration PATIENCE = Duration.ofMinutes(2);

    /** Statements, perhaps for another user than app; then perhaps the result or error of the last. */
    private static final Pattern STEP =
            Pattern.compile("```sql\n(?:-- as (\\w+)\n)?([^`]+)```\n(?:\n```text\n([^`]+)```)?");

    @RegisterExtension
    final TestCluster cluster = new TestCluster();

    @Test
    void thePageIsTrueAndEachDerivedTableEqualsItsSelect() throws Exception {
        // In this zone it is about noon, so the date holds. The names of such zones have the opposite sign.
        int hours = 12 - LocalTime.now(ZoneOffset.UTC).getHour();
        Map<String, String> environment = Map.of("TZ", "Etc/GMT%+d".formatted(-hours));
        try (ChildProcess demo = PackagedShardline.start(
                        List.of("demo", "--example", "warehouse"), environment, Ports.free(), cluster.scratch());
                Connection reference = cluster.reference().connect()) {
            Wait.until(
                    "the demo is ready",
                    PATIENCE,
                    () -> !demo.running() || demo.output().contains("Ctrl-C"));
            Matcher file = Pattern.compile("Rules: +(\\S+)").matcher(demo.output());
            assertThat(file.find()).as(demo.output()).isTrue();
            DatabaseRule rules = RulesParser.parse(Files.readString(Path.of(file.group(1))), Map.of())
                    .databases()
                    .get(Warehouse.DATABASE);
            Sql.execute(reference, "SET time_zone = '%+03d:00'".formatted(hours));

            try (Connection app = connect(demo, "app")) {
                mirror(app, reference, rules);
                assertThat(rules.derived()).hasSize(8);
                for (String table : rules.derived().keySet()) {
                    assertThat(rows(app, table)).as(table).isNotEmpty().isEqualTo(rows(reference, table));
                }

                followPage(demo);
                Sql.execute(
                        app,
                        demo.output()
                                .lines()
                                .filter(line -> line.matches("  [A-Z].*;"))
                                .toArray(String[]::new));

                mirror(app, reference, rules);
                for (String table : rules.derived().keySet()) {
                    if (table.equals("user_profiles")) {
                        assertThat(Main.commandLine().execute("derived", "refresh", "--rules", file.group(1), table))
                                .isZero();
                    }
                    await(table, rows(reference, table), () -> rows(app, table));
                }
            }
            demo.terminate();
        }
    }

    private static Connection connect(ChildProcess demo, String user) throws SQLException {
        return Driver.MARIADB.connect(demo.port(), new Account(user, "demo"), Warehouse.DATABASE);
    }

    private static void followPage(ChildProcess demo) throws Exception {
        String page = Files.readString(PAGE);
        int steps = 0;
        for (Matcher step = STEP.matcher(page); step.find(); steps++) {
            List<String> statements =
                    Splitter.onPattern(";( *--.*)?\n").omitEmptyStrings().splitToList(step.group(2));
            String last = statements.get(statements.size() - 1);
            String shown = step.group(3);
            try (Connection client = connect(demo, step.group(1) == null ? "app" : step.group(1))) {
                Sql.execute(client, statements.subList(0, statements.size() - 1).toArray(String[]::new));
                if (shown == null) {
                    Sql.execute(client, last);
                } else if (shown.startsWith("ERROR ")) {
                    assertThat(shown)
                            .startsWith("ERROR " + Sql.error(client, last).getErrorCode());
                } else {
                    await(
                            last,
                            shown.lines()
                                    .map(line -> line.replaceAll(" {2,}", "|"))
                                    .toList(),
                            () -> table(client, last));
                }
            }
        }
        assertThat(steps).isEqualTo(Splitter.on("```sql").splitToList(page).size() - 1);
    }

    private static List<String> table(Connection client, String query) throws SQLException {
        try (Statement statement = Sql.verbatim(client)) {
            ResultSet result = statement.executeQuery(query);
            List<String> labels = new ArrayList<>();
            for (int column = 1; column <= result.getMetaData().getColumnCount(); column++) {
                labels.add(result.getMetaData().getColumnLabel(column));
            }
            List<String> lines = new ArrayList<>(List.of(String.join("|", labels)));
            Sql.rows(result).forEach(row -> lines.add(String.join("|", row).replace("null", "NULL")));
            return lines;
        }
    }

    /** Derived tables trail their sources. */
    private static void await(String what, List<String> expected, Callable<List<String>> actual) throws Exception {
        try {
            Wait.until(what, PATIENCE, () -> actual.call().equals(expected));
        } catch (LocalClusterException late) {
            assertThat(actual.call()).as(what).containsExactlyElementsOf(expected);
        }
    }

    /** Copies the sources to one server, and has that compute the derived tables from them. */
    private static void mirror(Connection app, Connection reference, DatabaseRule rules) throws SQLException {
        Sql.execute(reference, "DROP SCHEMA IF EXISTS mirror", "CREATE SCHEMA mirror", "USE mirror");
        for (String table : rules.tables().keySet()) {
            if (rules.derived().containsKey(table)) {
                Sql.execute(
                        reference,
                        "CREATE TABLE " + table + " AS "
                                + rules.derived().get(table).select());
                continue;
            }
            String values = Sql.rows(app, "SELECT * FROM " + table).stream()
                    .map(row -> row.stream()
                            .map(value -> value == null ? "NULL" : "'" + value + "'")
                            .collect(Collectors.joining(",", "(", ")")))
                    .collect(Collectors.joining(","));
            Sql.execute(
                    reference,
                    Sql.rows(app, "SHOW CREATE TABLE " + table).get(0).get(1),
                    "INSERT INTO " + table + " VALUES " + values);
        }
    }

    private static List<String> rows(Connection connection, String table) throws SQLException {
        return Sql.lines(connection, "SELECT * FROM " + table).stream().sorted().toList();
    }
}
