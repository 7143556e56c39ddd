package io.shardline.it.server;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.shardline.it.harness.Driver;
import io.shardline.it.harness.Sql;
import io.shardline.it.harness.TestCluster;
import io.shardline.it.harness.TestProxy;
import io.shardline.local.Account;
import io.shardline.protocol.ErrorCode;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Views, routines, triggers and sequences take a user no further than the rules do. The pools hold one connection. */
class ProgramsIT {
    @RegisterExtension
    static final TestCluster cluster = new TestCluster();

    private static TestProxy proxy;

    @BeforeAll
    static void start() throws SQLException {
        proxy = Items.start(
                cluster,
                Items.rulesWith("pool: {size: 1}").replace("\nusers:\n", """

                        users:
                          owner: {password: secret, databases: [shop, vault]}
                          reader: {password: secret, databases: [shop], access: read-only}
                        """).replace("\ndatabases:\n", """

                        databases:
                          vault: {shards: {v0: {server: db0, schema: vault_0}}, default-shard: v0}
                        """));
        try (Connection owner = connect("owner")) {
            Sql.execute(
                    owner,
                    "CREATE TABLE vault.secrets (id INT)",
                    "INSERT INTO vault.secrets VALUES (7)",
                    "CREATE VIEW opening AS SELECT id FROM vault.secrets",
                    "CREATE TABLE plain (id INT)");
            assertThat(Sql.value(owner, "SELECT id FROM opening")).isEqualTo("7");
        }
    }

    private static Connection connect(String user) throws SQLException {
        return Driver.MARIADB.connect(proxy.port(), new Account(user, "secret"), "shop");
    }

    private static void assertFails(Connection client, String sql, ErrorCode error) {
        assertThat(Sql.error(client, sql).getErrorCode()).as(sql).isEqualTo(error.code());
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "SELECT * FROM opening",
                "UPDATE opening SET id = 8",
                "INSERT INTO opening VALUES (8)",
                "CREATE TABLE copied SELECT * FROM opening",
                "LOCK TABLES opening WRITE"
            })
    void aViewNeedsTheDatabasesOfItsTables(String sql) throws SQLException {
        try (Connection client = proxy.connect()) {
            assertFails(client, sql, ErrorCode.DATABASE_ACCESS_DENIED);
        }
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "CREATE PROCEDURE p() SELECT * FROM opening",
                "CREATE PROCEDURE p() BEGIN DECLARE r ROW TYPE OF vault_0.secrets; END",
                "CREATE FUNCTION f() RETURNS BIGINT NO SQL RETURN LAST_INSERT_ID()",
                "CREATE TRIGGER g BEFORE INSERT ON plain FOR EACH ROW SET NEW.id = LAST_INSERT_ID()"
            })
    void aBodyReachesNeitherAnotherDatabaseNorAnotherClientsId(String sql) throws SQLException {
        try (Connection client = proxy.connect()) {
            assertFails(client, sql, ErrorCode.UNSAFE_DDL);
        }
    }

    @Test
    void aReaderTakesNoValueFromASequence() throws SQLException {
        try (Connection writer = proxy.connect();
                Connection reader = connect("reader")) {
            assumeTrue(Sql.value(writer, "SELECT VERSION()").contains("MariaDB"));
            Sql.execute(writer, "CREATE SEQUENCE ticket");
            for (String sql : List.of(
                    "SELECT NEXTVAL(ticket)",
                    "SELECT NEXT VALUE FOR ticket + 1",
                    "DO SETVAL(shop.ticket, 500) + 0",
                    "SET @n = NEXT VALUE FOR ticket")) {
                assertThat(Sql.error(reader, sql).getMessage()).as(sql).contains("command denied");
            }
            assertThat(Sql.value(writer, "SELECT NEXTVAL(ticket)")).isEqualTo("1");
        }
    }

    @Test
    void aFunctionJustMadeOnAServerIsChecked() throws SQLException {
        try (Connection client = proxy.connect()) {
            assertFails(client, "SELECT counted()", ErrorCode.NO_SUCH_ROUTINE);
            cluster.db0()
                    .execute(
                            "CREATE FUNCTION shop_0.counted() RETURNS INT READS SQL DATA RETURN (SELECT COUNT(*) FROM items)");
            assertThat(Sql.error(client, "SELECT counted()").getMessage()).contains("one shard's part of 'items'");
        }
    }

    @Test
    void aFunctionThatOnlyAnotherShardHasRunsThere() throws SQLException {
        cluster.db1()
                .execute(
                        "CREATE FUNCTION shop_2.far() RETURNS INT DETERMINISTIC RETURN 5",
                        "CREATE FUNCTION shop_3.far() RETURNS INT DETERMINISTIC RETURN 5");
        try (Connection client = proxy.connect()) {
            assertThat(Sql.value(client, "SELECT far() FROM items WHERE id = 2"))
                    .isEqualTo("5");
        }
    }

    @Test
    void whatATriggerOfTheServersAssignsIsTheWritersAlone() throws SQLException {
        cluster.db0()
                .execute("CREATE TRIGGER shop_0.noting BEFORE INSERT ON shop_0.plain FOR EACH ROW SET @noted = NEW.id");
        try (Connection writer = proxy.connect();
                Connection other = proxy.connect()) {
            Sql.execute(writer, "SHOW SCHEMA DRIFT", "INSERT INTO plain VALUES (41)");
            assertThat(Sql.value(other, "SELECT @noted IS NULL FROM plain")).isEqualTo("1");
            assertThat(Sql.value(writer, "SELECT @noted FROM plain")).isEqualTo("41");
        }
    }

    @Test
    void aUnionIsNotCountedAfterItsRowsMayHaveChanged() throws SQLException {
        try (Connection client = proxy.connect()) {
            assumeTrue(Sql.value(client, "SELECT VERSION()").contains("MariaDB"));
            Sql.execute(client, "SELECT id FROM items UNION SELECT 0 LIMIT 1", "DELETE FROM plain WHERE id < 0");
            assertFails(client, "SELECT FOUND_ROWS()", ErrorCode.UNSUPPORTED);
        }
    }
}
