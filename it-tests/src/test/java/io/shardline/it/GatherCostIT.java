package io.shardline.it;

import static org.assertj.core.api.Assertions.assertThat;

import io.shardline.it.harness.Sql;
import io.shardline.it.harness.TestCluster;
import io.shardline.it.harness.TestProxy;
import io.shardline.it.harness.TestRules;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** A gathered query gives one server's rows, and moves no more than it needs of tables far larger than that. */
class GatherCostIT {
    @RegisterExtension
    static final TestCluster cluster = new TestCluster();

    private static final int ORDERS = 40_000;
    private static final int SHOPS = 10_000;

    private static TestProxy proxy;

    /** A buyer has 10 orders, a shop 4, and an area 100 shops. Shop n is the parent of shops 2n and 2n + 1. */
    @BeforeAll
    static void load() throws SQLException {
        proxy = cluster.proxy(TestRules.fourShards("""
                layouts:
                  by-buyer: {function: hash, shards: [s0, s1, s2, s3]}
                  by-shop: {function: mod, shards: [s0, s1, s2, s3]}
                  on-db1: {function: mod, shards: [s2, s3]}
                tables:
                  far: {layout: on-db1, key: id}
                  buyers: {layout: by-buyer, key: buyer}
                  orders: {layout: by-buyer, key: buyer}
                  shops: {layout: by-shop, key: shop}
                  areas: {layout: by-shop, key: area}
                """));
        List<String> statements = new ArrayList<>(List.of(
                "CREATE TABLE buyers (buyer INT PRIMARY KEY, level INT)",
                "CREATE TABLE orders (buyer INT, id INT, shop INT, area INT, amount INT, PRIMARY KEY (buyer, id), KEY (shop))",
                "CREATE TABLE shops (shop INT PRIMARY KEY, parent INT, area INT, name VARCHAR(20), KEY (parent))",
                "CREATE TABLE areas (area INT PRIMARY KEY)"));
        statements.add(insert("buyers", ORDERS / 10, i -> i + ", " + i % 400));
        statements.add(insert(
                "orders",
                ORDERS,
                i -> i / 10 + ", " + i + ", " + i * 7 % SHOPS + ", " + i % 100 + ", " + i * 13 % ORDERS));
        statements.add(insert("shops", SHOPS, i -> i + ", " + i / 2 + ", " + i % 100 + ", 'shop " + i + "'"));
        statements.add(insert("areas", 100, Integer::toString));
        proxy.execute(statements.toArray(String[]::new));
        try (Connection reference = cluster.reference().connect()) {
            Sql.execute(reference, "CREATE DATABASE one", "USE one");
            Sql.execute(reference, statements.toArray(String[]::new));
        }
    }

    private static String insert(String table, int rows, IntFunction<String> row) {
        return IntStream.range(0, rows)
                .mapToObj(row)
                .collect(Collectors.joining("), (", "INSERT INTO " + table + " VALUES (", ")"));
    }

