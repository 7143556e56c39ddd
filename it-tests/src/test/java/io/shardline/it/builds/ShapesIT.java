package io.shardline.it.builds;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.HashMultiset;
import com.google.common.collect.Multiset;
import com.google.common.collect.Multisets;
import io.shardline.it.harness.Sql;
import io.shardline.it.harness.TestCluster;
import io.shardline.it.harness.TestRules;
import io.shardline.routing.derived.Definition;
import io.shardline.routing.derived.Input;
import io.shardline.routing.derived.Part;
import io.shardline.routing.schema.LogicalTable;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Recomputing just the units that a definition names keeps each shape equal to its SELECT on one server. */
class ShapesIT {
    private static final int ROUNDS = Integer.getInteger("rounds", 4);
    private static final String FULL = "best";
    private static final List<String> SOURCES = List.of(
            "users (user_id INT PRIMARY KEY, level ENUM('none', 'gold', 'black'), region_id INT)",
            "regions (region_id INT PRIMARY KEY, name VARCHAR(20) COLLATE utf8mb4_unicode_ci NOT NULL)",
            "merchants (merchant_id INT PRIMARY KEY, name VARCHAR(20), rating FLOAT)",
            "orders (order_id INT, user_id INT NOT NULL, merchant_id INT, coupon VARCHAR(8), amount DECIMAL(9, 2),"
                    + " created_at DATETIME(3), PRIMARY KEY (user_id, order_id))");

    /** Each is its name, its placement and its SELECT. */
    private static final String SHAPES = """
            copy | layout: two, key: coupon | SELECT coupon, amount * 2, created_at FROM orders WHERE amount > 20 OR coupon IS NULL
            wide | layout: two, key: merchant_id | SELECT o.order_id, o.user_id, o.merchant_id, o.amount, o.created_at, u.level, \
            m.name AS merchant, m.rating, r.name AS region FROM orders o LEFT JOIN users u ON u.user_id = o.user_id \
            LEFT JOIN merchants m ON m.merchant_id = o.merchant_id AND m.name <> 'b' LEFT JOIN regions r USING (region_id)
            matched | broadcast: true | SELECT u.level, o.* FROM users u, orders o, regions r \
            WHERE o.user_id = u.user_id AND r.region_id = u.region_id AND r.name <> 'a'
            unsold | | SELECT m.name FROM orders o RIGHT JOIN merchants m USING (merchant_id) WHERE o.order_id IS NULL
            daily | layout: two, key: merchant_id | SELECT merchant_id, DATE(created_at) AS day, COUNT(*) AS n, SUM(amount) AS total, \
            AVG(amount) AS mean, MIN(amount) AS low, MAX(created_at) AS last, COUNT(DISTINCT coupon) AS coupons \
            FROM orders GROUP BY 1, day HAVING n > 1 OR total > 30
            coupons | layout: two, key: coupon | SELECT coupon, COUNT(*) AS n FROM orders GROUP BY coupon
            months | | SELECT DATE_FORMAT(created_at, '%Y-%m') AS month, SUM(amount) AS total FROM orders \
            GROUP BY DATE_FORMAT(created_at, '%Y-%m'), UPPER(coupon)
            regional | | SELECT r.name, DATE(o.created_at) AS day, SUM(o.amount) AS gmv FROM orders o JOIN users u USING (user_id) \
            LEFT JOIN regions r ON r.region_id = u.region_id GROUP BY r.name, DATE(o.created_at)
            levels | | SELECT u.level, m.name, COUNT(*) AS n FROM orders o JOIN users u ON u.user_id = o.user_id \
            JOIN merchants m ON m.merchant_id = o.merchant_id GROUP BY u.level, m.name
            overall | | SELECT COUNT(*) AS n, MAX(amount) AS high FROM orders
            latest | layout: two, key: order_id | WITH t AS (SELECT o.*, ROW_NUMBER() OVER (PARTITION BY order_id \
            ORDER BY created_at DESC, user_id) AS rn FROM orders o) SELECT order_id, user_id, amount FROM t WHERE rn = 1
            enriched | | SELECT t.order_id, t.amount, u.level, m.name FROM (SELECT o.*, ROW_NUMBER() OVER (PARTITION BY order_id \
            ORDER BY created_at DESC, user_id) AS rn FROM orders o) t JOIN users u USING (user_id) \
            LEFT JOIN merchants m ON m.merchant_id = t.merchant_id WHERE rn = 1
            spent | layout: two, key: user_id | WITH s AS (SELECT user_id, SUM(amount) AS total, MAX(m.name) AS name FROM orders \
            JOIN merchants m USING (merchant_id) GROUP BY user_id) SELECT u.user_id, u.level, total, name FROM users u LEFT JOIN s USING (user_id)
            unkeyed | | SELECT merchant_id, amount FROM (SELECT merchant_id, amount FROM orders) t
            report | | SELECT day, SUM(total) AS total, COUNT(DISTINCT m.name) AS names FROM daily d \
            LEFT JOIN merchants m USING (merchant_id) GROUP BY day
            best | layout: two, key: user_id | (SELECT user_id, total FROM (SELECT user_id, SUM(amount) AS total FROM orders \
            WHERE created_at < NOW() GROUP BY user_id) t ORDER BY total DESC, user_id LIMIT 3) UNION ALL SELECT -1, MAX(total) FROM report
            """;

