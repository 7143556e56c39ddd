package io.shardline.it;

import static org.assertj.core.api.Assertions.assertThat;

import io.shardline.it.harness.Sql;
import io.shardline.it.harness.TestCluster;
import io.shardline.it.harness.TestRules;
import io.shardline.protocol.ErrorCode;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Schema changes, SHOW and information_schema, beside one unsharded server. */
class SchemaIT {
    @RegisterExtension
    static final TestCluster cluster = new TestCluster();

    private static Connection sharded;
    private static Connection single;

    @BeforeAll
    static void start() throws SQLException {
        sharded = cluster.proxy(TestRules.fourShards("""
                layouts:
                  l: {function: mod, shards: [s0, s1, s2, s3], tables-per-shard: 2}
                  far: {function: hash, shards: [s1, s2]}
                  away: {function: hash, shards: [s2, s3]}
                tables:
                  parent: {layout: l, key: id}
                  child: {layout: l, key: parent_id}
                  changing: {layout: l, key: id}
                  tags: {layout: far, key: tag}
                  remote: {layout: away, key: id}
                  named: {layout: l, key: id}
                  kinds: {broadcast: true}
                """)).connect();
        single = cluster.reference().connect();
        Sql.execute(single, "CREATE SCHEMA shop", "USE shop");
        both(
                "CREATE DATABASE IF NOT EXISTS shop",
                "CREATE TABLE kinds (kind INT PRIMARY KEY)",
                "CREATE TABLE parent (id INT PRIMARY KEY, note TEXT COMMENT 'not `parent_0`') /*! ENGINE = InnoDB */",
                "CREATE TABLE child (parent_id INT NOT NULL, kind INT, KEY (parent_id), KEY (kind),"
                        + " FOREIGN KEY (parent_id) REFERENCES parent (id), FOREIGN KEY (kind) REFERENCES kinds (kind))",
                "CREATE TABLE tags (tag VARCHAR(9) PRIMARY KEY) CHARSET utf8mb4 COLLATE utf8mb4_bin",
                "CREATE TABLE remote (id INT PRIMARY KEY, note CHAR(3) DEFAULT 'é\"')",
                "CREATE TABLE `Plain ü` (id INT AUTO_INCREMENT PRIMARY KEY)");
    }

    @AfterAll
    static void stop() throws SQLException {
        sharded.close();
        single.close();
    }

    private static void both(String... statements) throws SQLException {
        Sql.execute(sharded, statements);
        Sql.execute(single, statements);
    }

