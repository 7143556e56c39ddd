package io.shardline.it.server;

import static org.assertj.core.api.Assertions.assertThat;

import io.shardline.it.harness.Driver;
import io.shardline.it.harness.Sql;
import io.shardline.it.harness.TestCluster;
import io.shardline.it.harness.TestProxy;
import java.sql.CallableStatement;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Types;
import java.util.List;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** With a pool of one, whatever a procedure left on its connection would meet the next client. */
class ProceduresIT {
    @RegisterExtension
    static final TestCluster cluster = new TestCluster();

    private static final String NOTES = "SELECT COUNT(*) FROM notes";

    private static TestProxy proxy;

    @BeforeAll
    static void start() throws SQLException {
        proxy = Items.start(cluster, Items.rulesWith("pool: {size: 1}"));
        cluster.db0()
                .execute(
                        "CREATE PROCEDURE shop_0.sharded() SELECT COUNT(*) FROM items",
                        "CREATE PROCEDURE shop_0.indirect() CALL sharded()",
                        "CREATE PROCEDURE shop_0.dynamic() BEGIN PREPARE s FROM 'SELECT 1'; END",
                        "CREATE PROCEDURE shop_0.setting() SET foreign_key_checks = 0",
                        "CREATE FUNCTION shop_0.total() RETURNS INT READS SQL DATA RETURN (SELECT SUM(amount) FROM items)");
        proxy.execute(
                "CREATE TABLE notes (id INT AUTO_INCREMENT PRIMARY KEY, text VARCHAR(9))",
                """
                CREATE PROCEDURE report(IN word VARCHAR(9), INOUT counter INT, OUT shouted VARCHAR(9))
                BEGIN
                  INSERT INTO notes (text) VALUES (word);
                  SELECT text FROM notes;
                  SET counter = counter + 1, shouted = UPPER(word), @inside = 'set';
                  SELECT 1 AS one UNION SELECT 2;
                END""",
                """
                CREATE PROCEDURE scratch()
                BEGIN
                  DROP TABLE IF EXISTS work;
                  CREATE TEMPORARY TABLE work (id BIGINT PRIMARY KEY);
                  INSERT INTO work VALUES (1), (2);
                END""",
                "CREATE PROCEDURE begins() BEGIN START TRANSACTION; INSERT INTO notes () VALUES (); END",
                "CREATE PROCEDURE commits() BEGIN COMMIT; INSERT INTO notes () VALUES (); END",
                "CREATE PROCEDURE fails() BEGIN SELECT 1; SET @inside = 'failed'; SIGNAL SQLSTATE '45000'; END");
    }

    @BeforeEach
    void empty() throws SQLException {
        proxy.execute("DELETE FROM notes");
    }

    @ParameterizedTest
    @CsvSource({
        "MARIADB, useServerPrepStmts=true",
        "CONNECTOR_J, useServerPrepStmts=false",
        "CONNECTOR_J, useServerPrepStmts=true"
    })
    void givesEveryResultAndItsOutParameters(Driver driver, String option) throws SQLException {
        try (Connection client = proxy.connect(driver, option);
                CallableStatement call = client.prepareCall("{call report(?, ?, ?)}")) {
            call.setString(1, "word");
            call.setInt(2, 41);
            call.registerOutParameter(2, Types.INTEGER);
            call.registerOutParameter(3, Types.VARCHAR);

            assertThat(call.execute()).isTrue();
            assertThat(call.getResultSet().getMetaData().getCatalogName(1)).isEqualTo("shop");
            assertThat(Sql.rows(call.getResultSet())).containsExactly(List.of("word"));
            assertThat(call.getMoreResults()).isTrue();
            assertThat(Sql.rows(call.getResultSet())).containsExactly(List.of("1"), List.of("2"));
            assertThat(call.getInt(2)).isEqualTo(42);
            assertThat(call.getString(3)).isEqualTo("WORD");
        }
    }

    @Test
    void variablesAndTheGeneratedIdAreTheCallersAlone() throws SQLException {
        String probe = "SELECT CONCAT_WS(' ', @n, @loud, @inside, LAST_INSERT_ID() = (SELECT MAX(id) FROM notes))";
        try (Connection client = proxy.connect();
                Connection other = proxy.connect()) {
            Sql.execute(client, "SET @n = 1", "CALL shop.report((SELECT CONCAT('n', COUNT(*)) FROM items), @n, @loud)");

            assertThat(Sql.value(other, probe)).isEqualTo("0");
            assertThat(Sql.value(client, probe)).isEqualTo("2 N8 set 1");
            assertThat(Sql.error(client, "CALL fails").getSQLState()).isEqualTo("45000");
            assertThat(Sql.value(other, probe)).isEqualTo("0");
            assertThat(Sql.value(client, "SELECT @inside")).isEqualTo("failed");
        }
    }

    @Test
    void itsTemporaryTableBecomesTheCallers() throws SQLException {
        try (Connection client = proxy.connect();
                Connection other = proxy.connect()) {
            Sql.execute(client, "CALL scratch()", "CALL scratch()");

            assertThat(Sql.value(client, "SELECT SUM(amount) FROM work JOIN items USING (id)"))
                    .isEqualTo("20");
            Sql.execute(other, "CREATE TEMPORARY TABLE work (id INT)");
        }
    }

    @Test
    void aTransactionThatItLeavesOpenIsTheCallers() throws SQLException {
        try (Connection client = proxy.connect()) {
            Sql.execute(client, "CALL begins()", "DELETE FROM items");
            assertThat(Sql.value(client, NOTES)).isEqualTo("1");

            Sql.execute(client, "ROLLBACK");
            assertThat(Sql.value(client, NOTES)).isEqualTo("0");
            assertThat(Sql.value(client, "SELECT COUNT(*) FROM items")).isEqualTo("8");
        }
    }

    @ParameterizedTest
    @CsvSource({"BEGIN, 3", "SET autocommit = 0, 1"})
    void itsCommitEndsTheCallersTransaction(String begin, String kept) throws SQLException {
        String insert = "INSERT INTO notes () VALUES ()";
        try (Connection client = proxy.connect()) {
            Sql.execute(client, begin, insert, "CALL commits()", insert, "ROLLBACK");

            assertThat(Sql.value(client, NOTES)).isEqualTo(kept);
        }
    }

    @Test
    void itsCommitCannotSplitATransactionOnSeveralServers() throws SQLException {
        try (Connection client = proxy.connect()) {
            Sql.execute(client, "BEGIN", "DELETE FROM items");

            assertThat(Sql.error(client, "CALL commits()").getMessage()).contains("has reached other servers");
            Sql.execute(client, "ROLLBACK");
            assertThat(Sql.value(client, "SELECT COUNT(*) FROM items")).isEqualTo("8");
        }
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "CALL sharded()",
                "CALL indirect()",
                "CALL dynamic()",
                "CALL setting()",
                "SELECT total()",
                "INSERT INTO notes (text) VALUES (total())"
            })
    void aRoutineMadeOnAServerNeverGivesOneShardsAnswer(String statement) throws SQLException {
        try (Connection client = proxy.connect()) {
            assertThat(Sql.error(client, statement).getErrorCode()).isEqualTo(9001);
        }
    }
}
