package io.shardline.it.names;

import static org.assertj.core.api.Assertions.assertThat;

import io.shardline.catalog.Relocation;
import io.shardline.it.harness.Sql;
import io.shardline.it.harness.TestCluster;
import io.shardline.it.harness.TestProxy;
import io.shardline.it.harness.TestRules;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.stream.Stream;
import org.assertj.core.api.SoftAssertions;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** To a client, a table that has been moved several times is what it is on one server. */
class GenerationNamesIT {
    private static final String LONG = "a_table_whose_name_takes_all_of_the_sixty_four_characters_allowe";
    private static final String LONG_KEY = "a_foreign_key_whose_name_takes_all_sixty_four_characters_allowed";
    private static final String TABLES = """
            tables:
              users: {layout: by-user, key: id}
              orders: {layout: by-user, key: user_id, indexes: [code]}
              users_old: {layout: by-user, key: id}
              regions: {broadcast: true}
              %s: {layout: plain, key: id}
            """.formatted(LONG);
    private static final String FIRST = TestRules.fourShards("""
            layouts:
              by-user: {function: mod, shards: [s0, s2]}
              plain: {function: mod, shards: [s0, s2]}
            """ + TABLES);
    private static final String SECOND = Moves.withFifthShard(TestRules.fourShards("""
            layouts:
              by-user: {function: mod, shards: [s2, s0, s4], tables-per-shard: 2}
              plain: {function: mod, shards: [s0, s2, s4]}
            """ + TABLES));
    private static final String THIRD =
            Moves.withFifthShard(TestRules.fourShards("""
            layouts:
              by-user: {function: hash, shards: [s2, s3]}
              plain: {function: hash, shards: [s1, s2]}
            """ + TABLES)).replace("default-shard: s0", "default-shard: s3");

    private static final String ORDERS = """
            CREATE TABLE orders (id INT NOT NULL, user_id INT NOT NULL, code VARCHAR(9) COLLATE utf8mb4_bin NOT NULL COMMENT 'it''s, {a} (code)?',
              amount DECIMAL(9, 2) NOT NULL DEFAULT 1.50, twice DECIMAL(10, 2) AS (amount * 2) VIRTUAL, PRIMARY KEY (id), KEY by_amount (amount DESC), KEY (user_id),
              CONSTRAINT positive CHECK (amount > 0), CHECK (amount < 1000),
              CONSTRAINT ordered_by FOREIGN KEY (user_id) REFERENCES users (id) ON DELETE NO ACTION) COMMENT 'zoë'""";
    private static final List<String> SCHEMA = List.of(
            "CREATE TABLE regions (id INT PRIMARY KEY, name VARCHAR(9) NOT NULL)",
            "CREATE TABLE users (id INT PRIMARY KEY, region INT NOT NULL, FOREIGN KEY (region) REFERENCES regions (id))",
            ORDERS,
            "CREATE TABLE " + LONG + " (id INT PRIMARY KEY, region INT NOT NULL, CONSTRAINT " + LONG_KEY
                    + " FOREIGN KEY (region) REFERENCES regions (id))",
            "CREATE TABLE notes (id INT PRIMARY KEY, text VARCHAR(9) NOT NULL) PARTITION BY HASH (id) PARTITIONS 2",
            "CREATE TABLE tags (id INT PRIMARY KEY, parent INT NOT NULL, region INT NOT NULL, CONSTRAINT tree FOREIGN KEY (parent) REFERENCES tags (id), FOREIGN KEY (region) REFERENCES regions (id))",
            """
CREATE TABLE odd (id INT PRIMARY KEY, face VARCHAR(9) DEFAULT '😀', mood ENUM('😀', 'b') DEFAULT '😀', moods SET('x', '😎'),
  raw VARBINARY(4) DEFAULT x'ff00c3', old VARCHAR(5) CHARSET latin1 DEFAULT 'é?', rate FLOAT DEFAULT -1.2345678, hidden INT DEFAULT 7 INVISIBLE)""",
            "CREATE VIEW spending AS SELECT u.id, regions.name, SUM(amount) AS total FROM users u JOIN orders ON user_id = u.id JOIN regions ON regions.id = region WHERE code <> 'é' GROUP BY u.id, regions.name",
            "CREATE VIEW big AS SELECT * FROM spending WHERE total > 2",
            "CREATE VIEW short_notes AS SELECT * FROM notes WHERE id < 9 WITH CHECK OPTION",
            "CREATE FUNCTION doubled(n INT) RETURNS INT DETERMINISTIC RETURN n * 2",
            "CREATE PROCEDURE count_notes() SELECT COUNT(*), 'é' FROM notes",
            "INSERT INTO regions VALUES (1, 'north'), (2, 'south'), (3, 'unused'), (4, 'west')",
            "INSERT INTO users VALUES (1, 1), (2, 1), (3, 2), (4, 2), (5, 1), (6, 2)",
            "INSERT INTO orders (id, user_id, code, amount) VALUES (1, 1, 'a', 1), (2, 2, 'b', 2), (3, 3, 'c', 3), (4, 4, 'd', 4), (5, 5, 'a', 5), (6, 6, 'f', 6)",
            "INSERT INTO " + LONG + " VALUES (1, 1), (2, 2), (3, 4)",
            "INSERT INTO odd (id, face, mood, raw, rate) VALUES (2, '', 'b', '', 0)",
            "INSERT INTO notes VALUES (1, 'one'), (2, 'two')",
            "INSERT INTO tags VALUES (1, 1, 1), (2, 1, 2)");