    /** The column labels, and then the rows. */
    private static List<List<String>> result(Connection side, String query) throws SQLException {
        try (Statement statement = Sql.verbatim(side);
                ResultSet rows = statement.executeQuery(query)) {
            List<String> labels = new ArrayList<>();
            for (int column = 1; column <= rows.getMetaData().getColumnCount(); column++) {
                String label = rows.getMetaData().getColumnLabel(column);
                // MySQL labels the columns of information_schema in upper case, however a query spells them.
                labels.add(query.startsWith("SELECT") ? label.toUpperCase(Locale.ROOT) : label);
            }
            List<List<String>> result = new ArrayList<>(List.of(labels));
            result.addAll(Sql.rows(rows));
            return result;
        }
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "SHOW TABLES",
                "SHOW FULL TABLES FROM shop LIKE 'p%'",
                "SHOW FULL TABLES WHERE Table_type = 'BASE TABLE' AND Tables_in_shop <> 'tags'",
                "SHOW DATABASES LIKE 'sho_'",
                "SHOW COLUMNS FROM parent IN shop WHERE Field = 'note'",
                "DESCRIBE tags",
                "DESC shop.child 'k%'",
                "SHOW INDEX FROM kinds",
                "SHOW CREATE TABLE parent",
                "SHOW CREATE TABLE child",
                "SHOW CREATE TABLE `Plain ü`",
                "SHOW CREATE DATABASE shop",
                "SHOW VARIABLES LIKE 'div\\_prec%'",
                "SHOW COLLATION WHERE Charset IN ('latin1', 'gbk')",
                "SELECT * FROM information_schema.schemata WHERE schema_name LIKE 'shop%'",
                "SELECT table_name, engine FROM information_schema.tables WHERE table_schema LIKE 'shop%' ORDER BY 1",
                "SELECT c.table_name, column_name, column_type FROM information_schema.columns c"
                        + " WHERE table_schema = DATABASE() ORDER BY 1, ordinal_position",
                "SELECT index_schema, index_name FROM information_schema.statistics WHERE table_name = 'child' ORDER BY 2",
                "SELECT * FROM information_schema.key_column_usage WHERE table_name = 'child' ORDER BY column_name",
                "SELECT * FROM information_schema.table_constraints WHERE table_name = 'child' ORDER BY 3",
                "SELECT * FROM information_schema.referential_constraints WHERE table_name = 'child' ORDER BY 3"
            })
    void showsWhatOneServerShows(String query) throws SQLException {
        assertThat(result(sharded, query)).hasSizeGreaterThan(1).isEqualTo(result(single, query));
    }

    @Test
    void hidesPhysicalNamesAndAddsUpFigures() throws SQLException {
        assertThat(Sql.column(sharded, "SHOW DATABASES")).containsExactly("information_schema", "shop");
        assertThat(Sql.lines(sharded, "SHOW INDEX FROM parent"))
                .singleElement()
                .asString()
                .startsWith("parent|0|PRIMARY|1|id|A|null|");
        List<List<String>> status = result(sharded, "SHOW TABLE STATUS LIKE 'par%'");
        assertThat(status)
                .hasSize(2)
                .first()
                .isEqualTo(result(single, "SHOW TABLE STATUS").get(0));
        assertThat(status.get(1)).startsWith("parent", "InnoDB", "10", "Dynamic");
        assertThat(status.get(1).get(6)).as("one page for each physical table").isEqualTo(String.valueOf(8 * 16_384));
        assertThat(Sql.error(sharded, "DESCRIBE parent_0").getErrorCode()).isEqualTo(1146);
        assertThat(Sql.error(sharded, "SHOW TABLES FROM shop_1").getErrorCode()).isEqualTo(1044);
        for (String refused :
                List.of("SHOW BINARY LOGS", "SHOW GRANTS FOR root", "SHOW TABLES WHERE (SELECT 1 FROM parent_0)")) {
            assertThat(Sql.error(sharded, refused).getErrorCode()).isEqualTo(ErrorCode.UNSUPPORTED.code());
        }
    }

    @Test
    void showVariablesGivesTheClientsSession() throws SQLException {
        Sql.execute(sharded, "SET autocommit = 0");
        List<String> shown = Sql.lines(sharded, "SHOW VARIABLES WHERE Variable_name = 'autocommit'");
        Sql.execute(sharded, "SET autocommit = 1");
        assertThat(shown).containsExactly("autocommit|OFF");
    }

    @Test
    void foreignKeysHoldOnEveryShard() throws SQLException {
        Sql.execute(
                sharded,
                "INSERT INTO kinds VALUES (1)",
                "INSERT INTO parent (id) VALUES (1), (6), (7)",
                "INSERT INTO child VALUES (1, 1), (6, 1), (7, NULL)");
        assertThat(Sql.error(sharded, "INSERT INTO child VALUES (5, 1)").getErrorCode())
                .isEqualTo(1452);
        assertThat(Sql.error(sharded, "INSERT INTO child VALUES (7, 2)").getErrorCode())
                .isEqualTo(1452);
        assertThat(Sql.error(sharded, "DELETE FROM kinds").getErrorCode()).isEqualTo(1451);
        Sql.execute(sharded, "DELETE FROM child", "DELETE FROM parent", "DELETE FROM kinds");
    }

    @Test
    void namedForeignKeysKeepTheirNamesWhereAShardHoldsSeveralTables() throws SQLException {
        both(
                "CREATE TABLE named (id INT PRIMARY KEY, kind INT, CONSTRAINT of_kind FOREIGN KEY (kind) REFERENCES kinds (kind),"
                        + " CONSTRAINT named_ibfk_1 FOREIGN KEY (id) REFERENCES parent (id))",
                "INSERT INTO parent (id) VALUES (15)");
        assertSame("SHOW CREATE TABLE named");
        for (String violation : List.of("INSERT INTO named VALUES (15, 9)", "INSERT INTO named VALUES (23, NULL)")) {
            assertSameError(violation);
        }
        both("INSERT INTO named VALUES (15, NULL)");
        assertSameError("DELETE FROM parent WHERE id = 15");
        assertThat(Sql.lines(sharded, "SHOW SCHEMA DRIFT")).isEmpty();
        both(
                "ALTER TABLE named DROP FOREIGN KEY of_kind, DROP FOREIGN KEY named_ibfk_1",
                "DROP INDEX of_kind ON named");
        assertSame("SHOW CREATE TABLE named");
        both("DROP TABLE named", "DELETE FROM parent WHERE id = 15");
    }

    private static void assertSame(String query) throws SQLException {
        assertThat(result(sharded, query)).isEqualTo(result(single, query));
    }

    private static void assertSameError(String statement) {
        assertThat(withoutConnection(Sql.error(sharded, statement)))
                .isEqualTo(withoutConnection(Sql.error(single, statement)));
    }

    private static String withoutConnection(SQLException error) {
        return String.valueOf(error.getMessage()).replaceFirst("\\(conn=\\d+\\) ", "");
    }

    @Test
    void aViewOfATableOnAnotherServerFollowsItsColumnsButNotItsNewOnes() throws SQLException {
        both(
                "INSERT INTO remote (id) VALUES (1), (2), (3), (4)",
                "CREATE VIEW shown AS SELECT * FROM remote WHERE id > 1",
                "ALTER TABLE remote ADD later INT, MODIFY note VARCHAR(9)");
        assertSame("SELECT * FROM shown ORDER BY id");
        assertSame(
                "SELECT column_name, column_type FROM information_schema.columns WHERE table_name = 'shown' ORDER BY 1");
        assertThat(Sql.rows(sharded, "SHOW CREATE VIEW shown").get(0).get(1))
                .startsWith(
                        "CREATE ALGORITHM=UNDEFINED DEFINER=`app`@`%` SQL SECURITY DEFINER VIEW `shown` AS select `remote`.`id` AS `id`,`remote`.`note` AS `note` from `remote` where");
        both("ALTER TABLE remote DROP note");
        assertThat(Sql.error(sharded, "SELECT * FROM shown").getErrorCode()).isEqualTo(1356);
        both("DROP VIEW shown", "ALTER TABLE remote DROP later, ADD note CHAR(3)", "DELETE FROM remote");
    }

    @Test
    void aViewMadeOnAServerReadsAllShardsOrNone() throws SQLException {
        Sql.execute(sharded, "INSERT INTO parent (id) VALUES (100), (101), (102)");
        cluster.db0()
                .execute(
                        "CREATE VIEW shop_0.direct AS SELECT id FROM shop_0.parent_0 WHERE id >= 100",
                        "CREATE VIEW shop_0.partial AS SELECT id FROM shop_0.parent_0 UNION ALL SELECT id FROM shop_1.parent_1");
        assertThat(Sql.column(sharded, "SELECT id FROM direct")).containsExactlyInAnyOrder("100", "101", "102");
        assertThat(Sql.error(sharded, "SELECT * FROM partial").getMessage()).contains("reads a table of one shard");
        Sql.execute(sharded, "DELETE FROM direct");
        dropOnTheServer("DROP VIEW shop_0.direct, shop_0.partial");
    }

    /** MySQL lets only a privileged account drop what such an account has made. */
    private static void dropOnTheServer(String... statements) throws SQLException {
        cluster.db0().execute(statements);
        Sql.execute(sharded, "SHOW SCHEMA DRIFT");
    }

    @Test
    void programsThatWouldSeeOneShardAreRefusedWhoeverMadeThem() throws SQLException {
        for (String create : List.of(
                "CREATE PROCEDURE p() BEGIN DO 1; DELETE FROM parent; END",
                "CREATE PROCEDURE p() SELECT * FROM shop_1.parent_1",
                "CREATE FUNCTION f() RETURNS INT READS SQL DATA RETURN (SELECT COUNT(*) FROM tags)",
                "CREATE TRIGGER g AFTER INSERT ON `Plain ü` FOR EACH ROW DELETE FROM kinds",
                "CREATE TRIGGER g AFTER INSERT ON kinds FOR EACH ROW DO 1")) {
            assertThat(Sql.error(sharded, create).getErrorCode()).as(create).isEqualTo(ErrorCode.UNSAFE_DDL.code());
        }
        cluster.db0()
                .execute(
                        "CREATE FUNCTION shop_0.parents() RETURNS INT READS SQL DATA RETURN (SELECT COUNT(*) FROM parent_0)",
                        "CREATE TRIGGER shop_0.g AFTER INSERT ON shop_0.`Plain ü` FOR EACH ROW DELETE FROM kinds");
        Sql.execute(sharded, "SHOW SCHEMA DRIFT");
        assertThat(Sql.error(sharded, "SELECT parents()").getMessage()).contains("the function 'parents'");
        assertThat(Sql.error(sharded, "INSERT INTO `Plain ü` VALUES (1)").getMessage())
                .contains("the trigger 'g'");
        assertThat(Sql.rows(sharded, "SHOW CREATE FUNCTION parents").get(0).get(2))
                .startsWith("CREATE DEFINER=`app`@`%` FUNCTION `parents`()");
        dropOnTheServer("DROP FUNCTION shop_0.parents", "DROP TRIGGER shop_0.g");
    }

    @Test
    void aShardedTableIsMadeLikeAnUnshardedOneOrFromAQuery() throws SQLException {
        both(
                "CREATE TABLE named LIKE `Plain ü`",
                "INSERT INTO named VALUES (1), (2), (7)",
                "CREATE TABLE changing (PRIMARY KEY (id)) SELECT id, id * 2 AS twice FROM named");
        assertSame("SHOW CREATE TABLE changing");
        assertSame("SELECT * FROM changing ORDER BY id");
        assertThat(cluster.db1().column("SELECT twice FROM shop_3.changing_7")).containsExactly("14");
        assertSame("ANALYZE TABLE changing, kinds");
        assertSame("OPTIMIZE TABLE changing");
        both("DROP TABLE named, changing");
    }

    @Test
    void aTextKeyCanBeWidenedUnderItsCollation() throws SQLException {
        both(
                "INSERT INTO tags VALUES ('short')",
                "ALTER TABLE tags MODIFY tag VARCHAR(20) NOT NULL",
                "ALTER TABLE tags CONVERT TO CHARSET utf8mb4 COLLATE utf8mb4_bin");
        both("INSERT INTO tags VALUES ('longer than nine')");
        assertThat(Sql.column(sharded, "SELECT tag FROM tags WHERE tag IN ('short', 'longer than nine')"))
                .hasSize(2);
        for (String change : List.of(
                "MODIFY tag VARCHAR(30) COLLATE utf8mb4_general_ci",
                "MODIFY tag VARCHAR(30), DEFAULT CHARSET latin1",
                "CONVERT TO CHARSET utf8mb4")) {
            assertThat(Sql.error(sharded, "ALTER TABLE tags " + change).getErrorCode())
                    .as(change)
                    .isEqualTo(ErrorCode.UNSAFE_DDL.code());
        }
        assertSameError("ALTER TABLE parent MODIFY nothing INT");
    }

    @Test
    void changesReachEveryPhysicalTable() throws SQLException {
        both(
                "CREATE TABLE changing LIKE parent",
                "CREATE TABLE IF NOT EXISTS changing LIKE parent",
                "ALTER TABLE changing ADD first INT DEFAULT 5 FIRST, DROP note",
                "CREATE INDEX kept ON changing (first)",
                "CREATE UNIQUE INDEX dropped ON changing (first, id)",
                "DROP INDEX dropped ON changing",
                "INSERT INTO changing VALUES (0, 1), (0, 2), (0, 7)");
        assertThat(Sql.lines(sharded, "SELECT * FROM changing WHERE id = 7")).containsExactly("0|7");
        assertThat(Sql.error(sharded, "CREATE TABLE changing (id INT)").getErrorCode())
                .isEqualTo(1050);
        assertThat(Sql.error(sharded, "ALTER TABLE changing MODIFY id CHAR(3)").getErrorCode())
                .isEqualTo(ErrorCode.UNSAFE_DDL.code());
        String indexes = "SELECT COUNT(*) FROM information_schema.statistics WHERE table_name LIKE 'changing%'";
        assertThat(cluster.db0().column(indexes)).containsExactly("8");
        assertThat(cluster.db1().column(indexes)).containsExactly("8");

        both("TRUNCATE changing");
        assertThat(Sql.value(sharded, "SELECT COUNT(*) FROM changing")).isEqualTo("0");
        both(
                "CREATE TABLE before_rename (a INT)",
                "RENAME TABLE before_rename TO renamed",
                "DROP TABLE changing, renamed");
        assertThat(cluster.db1().column(indexes)).containsExactly("0");
        assertThat(Sql.error(sharded, "DROP TABLE changing").getErrorCode()).isEqualTo(1051);
        assertThat(Sql.error(sharded, "SELECT * FROM changing").getErrorCode()).isEqualTo(1146);
    }
}
