package io.shardline.it.security;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.base.Splitter;
import com.google.common.hash.Hashing;
import io.shardline.it.harness.Driver;
import io.shardline.it.harness.RulesLocation;
import io.shardline.it.harness.Sql;
import io.shardline.it.harness.TestCluster;
import io.shardline.it.harness.TestProxy;
import io.shardline.it.harness.TestRules;
import io.shardline.local.Account;
import io.shardline.local.Wait;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** A masked user gets the answers of one server that holds nothing but the masked values. */
class MaskingIT {
    private static final String SECRET = "a secret of this test";
    private static final String MASKS = "users.phone: phone, users.email: email, users.card: hash, users.born: null,"
            + " visits.card: hash, staff.mobile: phone, staff.badge: hash, shop.regions.contact: email";
    private static final String TABLES = """
            layouts:
              by-user: {function: mod, shards: [s0, s1, s2, s3]}
              by-card: {function: hash, shards: [s0, s1, s2, s3]}
            tables:
              users: {layout: by-user, key: id, indexes: [phone]}
              orders: {layout: by-user, key: user_id}
              visits: {layout: by-card, key: card}
              regions: {broadcast: true}
            """;
    private static final Map<String, String> DERIVED = Map.of(
            "peeked",
            "SELECT peek() AS p",
            "pages",
            "SELECT page FROM visits",
            "wide",
            "SELECT o.id, o.amount, u.phone AS tel, u.card, u.region FROM orders o JOIN users u ON u.id = o.user_id",
            "wider",
            "SELECT id, tel AS number, region FROM wide",
            "gmv",
            "SELECT u.region, SUM(o.amount) AS gmv FROM orders o JOIN users u ON u.id = o.user_id GROUP BY u.region",
            "computed",
            "SELECT region, MAX(phone) AS top, COUNT(*) AS n, COUNT(DISTINCT card) AS cards, COUNT(born) AS born FROM users GROUP BY region",
            "matched",
            "SELECT u.id, o.id AS order_id FROM users u JOIN orders o ON o.note = u.phone");

    /** Each {@code {clear>masked}} is one value behind the proxy and another on the one server; {@code #} hashes. */
    private static final String DATA = """
            CREATE TABLE users (id INT PRIMARY KEY, name VARCHAR(20), phone VARCHAR(20), email VARCHAR(40), card VARCHAR(64), born DATE, region INT, KEY by_email (email), UNIQUE (id, email))
            CREATE TABLE orders (id INT, user_id INT, amount INT, note VARCHAR(20), PRIMARY KEY (user_id, id))
            CREATE TABLE visits (card VARCHAR(64) CHARACTER SET latin1, page INT, PRIMARY KEY (card, page))
            CREATE TABLE regions (region INT PRIMARY KEY, contact VARCHAR(40))
            CREATE TABLE staff (id INT PRIMARY KEY, mobile {BIGINT>VARCHAR(20)}, badge {INT>VARCHAR(64)}, tail VARCHAR(9) {AS (RIGHT(mobile, 8))>NULL}, twice INT AS (2 * id))
            CREATE TABLE notes (id INT PRIMARY KEY, text VARCHAR(64))
            INSERT INTO users VALUES (1, 'Ana', {'13812345678'>'138****5678'}, {'ana@example.com'>'a***@example.com'}, {'c1'>#c1}, {'1990-01-02'>NULL}, 1)
            INSERT INTO users VALUES (2, 'Bo', {'13800005678'>'138****5678'}, {'bo@a@example.org'>'b***@example.org'}, {'é2'>#é2}, {'1980-01-02'>NULL}, 1)
            INSERT INTO users VALUES (3, 'Cy', {'1234567'>'****'}, {'nobody'>'****'}, {'77'>#77}, NULL, 2)
            INSERT INTO users VALUES (4, 'Di', NULL, NULL, NULL, NULL, 2)
            INSERT INTO users VALUES (5, 'Ed', {'   110     '>'****'}, {'émile@example.fr'>'é***@example.fr'}, {'c5'>#c5}, NULL, NULL)
            INSERT INTO users VALUES (6, 'Fu', {'+49 171 2345670'>'+49****5670'}, {'@example.fr'>'****'}, {'c6'>#c6}, NULL, 1)
            INSERT INTO orders VALUES (1, 1, 10, '13812345678'), (2, 1, 20, NULL), (3, 2, 30, NULL), (4, 3, 40, NULL), (5, 6, 50, NULL)
            INSERT INTO visits VALUES ({'c1'>#c1}, 1), ({'c1'>#c1}, 2), ({'é2'>#é2}, 3), ({'zz'>#zz}, 4)
            INSERT INTO regions VALUES (1, {'north@example.com'>'n***@example.com'}), (2, NULL)
            INSERT INTO staff (id, mobile, badge) VALUES (1, {13912340000>'139****0000'}, {77>#77}), (2, {110>'****'}, NULL)
            CREATE VIEW contacts AS SELECT id, CONCAT(name, ' ', phone) AS line, card FROM users
            CREATE VIEW local_view AS SELECT id, mobile AS m FROM staff
            CREATE VIEW on_view AS SELECT REVERSE(m) AS r FROM local_view
            CREATE FUNCTION peek() RETURNS VARCHAR(20) READS SQL DATA RETURN (SELECT MAX(mobile) FROM staff)
            CREATE FUNCTION shout(t VARCHAR(40)) RETURNS VARCHAR(40) DETERMINISTIC RETURN UPPER(t)
            CREATE PROCEDURE list_staff() SELECT * FROM staff
            """;

