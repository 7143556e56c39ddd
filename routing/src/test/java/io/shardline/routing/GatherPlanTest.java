package io.shardline.routing;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.shardline.routing.lex.ServerVersion;
import io.shardline.routing.plan.Evaluation;
import io.shardline.routing.plan.Route;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** What the golden plans cannot show: MySQL's forms, and plans that serve other values. */
class GatherPlanTest {
    private final TestRouter mysql = new TestRouter(new ServerVersion(false, 80402), "app", "shop");

    @Test
    void onMySqlEachReadOfACommonTableHasItsOwnCopy() {
        Evaluation evaluation =
                evaluation("WITH a AS (SELECT uid FROM users), b AS (SELECT * FROM a) SELECT * FROM b, b c LIMIT 0");

        assertThat(evaluation.tables()).hasSize(2);
        assertThat(new String(evaluation.sql(), StandardCharsets.UTF_8))
                .containsOnlyOnce("staged_0")
                .containsOnlyOnce("staged_1");
    }

    @Test
    void commonTablesThatDoubleAtEachStepAreRefused() {
        String doubling = IntStream.range(0, 30)
                .mapToObj(i -> ", c" + (i + 1) + " AS (SELECT a.uid FROM c" + i + " a, c" + i + " b)")
                .collect(Collectors.joining());

        assertThatThrownBy(() ->
                        evaluation("WITH c0 AS (SELECT uid FROM users)" + doubling + " SELECT * FROM c30 LIMIT 0"))
                .hasMessageContaining("reads common tables more than");
    }

    @Test
    void aLateralTableWaitsForTheKeysOfTheTableBeforeIt() {
        assertThat(
                        inputs(
                                "SELECT * FROM orders o, LATERAL (SELECT rid FROM merchants WHERE mid = o.mid LIMIT 1) m WHERE o.uid = 1"))
                .containsExactly("SELECT `id`, `uid`, `mid`, `amount` FROM orders o WHERE (`uid` = 1)");
    }

    @Test
    void aTableIsLockedOnlyIfTheClauseNamesIt() {
        assertThat(inputs("SELECT 1 FROM users u, merchants m WHERE uid = 1 AND mid = 1 FOR UPDATE OF m SKIP LOCKED"))
                .containsExactly(
                        "SELECT 1 FROM users u WHERE (`uid` = 1)",
                        "SELECT 1 FROM merchants m WHERE (`mid` = 1) FOR UPDATE SKIP LOCKED");
    }

    @Test
    void aCachedPlanTakesListsOfOtherLengths() {
        String query = "SELECT 1 FROM users, merchants WHERE uid IN (%s) AND mid IN (%s) AND score > %s";
        inputs(query.formatted("1, 2", "3", 4));

        assertThat(mysql.cached(query.formatted("5, 6, 7", "8, 9", 10))).isNotNull();
        assertThat(inputs(query.formatted("5, 6, 7", "8, 9", 10)))
                .containsExactly(
                        "SELECT 1 FROM users WHERE (`uid` IN (5, 6, 7)) AND (`score` > 10)",
                        "SELECT 1 FROM merchants WHERE (`mid` IN (8, 9))");
    }

    @Test
    void aLongUnionAndALongConditionArePlanned() {
        String union = IntStream.range(0, 900)
                .mapToObj(i -> "SELECT rid FROM users WHERE score = " + i)
                .collect(Collectors.joining(" UNION "));
        String condition =
                IntStream.range(0, 5000).mapToObj(i -> "score <> " + i).collect(Collectors.joining(" AND "));

        assertThat(inputs(union)).hasSize(900);
        assertThat(inputs("SELECT 1 FROM users, merchants WHERE " + condition).get(0))
                .endsWith("(`score` <> 4999)");
    }

    @Test
    void aConstantConditionDoesNotMakeATableLookSmall() {
        assertThat(inputs("SELECT o.id FROM orders o JOIN merchants m ON m.rid = o.amount WHERE 1 = 1 AND m.mid > 5"))
                .singleElement()
                .asString()
                .contains("FROM merchants");
    }

    private Route first(String query) {
        return ((Route.Together) mysql.route(query)).first();
    }

    private Evaluation evaluation(String query) {
        return ((Route.Evaluate) first(query)).evaluation();
    }

    private List<String> inputs(String query) {
        return ((Route.Queries) first(query))
                .statements().stream().map(each -> each.source(0, each.count())).toList();
    }
}
