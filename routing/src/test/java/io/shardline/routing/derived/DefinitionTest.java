package io.shardline.routing.derived;

import static io.shardline.routing.schema.TestTopology.column;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.shardline.routing.schema.ColumnSchema;
import io.shardline.routing.schema.TableSchema;
import io.shardline.routing.schema.TestTopology;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class DefinitionTest {
    private static final Map<String, TableSchema> TABLES = Map.of(
            "orders", table(List.of(List.of("id")), "id", "uid", "amount", "at"),
            "users", table(List.of(List.of("uid")), "uid", "rid", "phone"),
            "regions", table(List.of(List.of("rid")), "rid", "code"),
            "log", table(List.of(), "uid"));

    private static TableSchema table(List<List<String>> keys, String... names) {
        List<ColumnSchema> columns = Stream.of(names)
                .map(name -> column(name, name.equals("at") ? "datetime" : "int", null, false))
                .toList();
        return new TableSchema(columns, keys, false);
    }

    private static Reading read(String select, String refresh) {
        TestTopology shop =
                new TestTopology("tables:\n  d: {derived: {select: \"%s\", %s}}".formatted(select, refresh), TABLES);
        return Reading.of(
                shop.topology(),
                shop.topology().derivedTables().get(0),
                shop.context().dialect());
    }

    private static Definition live(String select) {
        Reading reading = read(select, "refresh: live");
        assertThat(reading).isInstanceOf(Definition.class);
        return (Definition) reading;
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            SELECT id FROM orders WHERE at > NOW()                                 | the value of NOW can change
            SELECT id, CURRENT_DATE - at AS age FROM orders                        | the value of CURRENT_DATE can change
            SELECT id, RAND() AS r FROM orders                                     | the value of RAND can change
            SELECT id FROM orders WHERE uid = @me                                  | the value of @me can change
            SELECT id FROM orders ORDER BY amount LIMIT 3                          | with LIMIT each row depends on all others
            SELECT uid FROM orders GROUP BY uid WITH ROLLUP                        | with ROLLUP
            SELECT uid FROM orders UNION SELECT uid FROM users                     | it has a UNION
            SELECT id FROM orders WHERE uid IN (SELECT uid FROM users)             | it has a subquery; write that as a join
            SELECT id FROM orders JOIN (SELECT MAX(uid) uid FROM users) u USING (uid) | 'u' is not joined by an equality on a column of its GROUP BY
            WITH t AS (SELECT uid FROM users) SELECT uid FROM t JOIN t u USING (uid) | it reads 't' twice
            SELECT id FROM orders o JOIN regions r ON o.amount > r.code            | 'r' is not joined by an equality
            SELECT id FROM orders o LEFT JOIN regions r ON o.amount = o.uid        | 'r' is not joined by an equality
            SELECT id, ROW_NUMBER() OVER (ORDER BY at) AS n FROM orders            | share no column
            SELECT id, RANK() OVER w AS n FROM orders WINDOW w AS (PARTITION BY uid) | write each window out
            SELECT uid + 1 FROM log                                                | nothing tells the rows of 'log' apart
            """)
    void whatCannotBeLiveSaysWhyAndCanBeRefreshedInFull(String select, String reason) {
        assertThat(read(select, "refresh: live"))
                .isInstanceOfSatisfying(
                        Reading.Refused.class,
                        refused -> assertThat(refused.reason()).contains(reason, "refresh: full"));
        assertThat(read(select, "refresh: full, every: 1h")).isInstanceOf(Definition.class);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            DELETE FROM orders                                     | it is no SELECT
            SELECT id FROM orders; DROP TABLE users                | DROP TABLE users
            SELECT id FROM orders FOR UPDATE                       | no INTO, placeholder or locking clause
            SELECT * FROM orders o JOIN users u ON u.uid = o.uid   | 'uid' is the name of two columns
            SELECT o.phone FROM orders o JOIN users u USING (uid)  | its tables have no column 'o.phone'
            SELECT * FROM mysql.user                               | no table of the rules' databases
            SELECT * FROM d                                        | it is derived from itself: shop.d <- shop.d
            """)
    void whatNoRefreshCanKeepIsRefused(String select, String reason) {
        assertThat(read(select, "refresh: full, every: 1h"))
                .isInstanceOfSatisfying(
                        Reading.Refused.class,
                        refused -> assertThat(refused.reason()).contains(reason));
    }

    @Test
    void theKeyMustBeAColumnThatCanPlaceRows() {
        String rules =
                "layouts: {l: {function: hash, shards: [s0]}}\ntables: {d: {layout: l, key: k, derived: {select: SELECT %s FROM t}}}";
        TableSchema source = new TableSchema(
                List.of(column("id", "int", null, false), column("k", "float", null, false)),
                List.of(List.of("id")),
                false);
        Map.of("id", "its rule names the column 'k'", "k", "key column 'k' is float")
                .forEach((item, reason) -> {
                    TestTopology shop = new TestTopology(rules.formatted(item), Map.of("t", source));
                    assertThat(Reading.of(
                                    shop.topology(),
                                    shop.topology().derivedTables().get(0),
                                    shop.context().dialect()))
                            .isInstanceOfSatisfying(
                                    Reading.Refused.class,
                                    refused -> assertThat(refused.reason()).contains(reason));
                });
    }

    @Test
    void theRulesAloneShowCyclesAndUnsteadyValues() {
        assertThatThrownBy(() -> DerivedRules.check(TestTopology.rules("""
                tables:
                  a: {derived: {select: SELECT * FROM b}}
                  b: {derived: {select: SELECT * FROM shop.a, refresh: full, every: 1h}}
                """)))
                .hasMessage("derived table shop.a: it is derived from itself: shop.a <- shop.b <- shop.a");
        assertThatThrownBy(() ->
                        DerivedRules.check(TestTopology.rules("tables: {a: {derived: {select: SELECT NOW() FROM t}}}")))
                .hasMessageContaining("NOW");
        assertThat(read("SELECT * FROM later", "refresh: live"))
                .isEqualTo(new Reading.Waiting("its source shop.later does not exist"));
    }

    @Test
    void daysAreRecomputedAsRangesOfTheirColumn() {
        Units units =
                live("SELECT DATE(at) AS day, SUM(amount) AS s FROM orders WHERE id < 5 OR id > 9 GROUP BY day; -- end")
                        .units();
        List<List<String>> found = new ArrayList<>();
        units.inputs()
                .get(0)
                .units(
                        List.of(List.of("'2026-01-31 10:00:00'"), List.of("'2026-02-01 00:00:00'")),
                        null,
                        found::addAll);

        assertThat(units.of(found))
                .isEqualTo(new Part(
                        "SELECT DATE(at) AS day, SUM(amount) AS s FROM orders WHERE (id < 5 OR id > 9)"
                                + " AND `orders`.`at` >= '2026-01-31' AND `orders`.`at` < '2026-02-02'"
                                + " AND DATE(`orders`.`at`) IN ('2026-01-31', '2026-02-01') GROUP BY day",
                        "`day` IN ('2026-01-31', '2026-02-01')"));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            DATE_FORMAT(at, '%Y-%m')          | '2026-02'       | at > '2026-01-31 23:59:59.999999' AND at < '2026-03-01'
            date_format(at,'%Y%m%d %H')       | '20260228 23'   | at >= '2026-02-28' AND at < '2026-03-01'
            YEAR(at)                          | 2026            | at > '2025-12-31 23:59:59.999999' AND at < '2027-01-01'
            """)
    void soAreOtherPartsOfTheCalendar(String group, String unit, String range) {
        Units units = live("SELECT " + group + " AS g, COUNT(*) AS n FROM orders GROUP BY 1")
                .units();

        assertThat(units.of(List.of(List.of(unit))).select().replace("`orders`.`at`", "at"))
                .contains("WHERE " + range + " AND ");
    }

    @Test
    void aDimensionLeadsToItsFactsOneTableAtATime() {
        Units units = live("SELECT r.code FROM regions r JOIN users u ON u.rid = r.rid JOIN orders o ON o.uid = u.uid")
                .units();
        List<String> queries = new ArrayList<>();
        List<List<String>> found = new ArrayList<>();
        units.inputs()
                .get(0)
                .units(
                        List.of(List.of("1"), List.of("NULL")),
                        (query, pages) -> {
                            queries.add(query.replace("`", ""));
                            pages.take(List.of(List.of("7")));
                        },
                        found::addAll);

        assertThat(units.columns()).containsExactly("_shardline_key1");
        assertThat(units.inputs().get(1).watched()).containsExactlyInAnyOrder("uid", "rid");
        assertThat(queries)
                .containsExactly(
                        "SELECT uid FROM shop.users WHERE rid IN (1)", "SELECT id FROM shop.orders WHERE uid IN (7)");
        assertThat(found).containsExactly(List.of("7"));
    }

    @Test
    void aNestedQueryIsEnteredByAnyColumnAndLeftOnlyByItsPartition() {
        String latest = "(SELECT orders.*, ROW_NUMBER() OVER (PARTITION BY amount ORDER BY at) AS n FROM orders) t";
        Units units = live("SELECT t.amount, u.rid FROM " + latest + " LEFT JOIN users u ON u.uid = t.uid WHERE n = 1")
                .units();

        assertThat(units.identity()).containsExactly("amount");
        assertThat(units.of(List.of(List.of("7"))).select()).contains("FROM orders WHERE `orders`.`amount` IN (7) ) t");
        assertThat(live("SELECT t.amount FROM " + latest + " JOIN log ON log.uid = t.uid WHERE n = 1")
                        .units()
                        .identity())
                .isEmpty();
        assertThat(read("SELECT rid FROM users u LEFT JOIN " + latest + " ON u.uid = t.uid", "refresh: live"))
                .isInstanceOf(Reading.Refused.class);
    }

    @Test
    void rowsWithoutAKeyAreRecomputedWithThoseThatLookAlike() {
        Units units = live("SELECT uid FROM log").units();

        assertThat(units.columns()).containsExactly("uid");
        assertThat(units.identity()).isEmpty();
    }

    @Test
    void anIncrementalRefreshLooksForRowsByItsColumn() {
        String select = "SELECT id, rid FROM orders o JOIN users u USING (uid)";
        Units units = ((Definition) read(select, "refresh: incremental, by: o.at, every: 1m")).units();

        assertThat(units.inputs().get(0).changedSince("'2026-01-01'"))
                .isEqualTo("SELECT DISTINCT `id` FROM `shop`.`orders` WHERE `at` >= '2026-01-01'");
        assertThat(units.inputs().get(1).changeTime()).isNull();
        assertThat(read(select, "refresh: incremental, by: amount, every: 1m")).isInstanceOf(Reading.Refused.class);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            SELECT phone AS x FROM users WHERE rid = 1                                       | users.phone           | users.rid
            SELECT y + 1 AS x FROM (SELECT rid, phone AS y FROM users) t                     | users.phone           |
            WITH t (y) AS (SELECT phone FROM users) SELECT y AS x FROM t                     | users.phone           |
            SELECT rid AS x FROM regions UNION ALL SELECT phone FROM users                   | regions.rid users.phone |
            SELECT COUNT(*) AS x, phone + 1 AS p FROM users GROUP BY p                       |                       | users.phone
            SELECT x FROM (SELECT DISTINCT rid AS x, phone FROM users) t                     | users.rid             | users.rid users.phone
            SELECT (SELECT MAX(phone) FROM users u WHERE u.uid = o.uid) AS x FROM orders o   | users.phone           | users.uid orders.uid
            SELECT RANK() OVER (PARTITION BY rid ORDER BY phone) AS x FROM users             | users.phone users.rid |
            SELECT RANK() OVER w AS x FROM users WINDOW w AS (ORDER BY phone)                |                       | users.phone
            """)
    void lineageFollowsValuesAndWhatChoosesTheRows(String select, String values, String shaping) {
        Lineage lineage = ((Definition) read(select, "refresh: full, every: 1h")).lineage();

        assertThat(lineage.valuesOf("x"))
                .map(origin -> origin.table() + "." + origin.column())
                .containsExactlyInAnyOrder(words(values));
        assertThat(lineage.shaping())
                .map(origin -> origin.table() + "." + origin.column())
                .containsExactlyInAnyOrder(words(shaping));
    }

    private static String[] words(String text) {
        return text == null ? new String[0] : text.split(" ");
    }
}
