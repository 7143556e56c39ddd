package io.shardline.it.server;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.shardline.it.harness.Driver;
import io.shardline.it.harness.Reply;
import io.shardline.it.harness.Sql;
import io.shardline.it.harness.TestCluster;
import io.shardline.it.harness.TestProxy;
import io.shardline.it.harness.WireClient;
import io.shardline.local.DatabaseServer;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.StringReader;
import java.math.BigDecimal;
import java.nio.charset.StandardCharsets;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Types;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class PreparedStatementsIT {
    private static final String WIDE = """
            CREATE TABLE wide (id BIGINT PRIMARY KEY, t TINYINT, s SMALLINT, u BIGINT UNSIGNED, f FLOAT, d DOUBLE,
              m DECIMAL(30,10), day DATE, clock TIME(6), moment DATETIME(6), text LONGTEXT, data LONGBLOB, flag BIT(1),
              nothing INT) DEFAULT CHARSET utf8mb4""";

    @RegisterExtension
    static final TestCluster cluster = new TestCluster();

    private static TestProxy proxy;

    @BeforeAll
    static void start() throws SQLException {
        proxy = Items.start(cluster, Items.rulesWith("pool: {size: 1}"));
        proxy.execute(WIDE);
        cluster.reference().execute("CREATE SCHEMA shop", "USE shop", WIDE);
    }

    @ParameterizedTest
    @CsvSource({"MARIADB, ''", "CONNECTOR_J, ''", "CONNECTOR_J, NO_BACKSLASH_ESCAPES"})
    void everyParameterTypeIsStoredAndReadAsOnOneServer(Driver driver, String mode) throws SQLException {
        try (Connection ours = proxy.connect(driver, "useServerPrepStmts=true");
                Connection theirs = Driver.MARIADB.connect(
                        cluster.reference().port(), DatabaseServer.ADMIN, "shop", "useServerPrepStmts=true")) {
            store(ours, mode);
            store(theirs, mode);
        }
        try (WireClient ours = new WireClient(proxy.port(), TestCluster.APP, "shop");
                WireClient theirs = new WireClient(cluster.reference().port(), DatabaseServer.ADMIN, "shop")) {
            // MySQL labels results with the login's collation until this, and with the character set's default after
            // it.
            ours.query("SET NAMES utf8mb4");
            theirs.query("SET NAMES utf8mb4");
            for (String sql :
                    List.of("SELECT * FROM wide WHERE id = ?", "SELECT * FROM wide WHERE id >= ? ORDER BY id")) {
                Reply.Rows expected = (Reply.Rows) theirs.execute(theirs.prepare(sql), List.of(-2L));
                Reply.Rows found = (Reply.Rows) ours.execute(ours.prepare(sql), List.of(-2L));

                assertThat(abridged(found)).isNotEmpty().isEqualTo(abridged(expected));
                assertThat(found.columns()).isEqualTo(expected.columns());
            }
        } catch (IOException e) {
            throw new AssertionError(e);
        }
    }

    private static List<String> abridged(Reply.Rows result) {
        return result.rows().stream()
                .flatMap(List::stream)
                .map(value -> value == null || value.length() < 80 ? value : value.length() + "#" + value.hashCode())
                .toList();
    }

    private static void store(Connection connection, String mode) throws SQLException {
        Sql.execute(connection, "DELETE FROM wide", "SET sql_mode = '" + mode + "'");
        byte[] data = new byte[100_000];
        new Random(1).nextBytes(data);
        try (PreparedStatement insert =
                connection.prepareStatement("INSERT INTO wide VALUES (?" + ",?".repeat(13) + ")")) {
            for (long id = -2; id < 2; id++) {
                insert.setLong(1, id);
                insert.setByte(2, Byte.MIN_VALUE);
                insert.setShort(3, Short.MIN_VALUE);
                insert.setBigDecimal(4, new BigDecimal("18446744073709551615"));
                insert.setFloat(5, 16_777_216f);
                insert.setDouble(6, -0.1 - 1e-16 * id);
                insert.setBigDecimal(7, new BigDecimal("-12345678901234567890.0123456789"));
                insert.setObject(8, LocalDate.of(2026, 2, 1));
                insert.setObject(9, LocalTime.of(23, 59, 59, 999_999_000));
                insert.setObject(10, LocalDateTime.of(2026, 2, 1, 0, 0, 0, 1000));
                // Streams travel as long data.
                if (id < 0) {
                    insert.setCharacterStream(11, new StringReader("it's \\ ? 🙂".repeat(3000)));
                    insert.setBinaryStream(12, new ByteArrayInputStream(data));
                } else {
                    insert.setString(11, "'); DROP TABLE wide; -- \\");
                    insert.setBytes(12, data);
                }
                insert.setBoolean(13, true);
                insert.setNull(14, Types.INTEGER);
                assertThat(insert.executeUpdate()).isOne();
            }
        }
    }

    @Test
    void labelsKeepTheirMarkersAndValuesStayValues() throws IOException {
        try (WireClient client = new WireClient(proxy.port(), TestCluster.APP, "shop")) {
            WireClient.Prepared statement =
                    client.prepare("SELECT id-? FROM items WHERE id>? AND id<5 ORDER BY id LIMIT ?,?");
            Reply.Rows rows = (Reply.Rows) client.execute(statement, List.of(-5L, 0L, 1L, new byte[] {'2'}));

            assertThat(rows.columns().get(0).label()).isEqualTo("id-?");
            assertThat(rows.rows()).containsExactly(List.of("7"), List.of("8"));
            byte[] notACount = "1 UNION SELECT 9".getBytes(StandardCharsets.US_ASCII);
            assertThat(((Reply.Failure) client.execute(statement, List.of(1L, 0L, 1L, notACount))).code())
                    .isEqualTo(1210);
        }
    }

    @Test
    void aWholeDecimalStaysDecimalAndAStringDoesNotJoinItsAlias() throws IOException {
        try (WireClient client = new WireClient(proxy.port(), TestCluster.APP, "shop")) {
            BigDecimal big = new BigDecimal("9000000000000");
            Reply reply = client.execute(
                    client.prepare("SELECT ? * ?, ? 'x' FROM items WHERE id = ?"),
                    List.of(big, big, new byte[] {'a'}, BigDecimal.ONE));

            assertThat(((Reply.Rows) reply).rows()).containsExactly(List.of("81000000000000000000000000", "a"));
        }
    }

    @Test
    void prepareReportsAWrongStatement() throws IOException {
        try (WireClient client = new WireClient(proxy.port(), TestCluster.APP, "shop")) {
            assertThatThrownBy(() -> client.prepare("SELECT nope FROM items WHERE id = ?"))
                    .hasMessageContaining("1054");
            assertThatThrownBy(() -> client.prepare("SELECT 1; SELECT 2")).hasMessageContaining("1064");
        }
    }

    @Test
    void aStatementIsNotRunUnderAModeThatReadsItOtherwise() throws IOException {
        try (WireClient client = new WireClient(proxy.port(), TestCluster.APP, "shop")) {
            WireClient.Prepared quoted = client.prepare("SELECT \"id\" FROM items WHERE id = 1");
            WireClient.Prepared plain = client.prepare("SELECT id FROM items WHERE id = 1");
            client.query("SET sql_mode = 'ANSI_QUOTES'");

            assertThat(((Reply.Failure) client.execute(quoted, List.of())).code())
                    .isEqualTo(1615);
            assertThat(((Reply.Rows) client.execute(plain, List.of())).rows()).containsExactly(List.of("1"));
        }
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 3, 4, 100})
    void aCursorHoldsNoConnectionAndSpillsWhatDoesNotFit(int fetchSize) throws SQLException {
        try (Connection connection = proxy.connect(Driver.CONNECTOR_J, "useCursorFetch=true");
                PreparedStatement query = connection.prepareStatement(
                        "SELECT id, REPEAT(id, 400000) FROM items WHERE id >= ? ORDER BY id")) {
            query.setFetchSize(fetchSize);
            query.setInt(1, 0);
            int seen = 0;
            try (ResultSet rows = query.executeQuery()) {
                for (; rows.next(); seen++) {
                    assertThat(rows.getInt(1)).isEqualTo(seen);
                    assertThat(rows.getString(2).equals(Integer.toString(seen).repeat(400_000)))
                            .isTrue();
                    assertThat(Sql.value(connection, "SELECT COUNT(*) FROM items"))
                            .isEqualTo("8");
                }
            }
            assertThat(seen).isEqualTo(8);
        }
    }
}
