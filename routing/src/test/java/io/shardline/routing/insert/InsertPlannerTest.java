package io.shardline.routing.insert;

import static io.shardline.routing.schema.TestTopology.column;
import static io.shardline.routing.schema.TestTopology.lex;
import static io.shardline.routing.schema.TestTopology.texts;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.shardline.routing.plan.Plan;
import io.shardline.routing.plan.Route;
import io.shardline.routing.schema.TableSchema;
import io.shardline.routing.schema.TestTopology;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class InsertPlannerTest {
    private static final TableSchema NUMBERED = new TableSchema(
            List.of(column("id", "int", null, true), column("k", "int", "3", false)), List.of(List.of("id")), false);

    private final TestTopology shop = new TestTopology(
            """
            layouts:
              l: {function: mod, shards: [s0, s1], tables-per-shard: 2}
            tables:
              t: {layout: l, key: k, trusted: [id]}
              adopted: {layout: l, key: k}
              own: {layout: l, key: id}
              copied: {broadcast: true}
              tagged: {layout: l, key: k, ids: uuid}
            """,
            Map.of(
                    "t",
                    NUMBERED,
                    "tagged",
                    new TableSchema(
                            List.of(column("u", "binary(16)", null, false), column("k", "int", null, false)),
                            List.of(List.of("u", "k")),
                            false),
                    "adopted",
                    NUMBERED,
                    "own",
                    NUMBERED,
                    "plain",
                    NUMBERED,
                    "copied",
                    new TableSchema(
                            List.of(column("k", "int", null, false), column("u", "char", "uuid()", false)),
                            List.of(),
                            false)));

    private Plan plan(String sql) {
        return InsertPlanner.plan(lex(sql), shop.context(), shop.topology());
    }

    private Route.Write write(String sql) {
        Route route = plan(sql).bind(lex(sql), shop);
        return (Route.Write)
                (route instanceof Route.NeedsIds ids ? ids.withFirstId().apply(100) : route);
    }

    @Test
    void rowsKeepTheirOrderAndTheirBytes() {
        assertThat(texts(write("insert t values (1, 5), (2,'06'), (3 /* ),( */, 1.0)")
                        .statements()))
                .containsExactly(
                        "insert p1.t_1 (id,k) VALUES (1, 5), (3 /* ),( */, 1.0)",
                        "insert p0.t_2 (id,k) VALUES (2,'06')");
    }

    @Test
    void onePlanServesAnyNumberOfRows() {
        String rows = IntStream.range(1, 50_001)
                .mapToObj(n -> "(" + n + "," + n + ")")
                .collect(Collectors.joining(","));
        Route.Write write =
                (Route.Write) plan("INSERT INTO t VALUES (1, 1)").bind(lex("INSERT INTO t VALUES " + rows), shop);
        assertThat(texts(write.statements())).hasSize(4).allMatch(text -> text.split("\\(", -1).length == 12_502);
        assertThat(write.explicitIds().highest()).isEqualTo(50_000);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            INSERT INTO t (k) VALUES (1), (5)              | INSERT INTO p1.t_1 (k,id) VALUES (1,100), (5,101)
            INSERT INTO t VALUES (NULL,1),('0',1),(9,1)    | INSERT INTO p1.t_1 (id,k) VALUES (100,1), (101,1), (9,1)
            INSERT INTO t VALUES (DEFAULT, DEFAULT)        | INSERT INTO p1.t_3 (id,k) VALUES (100, DEFAULT)
            INSERT INTO t VALUES ()                        | INSERT INTO p1.t_3 (id) VALUES (100)
            REPLACE shop.t SET t.k = 2                     | REPLACE p0.t_2 SET p0.t_2.k = 2,id=100
            INSERT INTO t SET id = 0, k = 7                | INSERT INTO p1.t_3 SET id =100, k = 7
            INSERT INTO own (k) VALUE (USER())             | INSERT INTO p0.own_0 (k,id) VALUES ( <USER>,100)
            """)
    void theProxyFillsIds(String sql, String expected) {
        Route.Write write = write(sql);
        assertThat(texts(write.statements())).containsExactly(expected);
        assertThat(write.generatedId()).isEqualTo(100);
    }

    @Test
    void uuidsFillTheRowsThatGiveNone() {
        String uuid = "x'\\p{XDigit}{12}7\\p{XDigit}{19}'";
        assertThat(texts(write("INSERT INTO tagged VALUES (NULL,1), ('mine',1)").statements())
                        .get(0))
                .matches(".* VALUES \\(" + uuid + ",1\\), \\('mine',1\\)");
        assertThat(texts(write("INSERT INTO tagged SET k = 1").statements()).get(0))
                .matches(".*k = 1,u=" + uuid);
    }

    @Test
    void anUnshardedTableUsesItsOwnCounter() {
        Route.Write write = write("INSERT INTO plain (k) VALUES (1 + 1)");
        assertThat(texts(write.statements())).containsExactly("INSERT INTO p0.plain (k) VALUES (1 + 1)");
        assertThat(write.serverIds()).isTrue();
        assertThat(write("INSERT INTO plain VALUES (4, 4)").serverIds()).isFalse();
    }

    @Test
    void anUpsertMayRepeatTheKey() {
        assertThat(texts(write(
                                "INSERT INTO own VALUES (1, 1) AS n ON DUPLICATE KEY UPDATE id = n.id, k = shop.own.k + 1")
                        .statements()))
                .containsExactly(
                        "INSERT INTO p1.own_1 (id,k) VALUES (1, 1) AS n ON DUPLICATE KEY UPDATE id = n.id, k = p1.own_1.k + 1");
    }

    @Test
    void everyCopyGetsABroadcastRow() {
        Route.Write write = write("INSERT INTO copied VALUES (1, NOW())");
        assertThat(write.statements()).hasSize(4);
        assertThat(write.copies()).isTrue();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            INSERT INTO t VALUES (1, 1 + 1)                                   | Queries
            INSERT INTO t VALUES (@id, 1)                                     | Queries
            INSERT INTO own VALUES (1, @v := 1)                               | Queries
            INSERT INTO copied VALUES (RAND(1), 'a')                          | Queries
            INSERT INTO t VALUES (99999999999, 1)                             | Stored
            INSERT INTO own VALUES (NULL, id + 1)                             | Stored
            INSERT INTO copied (k) VALUES (1)                                 | Stored
            INSERT INTO own VALUES (1, 1) ON DUPLICATE KEY UPDATE id = id + 1 | Stored
            INSERT IGNORE copied VALUES (1, 2) ON DUPLICATE KEY UPDATE k = 2  | Stored
            INSERT INTO t VALUES (500, 1), (NULL, 2)                          | Change
            """)
    void whatTheProxyCannotTellTakesTheCheapestSteps(String sql, String first) {
        Route.Atomic steps = (Route.Atomic) plan(sql).bind(lex(sql), shop);
        assertThat(steps.first().getClass().getSimpleName()).isEqualTo(first);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            INSERT INTO t VALUES (1, 1), (2)                   | value count at row 2
            INSERT INTO t VALUES (1, 1),                       | SQL syntax
            INSERT INTO t VALUES (1, 1) RETURNING (SELECT 1)   | RETURNING
            INSERT INTO adopted VALUES (1, 1)                  | lacks the shard key
            INSERT INTO own VALUES (1, id IN (SELECT 1))       | subquery after IN
            INSERT INTO own VALUES (1, LOAD_FILE('f'))         | LOAD_FILE
            INSERT INTO t_0 VALUES (1, 1)                      | doesn't exist
            """)
    void refuses(String sql, String reason) {
        assertThatThrownBy(() -> write(sql)).hasMessageContaining(reason);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            INSERT INTO value (value) VALUE (1)             | true
            INSERT INTO t (k) SELECT 1                      | false
            INSERT INTO t (SELECT CAST(1 AS CHAR CHAR SET a)) | false
            INSERT INTO t VALUES ((SELECT 1))               | false
            """)
    void leavesQueriesToTheQueryPlanner(String sql, boolean handled) {
        assertThat(InsertPlanner.handles(lex(sql))).isEqualTo(handled);
    }
}