    private static final List<String> LOOKS = List.of(
            "SHOW FULL TABLES",
            "SHOW CREATE TABLE users",
            "SHOW CREATE TABLE orders",
            "SHOW CREATE TABLE regions",
            "SHOW CREATE TABLE notes",
            "SHOW CREATE TABLE tags",
            "SHOW CREATE TABLE " + LONG,
            "SHOW COLUMNS FROM spending",
            "SELECT table_name, constraint_name, referenced_table_name, delete_rule FROM information_schema.referential_constraints WHERE constraint_schema = 'shop' ORDER BY 1, 2",
            "SELECT DISTINCT table_name, index_name FROM information_schema.statistics WHERE table_schema = 'shop' ORDER BY 1, 2",
            "SELECT * FROM orders ORDER BY id",
            "SELECT orders.id, shop.orders.amount FROM orders WHERE code = 'a' ORDER BY 1",
            "SELECT users.id, regions.name, doubled(users.id) FROM users JOIN regions ON regions.id = users.region ORDER BY 1",
            "SELECT * FROM " + LONG + " ORDER BY id",
            "SELECT * FROM big ORDER BY id",
            "SELECT * FROM short_notes ORDER BY id",
            "CALL count_notes()",
            "SHOW CREATE TABLE odd",
            "BEGIN",
            "INSERT INTO odd (id, moods) VALUES (1, 2)",
            "SELECT HEX(face), HEX(mood), HEX(moods), HEX(raw), HEX(old), rate + 0e0, hidden FROM odd WHERE id = 1",
            "ROLLBACK",
            "INSERT INTO short_notes VALUES (10, 'ten')",
            "INSERT INTO users VALUES (7, 9)",
            "INSERT INTO users VALUES (1, 1)",
            "INSERT INTO orders (id, user_id, code) VALUES (9, 9, 'x')",
            "INSERT INTO orders (id, user_id, code) VALUES (1, 2, 'x')",
            "INSERT INTO orders (id, user_id, code, amount) VALUES (9, 1, 'x', -1)",
            "INSERT INTO orders (id, user_id, code, amount) VALUES (9, 1, 'x', 1001)",
            "INSERT INTO tags VALUES (3, 9, 1)",
            "DELETE FROM users WHERE id = 2",
            "DELETE FROM regions WHERE id = 4",
            "UPDATE regions SET regions.name = CONCAT(name, '') WHERE regions.id = 3",
            "LOCK TABLES users READ, regions WRITE, orders o READ",
            "SELECT COUNT(*) FROM users JOIN regions ON regions.id = region JOIN orders o ON user_id = users.id",
            "UPDATE regions SET name = 'north' WHERE id = 1",
            "UNLOCK TABLES");