    /** The statements of a line share a session, and its last one gives the answer. */
    private static final String SAME = """
            SELECT * FROM users ORDER BY id
            SELECT u.*, r.* FROM users u LEFT JOIN regions r USING (region) ORDER BY id
            SELECT * FROM staff ORDER BY id
            SELECT PHONE, `Email`, shop.users.card, LENGTH(shop.users.phone), HEX(email) FROM shop.users WHERE id = 1
            SELECT id FROM users WHERE phone = '13812345678' OR email LIKE 'an%' OR born < '2000-01-01' OR card = 'c1'
            SELECT id FROM users WHERE phone = '13812345678'
            SELECT id FROM users WHERE phone = '138****5678' ORDER BY id
            SELECT id FROM users FORCE INDEX (by_email) ORDER BY phone DESC, id LIMIT 1, 3
            SELECT card FROM users ORDER BY card LIMIT 2, 3
            SELECT phone, COUNT(*), COUNT(DISTINCT card), MAX(email), MIN(born) FROM users GROUP BY phone HAVING COUNT(*) > 0 ORDER BY 1
            SELECT GROUP_CONCAT(email ORDER BY id) FROM users
            SELECT page FROM visits WHERE card = 'c1'
            SELECT page FROM visits WHERE card = (SELECT card FROM users WHERE id = 1) ORDER BY 1
            SELECT name, page FROM users NATURAL JOIN visits ORDER BY page
            SELECT name, page, card FROM users RIGHT JOIN visits USING (card) ORDER BY page
            SELECT u.id FROM users u JOIN staff s ON s.badge = u.card
            SELECT u.id, page FROM users u JOIN visits v ON v.card = u.card WHERE phone = '138****5678' AND v.card <> 'c1' ORDER BY page
            SELECT a.id, b.id FROM staff a JOIN staff b USING (mobile) WHERE a.mobile LIKE '139*%' OR b.mobile = '110'
            SELECT u.id FROM users u JOIN orders o ON o.note = u.phone
            SELECT id, (SELECT phone FROM users WHERE id = o.user_id) FROM orders o ORDER BY id
            SELECT name FROM users u WHERE EXISTS (SELECT 1 FROM visits v WHERE v.card = u.card) ORDER BY 1
            SELECT phone FROM users UNION SELECT mobile FROM staff UNION SELECT contact FROM regions ORDER BY 1
            WITH users AS (SELECT * FROM users) SELECT phone FROM users ORDER BY id
            SELECT m FROM (WITH staff AS (SELECT 'x' AS mobile) SELECT mobile AS m FROM staff) a UNION ALL SELECT mobile FROM staff ORDER BY 1
            WITH a AS (SELECT mobile FROM staff), staff AS (SELECT 1) SELECT * FROM a ORDER BY 1
            WITH RECURSIVE c (n, p) AS (SELECT 1, phone FROM users WHERE id = 1 UNION ALL SELECT n + 1, phone FROM c JOIN users ON id = n + 1) SELECT * FROM c ORDER BY n
            SELECT id, RANK() OVER (ORDER BY phone), LAG(card) OVER (ORDER BY id) FROM users ORDER BY id
            SELECT /*! mobile */ FROM /*!50000 staff */ ORDER BY id
            SELECT mobile FROM /*M! ( */ (staff) /*M! ) */ ORDER BY id
            SELECT * FROM contacts ORDER BY id
            SELECT * FROM on_view ORDER BY r
            SELECT shout(email) FROM users WHERE id = 1
            SELECT r.contact, SUM(amount) FROM orders o JOIN users u ON u.id = o.user_id JOIN regions r USING (region) GROUP BY 1 ORDER BY 1
            SELECT * FROM wide ORDER BY id
            SELECT * FROM wider WHERE number LIKE '138*%' ORDER BY id
            SELECT * FROM gmv ORDER BY region
            SELECT region, n, cards FROM computed ORDER BY region
            SELECT SQL_CALC_FOUND_ROWS phone FROM users LIMIT 1; SELECT FOUND_ROWS()
            BEGIN; SELECT phone, card FROM users WHERE id = 1 FOR UPDATE
            SET @p = (SELECT phone FROM users WHERE id = 1); SELECT card, @e := email FROM users WHERE id = 2; SELECT mobile INTO @m FROM staff WHERE id = 1; SELECT @p, @e, @m
            PREPARE s FROM 'SELECT card, phone FROM users WHERE id = ?'; SET @i = 2; EXECUTE s USING @i
            SET sql_mode = 'ANSI_QUOTES,PAD_CHAR_TO_FULL_LENGTH'; SELECT "phone" FROM "users" ORDER BY id
            SELECT phone + 0 FROM users WHERE id = 1; SHOW WARNINGS
            CREATE TABLE copied AS SELECT id, card, phone FROM users; SELECT * FROM copied ORDER BY id
            CREATE TEMPORARY TABLE t AS SELECT id, card FROM users; SELECT * FROM t ORDER BY id
            BEGIN; CREATE TEMPORARY TABLE staff AS SELECT id, badge, mobile FROM staff; SELECT * FROM staff ORDER BY id
            BEGIN; INSERT INTO notes SELECT id, card FROM users; SELECT * FROM notes ORDER BY id
            BEGIN; INSERT INTO notes VALUES (1, (SELECT mobile FROM staff WHERE id = 1)); SELECT * FROM notes
            BEGIN; UPDATE orders SET note = (SELECT phone FROM users WHERE users.id = user_id); SELECT note FROM orders ORDER BY id
            BEGIN; DELETE FROM orders WHERE user_id IN (SELECT id FROM users WHERE phone LIKE '1381%'); SELECT COUNT(*) FROM orders
            BEGIN; UPDATE users SET name = 'Al' WHERE id = 1; DELETE FROM u USING users u WHERE id = 2; SELECT * FROM users ORDER BY id
            BEGIN; INSERT INTO users (id, name) VALUES (8, 'Al'), (1, 'Al') ON DUPLICATE KEY UPDATE region = 7; SELECT * FROM users ORDER BY id
            LOCK TABLES users READ, staff s READ; SELECT card, mobile FROM users JOIN staff s USING (id) ORDER BY id
            """;

