package io.shardline.it.merge;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import io.shardline.it.harness.AutumnZone;
import io.shardline.it.harness.Reply;
import io.shardline.it.harness.Sql;
import io.shardline.it.harness.TestCluster;
import io.shardline.it.harness.TestProxy;
import io.shardline.it.harness.TestRules;
import io.shardline.it.harness.WireClient;
import io.shardline.local.DatabaseServer;
import io.shardline.routing.merge.WeightOrder;
import java.io.IOException;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Queries over eight physical tables give the bytes that one server gives. */
class MergeIT {
    @RegisterExtension
    static final TestCluster cluster = new TestCluster();

    private static TestProxy proxy;

    private WireClient sharded;
    private WireClient single;

    @BeforeAll
    static void load() throws SQLException {
        proxy = cluster.proxy(TestRules.fourShards("""
                layouts:
                  eight: {function: mod, shards: [s0, s1, s2, s3], tables-per-shard: 2}
                tables:
                  t: {layout: eight, key: k}
                """));
        String[] statements = EveryType.statements().toArray(String[]::new);
        proxy.execute(statements);
        try (Connection reference = cluster.reference().connect()) {
            Sql.execute(reference, "CREATE SCHEMA shop", "USE shop");
            Sql.execute(reference, statements);
        }
        AutumnZone.add(cluster);
    }

    @AfterAll
    static void removeZone() {
        AutumnZone.remove(cluster);
    }

    @BeforeEach
    void connect() throws IOException {
        sharded = new WireClient(proxy.port(), TestCluster.APP, "shop");
        single = new WireClient(cluster.reference().port(), DatabaseServer.ADMIN, "shop");
    }