    private static final List<String> CHANGES = List.of(
            "ALTER TABLE orders ADD CONSTRAINT ordered_by2 FOREIGN KEY (user_id) REFERENCES users (id), ADD note INT",
            "ALTER TABLE orders DROP FOREIGN KEY ordered_by",
            "ALTER TABLE orders DROP CONSTRAINT positive",
            "ALTER TABLE users DROP FOREIGN KEY users_ibfk_1",
            "ALTER TABLE tags DROP FOREIGN KEY tree",
            "ALTER TABLE regions ADD size INT",
            "TRUNCATE orders",
            "INSERT INTO orders (id, user_id, code) VALUES (1, 2, 'a')",
            "CREATE TABLE copy LIKE orders",
            "SHOW CREATE TABLE copy",
            "SHOW CREATE TABLE orders",
            "DROP TABLE orders",
            "RENAME TABLE users TO users_old",
            "SELECT * FROM users_old ORDER BY id",
            "CREATE TABLE users LIKE users_old",
            "INSERT INTO users SELECT * FROM users_old",
            ORDERS,
            "INSERT INTO orders (id, user_id, code, amount) VALUES (1, 1, 'a', 7), (2, 2, 'b', 8)");

    @RegisterExtension
    final TestCluster cluster = new TestCluster();

    private final Moves moves = new Moves(cluster);

    @Test
    void nothingThatAClientSeesChangesOverThreeMovesAndAWayBack() throws SQLException {
        cluster.reference().execute("CREATE SCHEMA shop");
        compare(FIRST, Stream.concat(SCHEMA.stream(), LOOKS.stream()).toList());

        try (Relocation move = moves.plan(FIRST, SECOND)) {
            moves.fill(move);
            compare(FIRST, LOOKS);
            Moves.cutOver(move);
            compare(SECOND, LOOKS);
            try (Relocation back = move.reversed()) {
                assertThat(back.shadowsHoldRows()).isTrue();
                back.createShadows();
                Moves.cutOver(back);
                back.dropOld();
            }
        }
        compare(FIRST, LOOKS);
        moves.run(FIRST, THIRD);
        compare(THIRD, LOOKS);

        List<String> names = moves.physicalTables();
        compare(THIRD, CHANGES);
        compare(THIRD, LOOKS);
        assertThat(moves.physicalTables())
                .as("a table that is made again has the names that it had")
                .containsAll(names.stream()
                        .filter(name -> !name.contains("_shardline_"))
                        .toList())
                .doesNotContain("shop_2.users", "shop_2.orders", "shop_0.notes", "shop_0.big");
    }

    /** On a proxy that starts now, and so knows only what the servers tell. */
    private void compare(String rules, List<String> statements) throws SQLException {
        SoftAssertions softly = new SoftAssertions();
        try (TestProxy proxy = cluster.proxy(rules);
                Connection client = proxy.connect();
                Connection reference = cluster.reference().connect()) {
            Sql.execute(reference, "USE shop");
            for (String sql : statements) {
                softly.assertThat(outcome(client, sql)).as(sql).isEqualTo(outcome(reference, sql));
            }
            assertThat(proxy.http("/metrics")).doesNotContainPattern("(?m)^shardline_\\w*drift\\w*(\\{.*})? [1-9]");
        }
        softly.assertAll();
    }

    private static String outcome(Connection connection, String sql) {
        try (Statement statement = Sql.verbatim(connection)) {
            if (!statement.execute(sql)) {
                return "done";
            }
            ResultSet rows = statement.getResultSet();
            String origin = sql.startsWith("SELECT * FROM orders")
                    ? rows.getMetaData().getCatalogName(1) + "."
                            + rows.getMetaData().getTableName(1)
                    : "";
            return origin + Sql.rows(rows);
        } catch (SQLException e) {
            // A server cuts the description of a foreign key short.
            return e.getErrorCode()
                    + String.valueOf(e.getMessage())
                            .replaceFirst("^\\(conn=\\d+\\)", "")
                            .replaceFirst("(`a_table_whose_name).*", "$1");
        }
    }
}