    private static final String REFUSED = """
            UPDATE users SET name = phone
            UPDATE users SET name = 'x' WHERE email LIKE 'an%'
            UPDATE notes JOIN staff USING (id) SET text = mobile
            UPDATE local_view SET id = m
            DELETE FROM users ORDER BY phone LIMIT 1
            DELETE FROM staff RETURNING *
            INSERT INTO regions VALUES (1, '') ON DUPLICATE KEY UPDATE region = LENGTH(contact)
            INSERT INTO users (id, card) VALUES (9, 'guess')
            INSERT INTO users SET id = 1, email = 'guess'
            INSERT INTO users () VALUES (9, '', NULL, NULL, 'guess', NULL, 1)
            UPDATE users SET id = 2 WHERE id = 1
            LOAD DATA LOCAL INFILE 'none' INTO TABLE notes (id) SET text = (SELECT MAX(mobile) FROM staff)
            SELECT peek()
            SET @a = peek()
            CALL list_staff()
            CHECKSUM TABLE users
            EXPLAIN SELECT phone FROM users WHERE id = 1
            SHOW TABLES WHERE (SELECT MAX(mobile) FROM staff) > 1
            ALTER TABLE users RENAME COLUMN email TO e
            RENAME TABLE staff TO s
            DROP TABLE staff
            CREATE TRIGGER t BEFORE UPDATE ON staff FOR EACH ROW INSERT INTO notes VALUES (1, OLD.mobile)
            CREATE TABLE f (id INT REFERENCES staff (id))
            SELECT @`$MÄSK$`
            SET @`$mask$ ` = 'known'
            SELECT * FROM information_schema.user_variables
            """;

