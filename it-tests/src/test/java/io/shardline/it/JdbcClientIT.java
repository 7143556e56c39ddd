package io.shardline.it;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.shardline.it.harness.Driver;
import io.shardline.it.harness.Sql;
import io.shardline.it.harness.TestCluster;
import io.shardline.it.harness.TestProxy;
import io.shardline.it.harness.TestRules;
import java.math.BigDecimal;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.sql.SQLIntegrityConstraintViolationException;
import java.sql.Statement;
import java.sql.Types;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.CsvSource;

/** What an application does with each JDBC driver, in each of its modes, on four shards. */
@ParameterizedClass(name = "{0} {1}")
@CsvSource(
        delimiter = ' ',
        value = {
            "CONNECTOR_J useServerPrepStmts=false&sslMode=PREFERRED",
            "CONNECTOR_J useServerPrepStmts=false&rewriteBatchedStatements=true",
            "CONNECTOR_J useServerPrepStmts=true&emulateUnsupportedPstmts=false",
            "CONNECTOR_J useServerPrepStmts=true&rewriteBatchedStatements=true&cachePrepStmts=true",
            "CONNECTOR_J useCursorFetch=true&defaultFetchSize=3",
            "MARIADB useServerPrepStmts=false",
            "MARIADB useServerPrepStmts=true",
            "MARIADB useServerPrepStmts=true&useBulkStmts=true&disablePipeline=false"
        })
class JdbcClientIT {
    private static final int USERS = 20;

    @RegisterExtension
    static final TestCluster cluster = new TestCluster();

    private static TestProxy proxy;

    private final Connection connection;

    JdbcClientIT(Driver driver, String options) throws SQLException {
        connection = proxy.connect(driver, options.split("&", -1));
    }

    @BeforeAll
    static void createTable() throws SQLException {
        proxy = cluster.proxy(TestRules.fourShards("""
                layouts:
                  by-user: {function: mod, shards: [s0, s1, s2, s3], tables-per-shard: 2}
                tables:
                  notes: {layout: by-user, key: user_id}
                """));
        proxy.execute("""
                CREATE TABLE notes (
                  id BIGINT AUTO_INCREMENT PRIMARY KEY, user_id INT NOT NULL, body VARCHAR(100), amount DECIMAL(12,3),
                  ratio DOUBLE, written DATETIME(6), took TIME(6), raw VARBINARY(300))""");
    }

    @BeforeEach
    void emptyTable() throws SQLException {
        Sql.execute(connection, "DELETE FROM notes");
    }

    @AfterEach
    void disconnect() throws SQLException {
        connection.close();
    }

    /** One note for each user, in one batch; returns the generated keys. */
    private List<String> insertBatch() throws SQLException {
        try (PreparedStatement insert = connection.prepareStatement(
                "INSERT INTO notes (user_id, amount) VALUES (?, ?)", Statement.RETURN_GENERATED_KEYS)) {
            for (int user = 1; user <= USERS; user++) {
                insert.setInt(1, user);
                insert.setInt(2, 10 * user);
                insert.addBatch();
            }
            assertThat(insert.executeBatch()).hasSize(USERS).doesNotContain(0, Statement.EXECUTE_FAILED);
            return Sql.rows(insert.getGeneratedKeys()).stream()
                    .map(row -> row.get(0))
                    .toList();
        }
    }

    @Test
    void valuesComeBackAsTheyWentIn() throws SQLException {
        String body = "it's \\ \"?\" \0 张伟 🙂";
        LocalDateTime written = LocalDateTime.parse("2026-03-04T05:06:07.123456");
        LocalTime took = LocalTime.parse("01:02:03.000789");
        byte[] raw = new byte[256];
        IntStream.range(0, raw.length).forEach(i -> raw[i] = (byte) i);
        try (PreparedStatement insert =
                connection.prepareStatement("INSERT INTO notes VALUES (?, ?, ?, ?, ?, ?, ?, ?)")) {
            insert.setNull(1, Types.BIGINT);
            insert.setInt(2, -7);
            insert.setString(3, body);
            insert.setBigDecimal(4, new BigDecimal("-123456789.125"));
            insert.setDouble(5, 0.1 + 0.2);
            insert.setObject(6, written);
            insert.setObject(7, took);
            insert.setBytes(8, raw);
            assertThat(insert.executeUpdate()).isEqualTo(1);
        }

        try (PreparedStatement select =
                connection.prepareStatement("SELECT * FROM notes WHERE user_id = ? AND written = ?")) {
            select.setLong(1, -7);
            select.setObject(2, written);
            ResultSet row = select.executeQuery();
            assertThat(row.next()).isTrue();
            assertThat(row.getString("body")).isEqualTo(body);
            assertThat(row.getBigDecimal("amount")).isEqualTo("-123456789.125");
            assertThat(row.getDouble("ratio")).isEqualTo(0.1 + 0.2);
            assertThat(row.getObject("written", LocalDateTime.class)).isEqualTo(written);
            assertThat(row.getObject("took", LocalTime.class)).isEqualTo(took);
            assertThat(row.getBytes("raw")).isEqualTo(raw);
            assertThat(row.next()).isFalse();
        }
    }

