package io.shardline.routing;

import static org.assertj.core.api.Assertions.assertThat;

import io.shardline.routing.plan.Route;
import java.nio.charset.StandardCharsets;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What the shards are spared: results alone would not show a needless column or a limit that stayed behind. */
class MergePlanTest {
    private final TestRouter router = new TestRouter();

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            SELECT SUM(score) FROM users                            | SELECT SUM(score) FROM users
            SELECT uid FROM users ORDER BY score DESC LIMIT 5, 10   | SELECT uid, score AS _shardline_1 FROM users ORDER BY 2 DESC LIMIT 15
            SELECT DISTINCT rid FROM users LIMIT 3                  | SELECT DISTINCT rid FROM users ORDER BY 1 LIMIT 3
            SELECT AVG(score) FROM users                            | SELECT AVG(score), SUM(score) AS _shardline_1, COUNT(score) AS _shardline_2 FROM users
            SELECT rid, COUNT(*) FROM users GROUP BY rid LIMIT 2    | SELECT rid, COUNT(*) FROM users GROUP BY rid ORDER BY 1 LIMIT 2
            SELECT MAX(uid) FROM users GROUP BY rid ORDER BY 1 LIMIT 2 | SELECT MAX(uid), rid AS _shardline_1 FROM users GROUP BY rid ORDER BY 2
            SELECT COUNT(DISTINCT uid) FROM users                   | SELECT COUNT(DISTINCT uid) FROM users
            SELECT COUNT(DISTINCT rid) FROM users                   | SELECT COUNT(DISTINCT rid), rid AS _shardline_1 FROM users GROUP BY rid ORDER BY 2
            SELECT uid, STD(score) s FROM users GROUP BY uid HAVING s > 1 | SELECT uid, STD(score) s FROM users GROUP BY uid HAVING s > 1 ORDER BY 1
            SELECT uid, HEX(rid) FROM users ORDER BY 1, 2           | SELECT uid, HEX(rid) FROM users ORDER BY 1, 2
            """)
    void theShardsGetOnlyWhatTheMergeNeeds(String query, String shardSql) {
        Route.Attempt merge = (Route.Attempt) router.route(query);
        byte[] first = ((Route.Read) merge.first()).statements().get(0).sql();
        assertThat(new String(first, StandardCharsets.UTF_8).replace("`p0`.`users`", "users"))
                .isEqualTo(shardSql);
    }
}