    @RegisterExtension
    static final TestCluster cluster = new TestCluster();

    private static RulesLocation rules;
    private static TestProxy proxy;

    @BeforeAll
    static void load() throws SQLException {
        cluster.setGlobal(cluster.db0(), "log_bin_trust_function_creators", "1");
        cluster.setGlobal(cluster.db1(), "log_bin_trust_function_creators", "1");
        cluster.setGlobal(cluster.reference(), "log_bin_trust_function_creators", "1");
        rules = cluster.rulesInFile(rules());
        proxy = cluster.proxy(rules);
        try (Connection app = proxy.connect();
                Connection reference = cluster.reference().connect()) {
            Sql.execute(reference, "CREATE SCHEMA shop", "USE shop");
            Pattern pair = Pattern.compile("\\{(.*?)>(#?)(.*?)}");
            for (String line : DATA.lines().toList()) {
                Sql.execute(app, pair.matcher(line).replaceAll("$1"));
                Sql.execute(
                        reference,
                        pair.matcher(line)
                                .replaceAll(both -> both.group(2).isEmpty()
                                        ? both.group(3)
                                        : "'" + hash(SECRET, both.group(3)) + "'"));
            }
            for (String name : List.of("wide", "wider", "gmv", "computed", "matched")) {
                Sql.execute(reference, "CREATE VIEW " + name + " AS " + DERIVED.get(name));
            }
            rules.write(allRules());
            Wait.until(
                    "the derived tables are built",
                    Duration.ofMinutes(2),
                    () -> Sql.column(app, "SHOW TABLES").containsAll(DERIVED.keySet()));
        }
    }

    private static String rules() {
        return "proxy: {mask-secret: " + SECRET + "}\n"
                + TestRules.fourShards(TABLES)
                        .replaceFirst(
                                "users:\n",
                                "users:\n  masked: {password: p, masks: {" + MASKS + "}}\n  later: {password: p}\n"
                                        + "  reader: {password: p, access: read-only, masks: {staff.mobile: phone}}\n");
    }

    private static String allRules() {
        return rules()
                + DERIVED.entrySet().stream()
                        .map(table -> "      " + table.getKey() + ": {derived: {select: \"" + table.getValue() + "\", "
                                + (table.getKey().equals("pages") ? "refresh: live" : "refresh: full, every: 1d")
                                + "}}\n")
                        .collect(Collectors.joining());
    }

    private static String hash(String secret, String value) {
        byte[] key = Hashing.sha256().hashString(secret, UTF_8).asBytes();
        return Hashing.sha256()
                .newHasher()
                .putBytes(key)
                .putString(value, UTF_8)
                .hash()
                .toString();
    }

