package io.shardline.it.merge;

import static org.assertj.core.api.Assertions.assertThat;

import io.shardline.it.harness.Sql;
import io.shardline.it.harness.TestCluster;
import io.shardline.it.harness.TestProxy;
import io.shardline.it.harness.TestRules;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.HashSet;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Pages far into a result. Table {@code even} deals its rows in turn; in {@code skewed}, one shard has none. */
class PagesIT {
    private static final int ROWS = 16_000;
    private static final int PADDING = 200;
    private static final List<String> NAMES = List.of("a", "A ", "á", "b", "ss", "ß", "张", "Z");

    @RegisterExtension
    static final TestCluster cluster = new TestCluster();

    private static Connection sharded;
    private static Connection single;

    @BeforeAll
    static void load() throws SQLException {
        TestProxy proxy = cluster.proxy(TestRules.fourShards("""
                layouts:
                  four: {function: mod, shards: [s0, s1, s2, s3]}
                tables:
                  even: {layout: four, key: id}
                  skewed: {layout: four, key: era}
                """));
        sharded = proxy.connect();
        single = cluster.reference().connect();
        Sql.execute(single, "CREATE SCHEMA shop", "USE shop");
        Random random = new Random(1);
        String rows = IntStream.range(0, ROWS)
                .mapToObj(id -> "(%d, %d, %s, %d, '%s%d', FROM_UNIXTIME(%d), REPEAT('x', %d))"
                        .formatted(
                                id,
                                id < 9_000 ? 0 : id < 15_000 ? 1 : 2,
                                random.nextInt(3) == 0 ? "NULL" : random.nextInt(2_000) + ".5",
                                random.nextInt(3),
                                NAMES.get(random.nextInt(NAMES.size())),
                                random.nextInt(300),
                                1_700_000_000 + random.nextInt(5_000),
                                PADDING))
                .collect(Collectors.joining(", "));
        for (String table : List.of("even", "skewed")) {
            for (Connection connection : List.of(sharded, single)) {
                Sql.execute(connection, """
                        CREATE TABLE %s (id INT NOT NULL, era INT NOT NULL, amount DECIMAL(8,1), few INT NOT NULL,
                          name VARCHAR(8) NOT NULL, at TIMESTAMP NULL, pad VARCHAR(255), PRIMARY KEY (id, era), KEY (few, id)
                        ) CHARSET utf8mb4 COLLATE utf8mb4_general_ci""".formatted(table), "INSERT INTO " + table + " VALUES " + rows);
            }
        }
    }

    @AfterAll
    static void disconnect() throws SQLException {
        sharded.close();
        single.close();
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "ORDER BY id",
                "ORDER BY id DESC",
                "ORDER BY amount, id",
                "ORDER BY amount DESC, id",
                "ORDER BY few, id DESC",
                "ORDER BY name DESC, id",
                "ORDER BY at, id",
                "ORDER BY era, 2, id",
                "WHERE few = 0 OR id IN (5, 6) OR few = 1 ORDER BY -id"
            })
    void aDeepPageAndItsFoundRowsAreOneServers(String clauses) throws SQLException {
        for (String table : List.of("even", "skewed")) {
            for (int offset : List.of(5_300, 10_650, ROWS - 4, ROWS + 1, 10 * ROWS)) {
                assertSame("SELECT id, amount, name FROM %s %s LIMIT %d, 9".formatted(table, clauses, offset));
            }
        }
    }

    @Test
    void aDeepPageCountsAllRowsAndSeesItsTransactionsChanges() throws SQLException {
        assertSame("SELECT SQL_CALC_FOUND_ROWS id FROM even WHERE few < 2 ORDER BY name, id LIMIT 5 OFFSET 7000");
        for (Connection connection : List.of(sharded, single)) {
            Sql.execute(connection, "BEGIN", "DELETE FROM even WHERE id < 900 AND id % 4 = 1");
        }
        assertSame("SELECT id FROM even ORDER BY id LIMIT 8000, 5");
        Sql.execute(sharded, "ROLLBACK");
        Sql.execute(single, "ROLLBACK");
    }

    @ParameterizedTest
    @ValueSource(strings = {"even", "skewed", "even ORDER BY few"})
    void pagesWithoutATotalOrderStillCoverEveryRowOnce(String clauses) throws SQLException {
        Set<String> ids = new HashSet<>();
        for (int offset = 0; offset < ROWS; offset += 3_000) {
            ids.addAll(Sql.column(sharded, "SELECT id FROM %s LIMIT %d, 3000".formatted(clauses, offset)));
        }
        assertThat(ids).hasSize(ROWS);
    }

    @ParameterizedTest
    @ValueSource(strings = {"even ORDER BY id", "skewed ORDER BY id", "even ORDER BY name, id", "skewed"})
    void theSkippedRowsStayOnTheShards(String clauses) throws SQLException {
        long before = status("Bytes_sent");
        assertThat(Sql.rows(sharded, "SELECT * FROM " + clauses + " LIMIT 15000, 20"))
                .hasSize(20);
        assertThat(status("Bytes_sent") - before).isLessThan(15_000L * PADDING / 10);
    }

    @Test
    void evenSharesAreSkippedInOnePass() throws SQLException {
        long before = status("Handler_read_next");
        assertSame("SELECT * FROM even ORDER BY id LIMIT 12000, 20");
        assertThat(status("Handler_read_next") - before).isBetween(12_000L, 15_000L);
    }

    @Test
    void aKeysetPageReadsOnePageOnEachShard() throws SQLException {
        long before = status("Handler_read_next") + status("Handler_read_prev");
        assertSame("SELECT id, few FROM even WHERE (few, id) > (1, 9000) ORDER BY few, id LIMIT 20");
        assertSame("SELECT id, few FROM even WHERE (1, 9000) >= (few, id) ORDER BY few DESC, id DESC LIMIT 20");
        // The proxy's own upkeep reads a few rows too.
        assertThat(status("Handler_read_next") + status("Handler_read_prev") - before)
                .isLessThan(2 * 4 * 20 + 100);
    }

    private static long status(String name) {
        return Stream.of(cluster.db0(), cluster.db1())
                .mapToLong(server -> {
                    try (Connection connection = server.connect()) {
                        return Long.parseLong(Sql.rows(connection, "SHOW GLOBAL STATUS LIKE '" + name + "'")
                                .get(0)
                                .get(1));
                    } catch (SQLException e) {
                        throw new IllegalStateException(e);
                    }
                })
                .sum();
    }

    private static void assertSame(String query) throws SQLException {
        assertThat(Sql.rows(sharded, query)).as(query).isEqualTo(Sql.rows(single, query));
        assertThat(Sql.value(sharded, "SELECT FOUND_ROWS()"))
                .as(query)
                .isEqualTo(Sql.value(single, "SELECT FOUND_ROWS()"));
    }
}
