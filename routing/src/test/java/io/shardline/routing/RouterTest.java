package io.shardline.routing;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import io.shardline.config.ReadMode;
import io.shardline.protocol.SqlException;
import io.shardline.routing.lex.SqlMode;
import io.shardline.routing.plan.Plan;
import io.shardline.routing.plan.Route;
import io.shardline.routing.plan.ShardStatement;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class RouterTest {
    private final TestRouter router = new TestRouter();

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            SELECT 1 FROM users WHERE uid = 1 LIMIT 1, 2   | SELECT 2 FROM users /* x */ WHERE uid=77 LIMIT 3, 4
            SELECT * FROM users WHERE uid IN (1)           | SELECT * FROM users WHERE uid IN (-1, '2', NULL)
            SELECT * FROM users ORDER BY 1 LIMIT 1, 2      | SELECT * FROM users ORDER BY 1 LIMIT 3, 4
            INSERT INTO users VALUES (1, 1, 1)             | INSERT INTO users VALUES (2, NULL, 1), (3, 1 + 1, '')
            """)
    void statementsOfOneShapeShareAPlan(String first, String second) {
        assertThat(router.plan(first)).isSameAs(router.cached(second));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            SELECT * FROM users ORDER BY 1                 | SELECT * FROM users ORDER BY 2
            SELECT * FROM users GROUP BY uid, (+2)         | SELECT * FROM users GROUP BY uid, (+3)
            SELECT uid AS 'a' FROM users ORDER BY a        | SELECT uid AS 'b' FROM users ORDER BY a
            SELECT uid 'a' FROM users ORDER BY a           | SELECT uid 'b' FROM users ORDER BY a
            SELECT * FROM users WHERE uid IN (1)           | SELECT * FROM users WHERE uid IN (1, rid)
            INSERT INTO users VALUES (1, 1, 1)             | INSERT INTO users VALUES (1, 1, (SELECT 1))
            SELECT * from.users                            | SELECT * from .users
            SELECT n'a' FROM users                         | SELECT n 'a' FROM users
            """)
    void statementsThatMayNeedAnotherPlanDoNot(String first, String second) {
        router.plan(first);
        assertThat(router.cached(second)).isNull();
    }

    @Test
    void aCachedShowAnswersForItsOwnPattern() {
        Plan plan = router.plan("SHOW TABLES LIKE 'nothing'");

        assertThat(router.cached("SHOW TABLES LIKE 'other'")).isSameAs(plan);
        Route.Read read = (Route.Read) plan.bind(router.lex("SHOW TABLES LIKE 'other'"), router);
        assertThat(new String(read.statements().get(0).sql(), StandardCharsets.UTF_8))
                .contains("'other'")
                .doesNotContain("nothing");
    }

    @Test
    void keySlotIsGivenOnlyForOneKey() {
        int slot = only("SELECT * FROM users WHERE uid = 5").keySlot();
        assertThat(slot).isNotNegative();
        assertThat(only("SELECT * FROM users JOIN orders USING (uid) WHERE uid IN ('5')")
                        .keySlot())
                .isEqualTo(slot);
        assertThat(only("SELECT (SELECT score FROM users WHERE uid = 5)").keySlot())
                .isEqualTo(slot);
        assertThat(only("SELECT * FROM users WHERE uid IN (1, 5)").keySlot()).isEqualTo(-1);
        assertThat(only("SELECT * FROM users u, orders o WHERE u.uid = 1 AND o.uid = 5")
                        .keySlot())
                .isEqualTo(-1);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            true  | SELECT * FROM users WHERE uid = 1 AND score > 2
            true  | SELECT uid + 1 FROM notes WHERE 1 = id LIMIT 1
            false | SELECT * FROM notes WHERE uid = 1
            false | SELECT * FROM notes WHERE id = 1 OR id = 2
            false | SELECT SLEEP(1) FROM users WHERE uid = 1
            false | SELECT * FROM users WHERE uid = 1 FOR UPDATE
            false | SELECT * FROM users, regions WHERE uid = 1
            false | SELECT @u := uid FROM users WHERE uid = 1
            false | SELECT * FROM users WHERE uid = 0.1e100
            """)
    void onlyAPlainReadOfOneRowIsByUniqueKey(boolean expected, String sql) {
        assertThat(read(router, sql).byUniqueKey() != null).isEqualTo(expected);
    }

    @Test
    void readsAreAsFreshAsHintTableAndUserAsk() {
        TestRouter viewer = new TestRouter("viewer", "shop");
        assertThat(read(router, "SELECT * FROM users").reads()).isEqualTo(ReadMode.FRESH);
        assertThat(read(viewer, "SELECT * FROM users").reads()).isEqualTo(ReadMode.EVENTUAL);
        assertThat(read(viewer, "SELECT * FROM merchants").reads()).isEqualTo(ReadMode.PRIMARY);
        assertThat(read(router, "SELECT /* shardline: reads=pinned */ * FROM users")
                        .reads())
                .isEqualTo(ReadMode.PINNED);
        assertThat(read(router, "/* shardline: reads=eventual */ SELECT * FROM users FOR UPDATE")
                        .reads())
                .isEqualTo(ReadMode.PRIMARY);
        assertThat(error(router, "/* shardline: reads=soon */ SELECT * FROM users"))
                .isEqualTo(1231);
    }

    @Test
    void readTellsWhatTheServerMustDoAroundIt() {
        assertThat(read(router, "SELECT @a := 1, 2 INTO @b, @c").assignedVariables())
                .containsExactly("a", "b", "c");
        assertThat(read(router, "SELECT NOW() FROM users").usesClock()).isTrue();
        assertThat(read(router, "SELECT SQL_CALC_FOUND_ROWS * FROM notes").countsFoundRows())
                .isTrue();
        assertThat(read(router, "SELECT * FROM users LOCK IN SHARE MODE").locking())
                .isTrue();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            UPDATE users SET score = 1
            DELETE FROM regions
            INSERT INTO notes SELECT * FROM notes
            INSERT INTO users VALUES (1, 1, 1)
            WITH n AS (SELECT 1) DELETE FROM notes
            SELECT might_write()
            SELECT {fn might_write()}
            """)
    void readOnlyUserCannotWrite(String sql) {
        assertThat(error(new TestRouter("viewer", "shop"), sql)).isEqualTo(1142);
    }

    @Test
    void withoutADatabaseOnlyQualifiedTablesResolve() {
        TestRouter bare = new TestRouter("app", null);
        assertThat(shards(bare, "SELECT 1")).containsExactly("s0");
        assertThat(shards(bare, "SELECT * FROM shop.users WHERE uid = 2")).containsExactly("s2");
        assertThat(error(bare, "SELECT * FROM users")).isEqualTo(1046);
    }

    @Test
    void sqlModeDecidesWhatOperatorsMean() {
        String pipes = "SELECT * FROM users WHERE uid = 1 || uid = 2";
        assertThat(shards(new TestRouter("app", "shop", SqlMode.PIPES_AS_CONCAT), pipes))
                .hasSize(4);
        String not = "SELECT * FROM users WHERE NOT rid BETWEEN 1 AND 2 AND uid = 1";
        assertThat(shards(new TestRouter("app", "shop", SqlMode.HIGH_NOT_PRECEDENCE), not))
                .containsExactly("s1");
    }

    @Test
    void describeKeepsParametersAndAddsNoColumns() {
        String sql = "SELECT AVG(rid) FROM merchants WHERE mid IN (?, ?) ORDER BY rid LIMIT ?";
        assertThat(text(router.plan(sql).describe(router.lex(sql), router)))
                .isEqualTo(sql.replace("merchants", "`p0`.`merchants_0` AS `merchants`"));
    }

    @Test
    void explainGoesToTheFirstPhysicalTable() {
        assertThat(text(only("EXPLAIN FORMAT=JSON DELETE FROM users WHERE uid IN (2, 3)")))
                .isEqualTo("EXPLAIN FORMAT=JSON DELETE FROM `p2`.`users` WHERE uid IN (2)");
        assertThat(error(router, "EXPLAIN ANALYZE DELETE FROM users")).isEqualTo(9001);
        assertThat(error(router, "EXPLAIN SELECT * FROM (SELECT @leak := 1) d")).isEqualTo(9001);
    }

    @Test
    void longStatementsAreRouted() {
        assertThat(shards(
                        router,
                        "SELECT * FROM items WHERE uid IN (" + joined(20_000, "%d", ",") + ") AND (uid, line) IN ("
                                + joined(20_000, "(%d, 1)", ",") + ")"))
                .containsExactly("s1");
        assertThat(shards(router, "SELECT * FROM users WHERE uid IN (" + joined(100_000, "%d", ",") + ")"))
                .containsExactly("s1");
        assertThat(shards(router, "SELECT * FROM users WHERE " + joined(10_000, "uid = %d", " OR ")))
                .containsExactly("s1");
        assertThat(shards(router, "SELECT " + joined(10_000, "%d", " + ") + " FROM users WHERE uid = 1"))
                .containsExactly("s1");
        assertThat(shards(router, "SELECT * FROM users WHERE " + "(".repeat(190) + "uid = 1" + ")".repeat(190)))
                .containsExactly("s1");
        assertThat(shards(router, "SELECT " + "ABS(".repeat(190) + "1" + ")".repeat(190) + " FROM users WHERE uid = 1"))
                .containsExactly("s1");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            (               | )
            ABS(            | )
            (SELECT         | )
            CASE WHEN 1 THEN | END
            NOT             | AND 1
            """)
    void deepNestingIsRefused(String before, String after) {
        String nested = (before + " ").repeat(5000) + "rid" + (" " + after).repeat(5000);
        assertThat(error(router, "SELECT * FROM users WHERE " + nested)).isEqualTo(9009);
    }

    /** Numbers that are all 1 mod 4. */
    private static String joined(int count, String format, String separator) {
        return IntStream.range(0, count)
                .mapToObj(i -> format.formatted(4 * i + 1))
                .collect(Collectors.joining(separator));
    }

    private ShardStatement only(String sql) {
        List<ShardStatement> statements = read(router, sql).statements();
        assertThat(statements).hasSize(1);
        return statements.get(0);
    }

    private static Route.Read read(TestRouter router, String sql) {
        return (Route.Read) router.route(sql);
    }

    private static List<String> shards(TestRouter router, String sql) {
        return read(router, sql).statements().stream()
                .map(statement -> statement.shard().name())
                .toList();
    }

    private static int error(TestRouter router, String sql) {
        return catchThrowableOfType(SqlException.class, () -> router.route(sql)).code();
    }

    private static String text(ShardStatement statement) {
        return new String(statement.sql(), StandardCharsets.UTF_8);
    }
}