    private static Connection connect(String user) throws SQLException {
        return Driver.MARIADB.connect(proxy.port(), new Account(user, "p"), "shop", "useServerPrepStmts=true");
    }

    static Stream<String> same() {
        return SAME.lines();
    }

    static Stream<String> refused() {
        return REFUSED.lines();
    }

    @ParameterizedTest
    @MethodSource
    void same(String script) throws SQLException {
        try (Connection masked = connect("masked");
                Connection reference = cluster.reference().connect()) {
            Sql.execute(reference, "USE shop");
            assertThat(answer(masked, script)).as(script).isEqualTo(answer(reference, script));
        }
    }

    /** The labels, and then the rows. */
    private static List<List<String>> answer(Connection connection, String script) throws SQLException {
        try (Statement statement = Sql.verbatim(connection)) {
            for (String sql : Splitter.on("; ").split(script)) {
                statement.execute(sql);
            }
            ResultSet result = statement.getResultSet();
            List<String> labels = new ArrayList<>();
            for (int i = 1; i <= result.getMetaData().getColumnCount(); i++) {
                labels.add(result.getMetaData().getColumnLabel(i));
            }
            List<List<String>> answer =
                    Stream.concat(Stream.of(labels), Sql.rows(result).stream()).toList();
            statement.execute("ROLLBACK");
            statement.execute("UNLOCK TABLES");
            return answer;
        }
    }

    @ParameterizedTest
    @MethodSource
    void refused(String sql) throws SQLException {
        try (Connection masked = connect("masked")) {
            assertThat(Sql.error(masked, sql).getErrorCode()).as(sql).isEqualTo(9068);
        }
    }

    @Test
    void aDerivedTableShowsNothingThatIsComputedFromAMaskedColumn() throws SQLException {
        try (Connection masked = connect("masked");
                Connection app = proxy.connect()) {
            assertThat(Sql.lines(masked, "SELECT * FROM computed WHERE region = 1"))
                    .containsExactly("1|null|3|3|null");
            assertThat(Sql.lines(app, "SELECT * FROM computed WHERE region = 1"))
                    .containsExactly("1|13812345678|3|3|2");
            assertThat(Sql.error(masked, "SELECT * FROM matched").getMessage())
                    .contains("shop.users.phone with shop.orders.note");
        }
    }

    @Test
    void neitherAHiddenKeyNorAFunctionCarriesAValueIntoADerivedTable() throws SQLException {
        try (Connection masked = connect("masked");
                Connection app = proxy.connect()) {
            String hidden = cluster.db0()
                    .column(
                            "SELECT column_name FROM information_schema.columns WHERE table_name LIKE 'pages$build%' AND data_type = 'varchar'")
                    .get(0);
            String query = "SELECT page, " + hidden + " FROM pages WHERE page = 1";
            assertThat(Sql.lines(app, query)).containsExactly("1|c1");
            assertThat(Sql.lines(masked, query)).containsExactly("1|null");
            assertThat(Sql.error(masked, "SELECT * FROM peeked").getErrorCode()).isEqualTo(9069);
        }
    }

    @Test
    void aCommonTableIsNeverTakenForTheRealOneOfItsName() throws SQLException {
        try (Connection masked = connect("masked")) {
            Sql.execute(masked, "BEGIN", "INSERT INTO notes VALUES (7, '')");
            assertThat(Sql.error(
                                    masked,
                                    "INSERT INTO notes WITH staff AS (SELECT 1 AS mobile) SELECT 7, ''"
                                            + " ON DUPLICATE KEY UPDATE text = (SELECT MAX(mobile) FROM staff)")
                            .getErrorCode())
                    .isEqualTo(9001);
            Sql.execute(masked, "ROLLBACK");
        }
    }