    @Test
    void batchedInsertsReturnTheKeyOfEachRow() throws SQLException {
        List<String> keys = insertBatch();

        assertThat(keys).hasSize(USERS).doesNotHaveDuplicates();
        assertThat(Sql.column(connection, "SELECT id FROM notes ORDER BY user_id"))
                .isEqualTo(keys);
    }

    @Test
    void batchedUpdatesCountMatchedRows() throws SQLException {
        insertBatch();

        try (PreparedStatement update =
                connection.prepareStatement("UPDATE notes SET amount = 10 WHERE user_id <= ?")) {
            for (int last : List.of(0, 1, 2, 5, 9)) {
                update.setInt(1, last);
                update.addBatch();
            }
            assertThat(update.executeBatch()).containsExactly(0, 1, 2, 5, 9);
        }
    }

    @Test
    void oneStatementServesManyExecutionsAcrossShards() throws SQLException {
        insertBatch();

        try (PreparedStatement page = connection.prepareStatement(
                "SELECT user_id FROM notes WHERE amount > ? ORDER BY amount DESC LIMIT ? OFFSET ?")) {
            for (int offset = 0; offset < USERS; offset += 7) {
                page.setInt(1, 0);
                page.setInt(2, 7);
                page.setInt(3, offset);
                assertThat(Sql.rows(page.executeQuery()))
                        .isEqualTo(IntStream.iterate(USERS - offset, user -> user > 0, user -> user - 1)
                                .limit(7)
                                .mapToObj(user -> List.of(Integer.toString(user)))
                                .toList());
            }
        }
        assertThat(Sql.lines(connection, "SELECT COUNT(*), SUM(amount), AVG(amount) FROM notes"))
                .containsExactly("20|2100.000|105.0000000");
    }

    @Test
    void transactionsSpanShards() throws SQLException {
        connection.setTransactionIsolation(Connection.TRANSACTION_READ_COMMITTED);
        connection.setAutoCommit(false);
        insertBatch();
        connection.rollback();
        insertBatch();

        try (Connection other = proxy.connect()) {
            assertThat(Sql.value(other, "SELECT COUNT(*) FROM notes")).isEqualTo("0");
            connection.commit();
            assertThat(Sql.value(other, "SELECT COUNT(*) FROM notes")).isEqualTo("20");
        }
        assertThat(connection.getTransactionIsolation()).isEqualTo(Connection.TRANSACTION_READ_COMMITTED);
    }

    @Test
    void metadataNamesTheLogicalTable() throws SQLException {
        try (PreparedStatement select = connection.prepareStatement("SELECT amount FROM notes WHERE user_id = ?")) {
            select.setInt(1, 6);
            ResultSetMetaData columns = select.executeQuery().getMetaData();

            assertThat(List.of(columns.getCatalogName(1), columns.getTableName(1), columns.getColumnName(1)))
                    .containsExactly("shop", "notes", "amount");
            assertThat(columns.getColumnType(1)).isEqualTo(Types.DECIMAL);
            assertThat(columns.getScale(1)).isEqualTo(3);
        }
        assertThat(connection.getCatalog()).isEqualTo("shop");
    }

    @Test
    void anErrorKeepsItsClassAndTheConnection() throws SQLException {
        try (PreparedStatement insert = connection.prepareStatement("INSERT INTO notes (id, user_id) VALUES (?, 3)")) {
            insert.setInt(1, 5);
            insert.executeUpdate();

            assertThatThrownBy(insert::executeUpdate).isInstanceOf(SQLIntegrityConstraintViolationException.class);
        }
        assertThat(connection.isValid(10)).isTrue();
    }
}
