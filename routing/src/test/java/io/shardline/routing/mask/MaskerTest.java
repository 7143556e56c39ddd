package io.shardline.routing.mask;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.shardline.config.Access;
import io.shardline.config.Mask;
import io.shardline.config.Masks;
import io.shardline.config.Password;
import io.shardline.config.UserLimits;
import io.shardline.config.UserRule;
import io.shardline.routing.lex.Tokens;
import io.shardline.routing.plan.PlanContext;
import io.shardline.routing.schema.TableSchema;
import io.shardline.routing.schema.TestTopology;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class MaskerTest {
    private static final String MASKED = "IF(FALSE, phone, NULL) AS phone FROM shop.u";

    private final TestTopology shop = new TestTopology(
            "",
            Map.of("u", table(List.of("id"), "id", "phone"), "keyed", table(List.of("id", "phone"), "id", "phone")));

    private static TableSchema table(List<String> key, String... columns) {
        return new TableSchema(
                Stream.of(columns)
                        .map(name -> TestTopology.column(name, "int", "0", false))
                        .toList(),
                List.of(key),
                false);
    }

    private String masked(String table, String column, String sql) {
        Masks masks = new Masks(List.of(new Masks.Rule(null, table, column, Mask.NULL)));
        UserRule user = new UserRule(
                "bi",
                Password.of(""),
                Access.READ_WRITE,
                Set.of("shop"),
                null,
                Duration.ZERO,
                List.of(),
                false,
                UserLimits.NONE,
                masks);
        PlanContext session = shop.context();
        Tokens result = new Masker(shop.topology(), user, session.dialect())
                .apply(
                        TestTopology.lex(sql),
                        new PlanContext(
                                user, "shop", session.dialect(), session.connectionCollation(), session.results()));
        return result.source(0, result.count())
                .replace("`", "")
                .replaceAll(" +", " ")
                .replace("SELECT " + MASKED, "PHONE")
                .replace("SELECT id, " + MASKED, "MASKED");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            SELECT * FROM u                                | SELECT * FROM (MASKED) AS u
            SELECT SQL_NO_CACHE * INTO @a, @b FROM u x     | SELECT SQL_NO_CACHE * INTO @a, @b FROM (MASKED) x
            SELECT phóne FROM u                            | SELECT phóne FROM (PHONE) AS u
            SELECT 1 FROM u NATURAL JOIN keyed             | SELECT 1 FROM (MASKED HAVING TRUE) AS u NATURAL JOIN keyed
            SELECT phone FROM u FOR UPDATE                 | SELECT phone FROM (PHONE FOR UPDATE) AS u FOR UPDATE
            SELECT id FROM u FORCE INDEX (p) LIMIT 1       | SELECT id FROM u LIMIT 1
            SELECT (SELECT phone FROM u)                   | SELECT (SELECT phone FROM (PHONE) AS u) AS (SELECT phone FROM u)
            SELECT 1 FROM u a JOIN u b USING (phone)       | SELECT 1 FROM (PHONE HAVING TRUE) a JOIN (PHONE HAVING TRUE) b USING (phone)
            SELECT 1 FROM u a JOIN u b USING (id) WHERE a.phone = 1 | SELECT 1 FROM (MASKED) a JOIN (MASKED) b USING (id) WHERE a.phone = 1
            SELECT 1 FROM (SELECT phone p FROM u) a, u WHERE p = u.phone | SELECT 1 FROM (SELECT phone p FROM (PHONE HAVING TRUE) AS u) a, (PHONE HAVING TRUE) AS u WHERE p = u.phone
            WITH u AS (SELECT * FROM u) SELECT phone FROM u | WITH cte$u AS (SELECT * FROM (MASKED) AS u) SELECT phone FROM cte$u AS u
            """)
    void rewrites(String sql, String expected) {
        assertThat(masked("u", "PHONE", sql)).isEqualTo(expected);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "SELECT id * 2, COUNT(*) FROM u",
                "SELECT * FROM keyed",
                "UPDATE u SET id = 2",
                "INSERT INTO u (id) VALUES (1)",
                "INSERT u SET id = 1",
                "SHOW CREATE TABLE u",
                "DESCRIBE u"
            })
    void leavesWhatReadsNoMaskedColumn(String sql) {
        assertThat(masked("u", "phone", sql)).isEqualTo(sql);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            U     | phone | SELECT id FROM keyed                   | the mask on U.phone
            u     | fone  | SELECT id FROM keyed                   | shop.u lacks
            u     | phone | SELECT * FROM unknown                  | doesn't exist
            u     | phone | SELECT id FROM u PARTITION (p0)        | PARTITION
            u     | phone | SELECT 1 IN (TABLE u)                  | TABLE
            u     | phone | WITH c AS (SELECT 1) UPDATE u SET id = phone | name the masked column
            keyed | phone | UPDATE keyed SET id = 2                | unique key (id, phone)
            u     | phone | INSERT INTO u VALUES (1, 2)            | a list of unmasked ones
            u     | phone | INSERT INTO u (SELECT a, b)            | a list of unmasked ones
            u     | phone | REPLACE u (id, phone) VALUES (1, 2)    | into the masked column
            keyed | phone | INSERT INTO keyed (id) VALUES (1)      | unique key (id, phone)
            """)
    void refuses(String table, String column, String sql, String message) {
        assertThatThrownBy(() -> masked(table, column, sql)).hasMessageContaining(message);
    }
}