    @Test
    void aPointSelectGoesToOneShardAndNoMessageShowsAValueOrTheKey() throws SQLException {
        String key = Hashing.sha256().hashString(SECRET, UTF_8).toString().substring(0, 12);
        try (Connection masked = connect("masked")) {
            assertThat(Sql.lines(masked, "EXPLAIN ROUTE SELECT * FROM users WHERE id = 1"))
                    .singleElement()
                    .asString()
                    .startsWith("relay|s1|")
                    .doesNotContain(key, SECRET);
            assertThat(Sql.error(masked, "SELECT ~0 + LENGTH(CONCAT(card, phone)) FROM users WHERE id = 1")
                            .getMessage())
                    .contains("out of range")
                    .doesNotContain(key, "13812345678", "'c1'");
        }
    }

    @Test
    void aReadOnlyUserMayUseOdbcJoins() throws SQLException {
        try (Connection reader = connect("reader")) {
            assertThat(Sql.lines(reader, "SELECT mobile FROM {OJ staff LEFT JOIN notes ON FALSE} WHERE staff.id = 1"))
                    .containsExactly("139****0000");
        }
    }

    @Test
    void withoutASecretInTheRulesTheServersKeepOne() throws SQLException {
        String card = "SELECT card FROM users WHERE id = 1";
        String stored = "SELECT secret FROM _shardline.mask_secret_v1";
        String withoutSecret = allRules().substring(allRules().indexOf('\n') + 1);
        try (Connection masked = connect("masked");
                Connection db0 = cluster.db0().connect();
                Connection db1 = cluster.db1().connect()) {
            try {
                rules.write(withoutSecret);
                Wait.until("the hashes change", () -> !hash(SECRET, "c1").equals(Sql.value(masked, card)));
                String made = Sql.column(db0, stored).get(0);
                assertThat(Sql.value(db1, stored)).isEqualTo(made);
                assertThat(Sql.value(masked, card)).isEqualTo(hash(made, "c1"));

                // As if db0 were new, and db1 had an older secret than the one in use.
                Sql.execute(db0, "DROP TABLE _shardline.mask_secret_v1");
                Sql.execute(db1, "UPDATE _shardline.mask_secret_v1 SET made_at_ms = 1, secret = 'older'");
                rules.write(withoutSecret + "# read the servers again\n");
                Wait.until("the older one holds", () -> hash("older", "c1").equals(Sql.value(masked, card)));
                assertThat(Sql.value(db0, stored)).isEqualTo("older");
            } finally {
                rules.write(allRules());
                Wait.until("the rules' secret holds", () -> hash(SECRET, "c1").equals(Sql.value(masked, card)));
            }
        }
    }

    @Test
    void aViewThatWasJustMadeOnAServerIsMasked() throws SQLException {
        try (Connection server = cluster.db0().connect();
                Connection masked = connect("masked")) {
            Sql.execute(server, "CREATE VIEW shop_0.direct AS SELECT mobile AS m FROM shop_0.staff WHERE id = 1");
            assertThat(Sql.value(masked, "SELECT m FROM direct")).isEqualTo("139****0000");
        }
    }

    @Test
    void anEditReachesPreparedStatementsAndAMisspeltMaskWithholdsEverything() throws SQLException {
        String before = allRules();
        try (Connection later = connect("later");
                PreparedStatement phone = later.prepareStatement("SELECT phone FROM users WHERE id = ?")) {
            phone.setInt(1, 1);
            assertThat(Sql.rows(phone.executeQuery())).containsExactly(List.of("13812345678"));

            rules.write(before.replace("later: {", "later: {masks: {users.Phone: phone}, "));
            Wait.until("it is masked", () -> Sql.rows(phone.executeQuery()).equals(List.of(List.of("138****5678"))));

            rules.write(before.replace("later: {", "later: {masks: {user.phone: phone}, "));
            Wait.until("it is withheld", () -> {
                try {
                    assertThat(Sql.rows(phone.executeQuery())).containsExactly(List.of("138****5678"));
                    return false;
                } catch (SQLException withheld) {
                    assertThat(withheld.getMessage()).contains("the mask on user.phone");
                    return true;
                }
            });
        }
    }
}