    @RegisterExtension
    final TestCluster cluster = new TestCluster();

    private final Random random = new Random(Long.getLong("seed", 8));
    private final Map<String, String> selects = new LinkedHashMap<>();

    private String rules() {
        StringBuilder tables = new StringBuilder("""
                layouts:
                  four: {function: hash, shards: [s0, s1, s2, s3]}
                  two: {function: hash, shards: [s1, s2]}
                tables:
                  users: {layout: four, key: user_id}
                  orders: {layout: four, key: user_id}
                  merchants: {layout: two, key: merchant_id}
                  regions: {broadcast: true}
                """);
        SHAPES.lines().map(line -> line.split("\\|")).forEach(shape -> {
            selects.put(shape[0].strip(), shape[2].strip());
            tables.append("  %s: {%s derived: {select: \"%s\"%s}}\n"
                    .formatted(
                            shape[0].strip(),
                            shape[1].isBlank() ? "" : shape[1] + ",",
                            shape[2].strip(),
                            shape[0].startsWith(FULL) ? ", refresh: full, every: 1h" : ""));
        });
        return TestRules.fourShards(tables.toString());
    }

    @Test
    void everyShapeFollowsChangesOfSeveralTablesAtOnce() throws SQLException {
        try (ByHand hand = new ByHand(cluster, cluster.rulesInFile(rules()));
                Connection one = cluster.reference().connect()) {
            Sql.execute(one, "CREATE DATABASE shop", "USE shop");
            for (String source : SOURCES) {
                onBoth(hand, one, "CREATE TABLE " + source + " CHARSET utf8mb4");
            }
            change(hand, one, 60);
            for (String name : selects.keySet()) {
                Sql.execute(
                        one,
                        "CREATE VIEW " + name + " AS " + selects.get(name),
                        "CREATE TABLE types_" + name + " AS " + selects.get(name));
                hand.build(name);
                assertThat(types(hand.app, name)).as(name).isEqualTo(types(one, "types_" + name));
                assertThat(hand.table(name).serving().table().indexes()).isEmpty();
                assertSame(hand, one, name);
            }
            selects.remove(FULL);
            Map<String, Definition> definitions = new HashMap<>();
            selects.keySet().forEach(name -> definitions.put(name, hand.definition(name)));
            for (int round = 0; round < ROUNDS; round++) {
                Map<Input, Multiset<List<String>>> before = new HashMap<>();
                for (Definition definition : definitions.values()) {
                    for (Input input : definition.units().inputs()) {
                        before.put(input, rows(hand, input));
                    }
                }
                change(hand, one, 2);
                for (String name : selects.keySet()) {
                    follow(hand, name, definitions.get(name), before);
                    assertSame(hand, one, name);
                }
            }
            rebuildsOneDay(hand, one, "wide", "created_at");
            rebuildsOneDay(hand, one, "daily", "last");
            rebuildsOneDay(hand, one, "daily", "DAY");
        }
    }

    private void rebuildsOneDay(ByHand hand, Connection one, String name, String column) throws SQLException {
        LogicalTable build = hand.table(name).serving().table();
        Part day = hand.definition(name).period(column, LocalDate.of(2026, 1, 31), LocalDate.of(2026, 2, 1));
        assertThat(Sql.update(
                        hand.maintainer, "DELETE FROM " + build.name() + " WHERE DATE(" + column + ") = '2026-01-31'"))
                .isPositive();
        hand.recompute(build, day);
        assertSame(hand, one, name);
    }