    @AfterEach
    void disconnect() throws IOException {
        sharded.close();
        single.close();
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "time_zone = '+00:00'",
                "time_zone = 'Test/Autumn'",
                "sql_mode = 'ONLY_FULL_GROUP_BY'",
                "character_set_results = latin1, div_precision_increment = 9",
                "character_set_results = binary, sql_select_limit = 5"
            })
    void everyTypeSortsAndGroupsAsOnOneServer(String settings) throws IOException {
        set(settings);
        for (EveryType.Column column : EveryType.COLUMNS) {
            String queries = """
                    SELECT id, %1$s FROM t ORDER BY %1$s DESC, id LIMIT 20, 150
                    SELECT MIN(id), COUNT(*) FROM t GROUP BY %1$s ORDER BY %1$s
                    SELECT COUNT(DISTINCT %1$s) FROM t
                    """
                    + switch (column.use()) {
                        case KEY -> "";
                        case SHOW -> "SELECT MIN(%1$s), MAX(%1$s) FROM t";
                        case ADD ->
                            "SELECT tiny, MIN(%1$s), MAX(%1$s), SUM(%1$s), AVG(%1$s) FROM t GROUP BY tiny ORDER BY tiny";
                    };
            assertSame(queries.formatted(column.name()));
        }
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "time_zone = 'Test/Autumn'",
                "sql_mode = 'ONLY_FULL_GROUP_BY', character_set_results = latin1, div_precision_increment = 9"
            })
    void everyTypeComesThroughPartialGroupsAsOnOneServer(String settings) throws IOException {
        set(settings);
        for (EveryType.Column column : EveryType.COLUMNS) {
            String queries = """
                    SELECT MIN(id) + 0, COUNT(*) FROM t GROUP BY %1$s ORDER BY %1$s, 1
                    SELECT MIN(id) + 0, COUNT(DISTINCT %1$s), COUNT(%1$s) FROM t GROUP BY CONCAT(%1$s) IS NULL ORDER BY 1
                    """
                    + switch (column.use()) {
                        case KEY -> "";
                        case SHOW -> """
                                SELECT MIN(%1$s), MAX(%1$s), COUNT(*) + 0 FROM t
                                SELECT %1$s, COUNT(*) FROM t GROUP BY %1$s WITH ROLLUP""";
                        case ADD ->
                            "SELECT tiny, MIN(%1$s), MAX(%1$s), SUM(%1$s), AVG(%1$s), AVG(%1$s) * 3, SUM(%1$s) / 7 FROM t GROUP BY tiny ORDER BY tiny";
                    };
            assertSame(queries.formatted(column.name()));
        }
    }

    @Test
    void aPreparedStatementGetsAllTheDigitsOfAMergedDouble() throws SQLException {
        try (Connection connection = proxy.connect("useServerPrepStmts=true");
                PreparedStatement statement = connection.prepareStatement("SELECT VAR_POP(id) FROM t WHERE id <= 3");
                ResultSet result = statement.executeQuery()) {
            assertThat(result.next()).isTrue();
            assertThat(result.getDouble(1)).isCloseTo(2.0 / 3, within(1e-12));
        }
    }

    @Test
    void namesResolveAsOnOneServer() throws IOException {
        assertSame("""
                SELECT id, -money AS money FROM t ORDER BY money, id
                SELECT id, -money AS money FROM t ORDER BY money + 0, t.money, id
                SELECT id AS k, k AS id FROM t ORDER BY id DESC, k
                SELECT id, money * 2 AS `twice it` FROM t ORDER BY ABS(`twice it` - 20), id
                SELECT id, ci AS c FROM t ORDER BY c COLLATE utf8mb4_bin, ID
                SELECT word, t.*, en FROM t ORDER BY 21 DESC, 1, 2
                SELECT id, id FROM t ORDER BY '2', NULL, 1 + 1, id DESC
                SELECT tiny % 2 AS tiny, COUNT(*) FROM t GROUP BY tiny ORDER BY t.tiny
                SELECT tiny % 2 AS odd, COUNT(*) AS n FROM t GROUP BY odd HAVING n > 40 AND odd <> 1 ORDER BY n
                SELECT en, COUNT(*) FROM t GROUP BY 1 HAVING en <> 'B ' ORDER BY 1 DESC LIMIT 2
                SELECT k, SUM(money) AS total FROM t GROUP BY k HAVING total > 0 ORDER BY total, k
                SELECT d.id FROM (SELECT id, k, en, UPPER(ci) AS up FROM t) d ORDER BY en, up, id
                SELECT en, COUNT(*) FROM t GROUP BY en HAVING `COUNT(*)` > 40 ORDER BY `count(*)` DESC, en
                SELECT id AS x, k AS x FROM t ORDER BY x
                SELECT id FROM t ORDER BY ci, 2
                SELECT id FROM t ORDER BY missing
                SELECT id FROM t HAVING tiny > 0 ORDER BY tiny, id
                SELECT COUNT(*) FROM t GROUP BY en HAVING tiny > 0
                SELECT COUNT(*) FROM t ORDER BY missing
                """);
    }

    @Test
    void edgesOfGroupingAndPagingMatchOneServer() throws IOException {
        assertSame("""
                SELECT 'none', id, COUNT(*), SUM(money), AVG(dbl), MIN(ci), BIT_AND(tiny) FROM t WHERE id < 0
                SELECT 'one', id, word, COUNT(*), AVG(money) FROM t WHERE id = 77
                SELECT COUNT(DISTINCT ci), SUM(DISTINCT money), MAX(dt), BIT_AND(tiny) FROM t WHERE id < 0
                SELECT COUNT(*) FROM t HAVING COUNT(*) < 100
                SELECT COUNT(*) FROM t LIMIT 1, 1
                SELECT en FROM t GROUP BY en HAVING COUNT(*) > '45' AND AVG(money) > '-0.5' ORDER BY en
                SELECT tiny FROM t GROUP BY tiny HAVING SUM(money) BETWEEN '9' AND '4000000.5' ORDER BY 1
                SELECT MIN(bits), MAX(bits), SUM(en), SUM(dy) FROM t
                SELECT DISTINCT COUNT(*) FROM t GROUP BY tiny, en ORDER BY 1 DESC LIMIT 1, 5
                SELECT DISTINCT COUNT(*), MAX(word) FROM t GROUP BY k ORDER BY 1, 2 LIMIT 9
                SELECT DISTINCT word FROM t ORDER BY CHAR_LENGTH(word), word LIMIT 5
                SELECT DISTINCT 'same' FROM t
                SELECT DISTINCT k, flt2 / 3000000000 FROM t WHERE flt2 > 0 ORDER BY 1, 2
                SELECT DISTINCT t.* FROM t ORDER BY ci, id LIMIT 30
                SELECT k, GROUP_CONCAT(id ORDER BY id), STD(tiny) > 1, SUM(tiny / 3) FROM t GROUP BY k ORDER BY 2
                SELECT id, ROW_NUMBER() OVER (PARTITION BY k ORDER BY id) AS n FROM t ORDER BY n DESC, id LIMIT 20
                SELECT id FROM t ORDER BY id LIMIT 230, 18446744073709551615
                SELECT id FROM t ORDER BY id LIMIT 18446744073709551615, 18446744073709551615
                SELECT id FROM t ORDER BY id LIMIT 18446744073709551616
                SELECT 1 FROM t ORDER BY RAND() LIMIT 7
                """);
    }

    @Test
    void aCachedPlanDoesNotRelyOnTheLiteralsThatItWasMadeFor() throws IOException {
        assertSame("""
                SELECT id, id % 7 FROM t ORDER BY id % 7, id LIMIT 3, 9
                SELECT id, id % 7 FROM t ORDER BY id % 5, id LIMIT 9, 3
                SELECT SUM(tiny IN (1)) FROM t GROUP BY en ORDER BY SUM(tiny IN (1)), en LIMIT 4
                SELECT SUM(tiny IN (1, 2, 0)) FROM t GROUP BY en ORDER BY SUM(tiny IN (-1, 127)), en LIMIT 3
                SELECT id FROM t ORDER BY tiny IN (NULL), tiny IN (NULL), id
                SELECT id FROM t ORDER BY tiny IN (1), tiny IN (2), id
                SELECT en FROM t GROUP BY en HAVING COUNT(*) > 1 ORDER BY en
                SELECT en FROM t GROUP BY en HAVING COUNT(*) > 52 ORDER BY en
                """);
    }

    @Test
    void anItemsTextNamesItOnlyWhileItIsWrittenSo() throws IOException {
        assertSame("SELECT id % 7, id FROM t ORDER BY `id % 7`, id");
        assertSame("SELECT id % 5, id FROM t ORDER BY `id % 7`, id");
    }

    @Test
    void keepsTheNullGroupOfADescendingDecimalExpression() throws IOException {
        String query = "SELECT COUNT(*), COUNT(DISTINCT en) FROM t GROUP BY %1$s ORDER BY %1$s DESC";
        assertThat(essence(sharded.query(query.formatted("money + 1"))))
                .isEqualTo(essence(single.query(query.formatted("money"))));
    }

    @Test
    void everyAcceptedCollationSortsAndGroupsAsOnOneServer() throws IOException {
        List<String> queries = new ArrayList<>();
        for (List<String> row : ((Reply.Rows) single.query("SHOW COLLATION")).rows()) {
            if (row.get(1) != null
                    && WeightOrder.supports(row.get(0))
                    && !row.get(1).matches("ucs2|utf16|utf32")) {
                String text = "CONVERT(cs USING " + row.get(1) + ") COLLATE `" + row.get(0) + "`";
                queries.add("SELECT MIN(id) FROM t WHERE id < 90 GROUP BY " + text + " ORDER BY " + text);
            }
        }
        assertThat(queries).hasSizeGreaterThan(100);
        assertSame(queries);
    }

    @Test
    void whatTheMergeDeclinesIsAnsweredAllTheSame() throws IOException {
        assertSame("""
                SELECT SUM(tiny / 3), AVG(tiny / 7 * !0) FROM t
                SELECT id, SUM(IF(id > 200, tiny / 3, 0)) FROM t GROUP BY id ORDER BY id
                SELECT en FROM t GROUP BY en HAVING COUNT(*) > '5x' ORDER BY en
                SELECT en FROM t GROUP BY en HAVING MAX(word) = 'x'
                SELECT SUM(DISTINCT word), COUNT(DISTINCT 'a') FROM t
                SELECT DISTINCT flt2 / 3000000000 FROM t ORDER BY 1
                SELECT id FROM t ORDER BY CONCAT(REPEAT('x', 3000), word), id LIMIT 230
                SELECT 'tiny', id FROM t ORDER BY tiny, id
                SELECT id FROM t ORDER BY CONVERT(ci USING latin7), id
                SELECT MIN(id) FROM t GROUP BY CONVERT(word USING latin7) ORDER BY 1
                SELECT id FROM t ORDER BY CASE WHEN id > 0 THEN ts END, id
                """);
    }

    private void set(String settings) throws IOException {
        assertThat(sharded.query("SET " + settings)).isInstanceOf(Reply.Ok.class);
        assertThat(single.query("SET " + settings)).isInstanceOf(Reply.Ok.class);
    }

    private void assertSame(String lines) throws IOException {
        assertSame(lines.lines().toList());
    }

    private void assertSame(List<String> queries) throws IOException {
        List<String> differences = new ArrayList<>();
        for (String query : queries) {
            Reply got = sharded.query(query);
            Reply wanted = single.query(query);
            if (!essence(got).equals(essence(wanted))) {
                differences.add(query + "\n   got    " + brief(got) + "\n   wanted " + brief(wanted) + "\n");
            }
        }
        assertThat(differences).isEmpty();
    }

    /** Widths and flags are left out: on one server too, they depend on whether its plan has a temporary table. */
    private static List<Object> essence(Reply reply) {
        if (reply instanceof Reply.Rows rows) {
            return List.of(
                    rows.rows(),
                    rows.columns().stream().map(Reply.Column::label).toList());
        }
        return List.of(reply instanceof Reply.Failure failure ? failure.code() : reply);
    }

    private static String brief(Reply reply) {
        String text = String.valueOf(reply instanceof Reply.Rows ? essence(reply) : reply);
        return text.substring(0, Math.min(text.length(), 400));
    }
}
