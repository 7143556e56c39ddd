package io.shardline.it;

import static org.assertj.core.api.Assertions.assertThat;

import io.shardline.it.harness.Sql;
import io.shardline.it.harness.TestCluster;
import io.shardline.it.harness.TestRules;
import io.shardline.protocol.ErrorCode;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.function.Supplier;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Seeded random statements, each of which must do what it does on one server, or be refused. */
class RandomStatementsIT {
    private static final long SEED = Long.getLong("random.seed", 1);
    private static final int QUERIES = Integer.getInteger("random.queries", 1200);
    private static final int ROWS = 14;
    private static final Set<Integer> REFUSALS =
            Set.of(ErrorCode.UNSUPPORTED.code(), ErrorCode.UNSUPPORTED_ACROSS_SHARDS.code());

    @RegisterExtension
    static final TestCluster cluster = new TestCluster();

    private static Connection proxy;
    private static Connection reference;

    private interface Outcome {
        List<String> of(Connection connection, String sql) throws SQLException;
    }

    @BeforeAll
    static void createTables() throws SQLException {
        proxy = cluster.proxy(TestRules.fourShards("""
                layouts:
                  one: {function: mod, shards: [s0, s1, s2, s3]}
                  other: {function: hash, shards: [s1, s2], tables-per-shard: 2}
                tables:
                  a: {layout: one, key: k}
                  b: {layout: one, key: k}
                  c: {layout: one, key: k}
                  m: {layout: other, key: k}
                  r: {broadcast: true}
                """)).connect();
        reference = cluster.reference().connect();
        Sql.execute(reference, "CREATE SCHEMA shop", "USE shop");
        Random random = new Random(SEED);
        for (String table : RandomStatements.TABLES) {
            boolean nullKeys = table.equals("b") || table.equals("r");
            List<String> rows = new ArrayList<>();
            for (int row = 0; row < ROWS; row++) {
                rows.add("(" + value(random, nullKeys) + ", " + value(random, true) + ", " + value(random, true) + ")");
            }
            for (Connection side : List.of(proxy, reference)) {
                Sql.execute(
                        side,
                        "CREATE TABLE " + table + " (k INT " + (nullKeys ? "" : "NOT NULL") + ", v INT, w INT)",
                        "INSERT INTO " + table + " VALUES " + String.join(", ", rows));
            }
        }
    }

    private static String value(Random random, boolean nullable) {
        return nullable && random.nextInt(5) == 0
                ? "NULL"
                : String.valueOf(random.nextInt(RandomStatements.VALUES - 1));
    }

    @AfterAll
    static void disconnect() throws SQLException {
        proxy.close();
        reference.close();
    }

    @Test
    void queriesGiveOneServersRows() throws SQLException {
        compare(new RandomStatements(SEED)::query, QUERIES, RandomStatementsIT::sorted);
    }

    @Test
    void writesLeaveOneServersRows() throws SQLException {
        compare(new RandomStatements(SEED)::write, QUERIES / 8, (connection, sql) -> {
            Sql.execute(connection, "BEGIN");
            try {
                List<String> outcome = new ArrayList<>(List.of(Sql.update(connection, sql) + " rows"));
                // Each key is looked up where it belongs, and each shard's copy of r is read.
                for (String table : List.of("a", "b", "m", "n")) {
                    outcome.addAll(sorted(connection, "SELECT * FROM " + table + " WHERE k IN (0, 1, 2, 3, 4, 5, 6)"));
                }
                outcome.addAll(sorted(connection, "SELECT c.k, COUNT(*), SUM(r.w) FROM c, r GROUP BY c.k"));
                return outcome;
            } finally {
                Sql.execute(connection, "ROLLBACK");
            }
        });
    }

    private static List<String> sorted(Connection connection, String query) throws SQLException {
        return Sql.lines(connection, query).stream().sorted().toList();
    }

    private static void compare(Supplier<String> statements, int count, Outcome outcome) throws SQLException {
        int answered = 0;
        List<String> wrong = new ArrayList<>();
        for (int i = 0; i < count; i++) {
            String sql = statements.get();
            List<String> actual = orError(outcome, proxy, sql);
            if (REFUSALS.stream().noneMatch(code -> actual.equals(error(code)))) {
                answered++;
                if (!actual.equals(orError(outcome, reference, sql))) {
                    wrong.add(sql);
                }
            }
        }
        assertThat(wrong)
                .as("statements with another outcome than on one server")
                .isEmpty();
        assertThat(answered).as("statements that were not refused").isGreaterThan(count / 3);
    }

    private static List<String> orError(Outcome outcome, Connection connection, String sql) {
        try {
            return outcome.of(connection, sql);
        } catch (SQLException e) {
            return error(e.getErrorCode());
        }
    }

    private static List<String> error(int code) {
        return List.of("error " + code);
    }
}