    /** A probe that finds a table too large costs 1,001 rows. */
    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            20 | SELECT o.id, s.name FROM orders o JOIN shops s USING (shop) WHERE o.buyer = 7
            20 | SELECT o.id, s.name FROM shops s RIGHT JOIN orders o ON s.shop = o.shop + 1 WHERE o.buyer = 7
            9 | SELECT o.id, b.level FROM shops s JOIN orders o USING (shop) JOIN buyers b USING (buyer) WHERE s.name = 'shop 5'
            20 | SELECT v.id, s.name FROM (SELECT * FROM orders) v JOIN shops s USING (shop) WHERE v.buyer = 7
            210 | SELECT o.id, s.name FROM buyers b JOIN orders o USING (buyer) JOIN shops s USING (shop) WHERE b.level = 3
            1300 | SELECT o.id, s.name FROM orders o JOIN shops s USING (shop) WHERE o.amount > 5 AND s.area = 3 AND s.shop < 5000
            10 | SELECT o.id FROM orders o, shops s WHERE (o.shop = s.shop AND s.shop = 1) OR (o.shop = s.shop AND s.name = 'shop 2')
            20 | SELECT id FROM orders o WHERE buyer = 7 AND shop IN (SELECT shop FROM shops WHERE area > 0)
            20 | SELECT id FROM orders o WHERE buyer = 7 AND NOT EXISTS (SELECT 1 FROM shops s WHERE s.shop = o.shop AND area < 50)
            1011 | SELECT name FROM shops s WHERE EXISTS (SELECT 1 FROM orders o WHERE o.shop = s.shop AND amount < 5)
            20 | SELECT o.id, s.name FROM orders o JOIN shops s USING (shop) WHERE o.buyer = 7 AND EXISTS (SELECT 1 FROM orders p WHERE p.buyer = o.buyer AND p.id <> o.id)
            1 | SELECT b.level, a.area FROM buyers b JOIN areas a ON a.area = b.level WHERE NOT EXISTS (SELECT 1 FROM orders o WHERE o.buyer = b.buyer)
            5 | SELECT name FROM shops WHERE shop IN (SELECT shop FROM orders WHERE amount < 5)
            1 | SELECT COUNT(*) FROM orders WHERE amount > (SELECT AVG(amount) FROM orders)
            2 | SELECT COUNT(*) FROM orders WHERE amount > 1.5 * (SELECT AVG(amount) FROM orders)
            7 | SELECT id FROM orders WHERE amount BETWEEN (SELECT MAX(shop) - 3 FROM shops) AND (SELECT MAX(shop) FROM shops) + 1
            4 | SELECT s.name, t.n FROM shops s JOIN (SELECT shop, COUNT(*) AS n FROM orders GROUP BY shop) t USING (shop) WHERE s.parent = 9
            200 | SELECT area, (SELECT SUM(amount) FROM orders o WHERE o.area = a.area) FROM areas a
            200 | SELECT area FROM orders UNION SELECT area FROM shops
            10 | SELECT id FROM orders UNION ALL SELECT shop FROM shops ORDER BY 1 DESC LIMIT 5
            10 | SELECT * FROM (SELECT id FROM orders UNION ALL SELECT shop FROM shops) t ORDER BY id DESC LIMIT 5
            211 | SELECT * FROM (SELECT o.amount, s.name FROM orders o JOIN shops s USING (shop)) t ORDER BY amount DESC LIMIT 10
            202 | SELECT EXISTS (SELECT 1 FROM orders o JOIN shops s USING (shop) WHERE o.amount > 5)
            2 | SELECT 'orders', COUNT(*) FROM orders UNION ALL SELECT 'shops', COUNT(*) FROM shops
            30 | SELECT o.id, s.name FROM orders o LEFT JOIN shops s USING (shop) ORDER BY o.amount DESC LIMIT 5, 10
            201 | SELECT o.id, s.name FROM orders o JOIN shops s USING (shop) ORDER BY o.amount DESC LIMIT 10
            1801 | SELECT o.id FROM orders o JOIN shops s ON s.shop = o.shop AND s.area + o.amount % 2 = 0 ORDER BY o.amount LIMIT 3
            4 | SELECT k.n, s.name FROM (SELECT 5 AS n UNION ALL SELECT 6) k JOIN shops s ON s.shop = k.n
            4 | SELECT s.name FROM JSON_TABLE('[5, 6]', '$[*]' COLUMNS (n INT PATH '$')) k JOIN shops s ON s.shop = k.n
            1300 | WITH RECURSIVE up AS (SELECT shop, parent FROM shops WHERE shop = 9000 UNION SELECT s.shop, s.parent FROM up JOIN shops s ON s.shop = up.parent) SELECT shop FROM up
            2400 | WITH RECURSIVE down AS (SELECT shop FROM shops WHERE shop = 1000 UNION ALL SELECT s.shop FROM down d JOIN shops s ON s.parent = d.shop) SELECT o.id FROM down JOIN orders o USING (shop)
            0 | SELECT * FROM orders JOIN shops USING (shop) LIMIT 0
            1 | SELECT {fn UCASE(name)} AS name FROM shops WHERE shop = 7
            """)
    void movesOnlyTheRowsThatItNeeds(int most, String query) throws SQLException {
        try (Connection client = proxy.connect();
                Connection reference = cluster.reference().connect()) {
            Sql.execute(reference, "USE one");
            double before = gathered();

            assertThat(Sql.lines(client, query)).containsExactlyInAnyOrderElementsOf(Sql.lines(reference, query));
            assertThat(gathered() - before).isLessThanOrEqualTo(most);
        }
    }

    /** Keys without gaps, with a few, and with many. */
    @ParameterizedTest
    @ValueSource(strings = {"s.shop < 1500", "s.shop < 2000 AND s.area >= 25", "s.area < 15"})
    void ofTwoLargeInputsTheSmallerGivesItsKeys(String shops) throws SQLException {
        try (Connection client = proxy.connect()) {
            double before = gathered();

            assertThat(Sql.column(
                            client,
                            "SELECT o.id FROM orders o JOIN shops s USING (shop) WHERE o.amount >= 0 AND " + shops))
                    .hasSize(6000);
            // Each is probed twice; then the orders of those shops are fetched.
            assertThat(gathered() - before).isLessThanOrEqualTo(2 * 1001 + 30_001 + 1500 + 6000);
        }
    }

    @Test
    void aQueryOnTablesThatShareNoServerIsDescribed() throws SQLException {
        proxy.execute(
                "CREATE TABLE near (id INT PRIMARY KEY, kind ENUM('a', 'b'), score FLOAT, flags BIT(3), note JSON)",
                "CREATE TABLE far (id INT UNSIGNED PRIMARY KEY, name VARCHAR(9), seen TIMESTAMP NULL, place POINT, tags SET('x'))",
                "INSERT INTO near (id, kind) VALUES (1, 'b')",
                "INSERT INTO far (id, name) VALUES (1, 'one')");
        try (Connection client = proxy.connect("useServerPrepStmts=true", "emulateUnsupportedPstmts=false");
                PreparedStatement query =
                        client.prepareStatement("SELECT * FROM near JOIN far USING (id) WHERE id = ?")) {
            assertThat(query.getMetaData().getColumnCount()).isEqualTo(9);
            assertThat(query.getMetaData().getColumnTypeName(3)).isEqualTo("FLOAT");

            query.setInt(1, 1);
            assertThat(Sql.rows(query.executeQuery()).get(0)).contains("b", "one");
        }
    }

    @Test
    void aMisspeltColumnMovesNoRows() throws SQLException {
        try (Connection client = proxy.connect()) {
            double before = gathered();

            assertThat(Sql.error(client, "SELECT amout FROM orders JOIN shops USING (shop)")
                            .getErrorCode())
                    .isEqualTo(1054);
            assertThat(gathered()).isEqualTo(before);
        }
    }

    private static double gathered() {
        return proxy.metric("shardline_gathered_rows_total");
    }
}