    private static void follow(
            ByHand hand, String name, Definition definition, Map<Input, Multiset<List<String>>> before)
            throws SQLException {
        Set<List<String>> units = new LinkedHashSet<>();
        for (Input input : definition.units().inputs()) {
            Multiset<List<String>> after = rows(hand, input);
            List<List<String>> images = Stream.concat(
                            Multisets.difference(before.get(input), after).stream(),
                            Multisets.difference(after, before.get(input)).stream())
                    .map(row -> row.subList(0, input.carried().size()))
                    .toList();
            input.<SQLException>units(images, (query, pages) -> pages.take(hand.literals(query)), units::addAll);
        }
        hand.recompute(hand.table(name).serving().table(), definition.units().of(units));
    }

    /** The carried columns, and then the watched ones. */
    private static Multiset<List<String>> rows(ByHand hand, Input input) throws SQLException {
        return HashMultiset.create(hand.literals(Stream.of(input.carried(), input.watched(), List.of("1"))
                .flatMap(List::stream)
                .collect(Collectors.joining(
                        ", ", "SELECT ", " FROM " + input.table().name()))));
    }

    private void change(ByHand hand, Connection one, int orders) throws SQLException {
        String dayless = Sql.value(one, "SELECT @@sql_mode").contains("NO_ZERO_IN_DATE") ? "NULL" : "'2026-02-00'";
        List<String> rows = new ArrayList<>();
        for (int i = 0; i < orders; i++) {
            rows.add("(%d, %d, %s, %s, %s, %s)"
                    .formatted(
                            random.nextInt(25),
                            random.nextInt(8),
                            any("NULL", "1", "2", "3", "4"),
                            any("NULL", "'x'", "'X '", "'y'", "'é'", "'E'"),
                            any("NULL", "10.50", "25", "99.99"),
                            any(
                                    "NULL",
                                    "'2026-01-31'",
                                    "'2026-01-31 23:59:59.999'",
                                    "'2026-02-01'",
                                    dayless,
                                    "'2026-03-05 12:00'")));
        }
        onBoth(hand, one, "REPLACE INTO orders VALUES " + String.join(", ", rows));
        onBoth(hand, one, "DELETE FROM orders WHERE order_id = " + random.nextInt(25));
        for (int i = 0; i < orders; i += 10) {
            onBoth(
                    hand,
                    one,
                    "REPLACE INTO users VALUES (%d, %s, %s)"
                            .formatted(
                                    random.nextInt(8),
                                    any("NULL", "'none'", "'gold'", "'black'"),
                                    any("NULL", "0", "1", "2")));
            onBoth(
                    hand,
                    one,
                    "REPLACE INTO merchants VALUES (%d, %s, 1.1)"
                            .formatted(random.nextInt(6), any("NULL", "'a'", "'b'", "'c'")));
            onBoth(
                    hand,
                    one,
                    "REPLACE INTO regions VALUES (%d, %s)"
                            .formatted(random.nextInt(3), any("'a'", "'ss'", "'SS'", "'d'")));
        }
        onBoth(
                hand,
                one,
                any(
                                "DELETE FROM users WHERE user_id = ",
                                "DELETE FROM merchants WHERE merchant_id = ",
                                "DELETE FROM regions WHERE region_id = ")
                        + random.nextInt(6));
    }

    private String any(String... values) {
        return values[random.nextInt(values.length)];
    }

    private static void onBoth(ByHand hand, Connection one, String sql) throws SQLException {
        Sql.execute(hand.app, sql);
        Sql.execute(one, sql);
    }

    private static void assertSame(ByHand hand, Connection one, String name) throws SQLException {
        assertThat(folded(hand.app, name)).as(name).containsExactlyInAnyOrderElementsOf(folded(one, name));
    }

    /** A group may show any of its values that are equal under the collation. */
    private static List<String> folded(Connection connection, String table) throws SQLException {
        return Sql.lines(connection, "SELECT * FROM " + table).stream()
                .map(row -> row.toLowerCase(Locale.ROOT).replace(" |", "|").replace('é', 'e'))
                .toList();
    }

    private static List<List<String>> types(Connection connection, String table) throws SQLException {
        return Sql.rows(connection, "SHOW FULL COLUMNS FROM " + table).stream()
                .filter(column -> !column.get(0).startsWith("_shardline"))
                .map(column -> column.subList(0, 3))
                .toList();
    }
}
