package io.shardline.it.load;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.primitives.Bytes;
import io.shardline.it.harness.Driver;
import io.shardline.it.harness.Reply;
import io.shardline.it.harness.Sql;
import io.shardline.it.harness.TestCluster;
import io.shardline.it.harness.TestProxy;
import io.shardline.it.harness.TestRules;
import io.shardline.it.harness.WireClient;
import io.shardline.local.DatabaseServer;
import io.shardline.local.Shop;
import io.shardline.local.Wait;
import java.io.EOFException;
import java.io.IOException;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Random;
import java.util.function.IntFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** LOAD DATA LOCAL through four shards that have local_infile off, beside the same on one server. */
class LoadDataIT {
    private static final int PACKET = 16 << 10;
    private static final List<String> LAYOUTS = List.of("sharded", "copied", "whole");
    private static final String COLUMNS = """
            (id INT PRIMARY KEY, name VARCHAR(8) NOT NULL DEFAULT 'none', n INT DEFAULT 7, price DECIMAL(6,2),
             kind ENUM('a','b') NOT NULL, born DATE NOT NULL, raw VARBINARY(20), old VARCHAR(9) CHARSET latin1)""";

    @RegisterExtension
    static final TestCluster cluster = new TestCluster();

    private static TestProxy proxy;

    private FileSender sharded;
    private FileSender reference;

    @BeforeAll
    static void createTables() throws IOException {
        cluster.setGlobal(cluster.db0(), "local_infile", "0");
        cluster.setGlobal(cluster.db1(), "local_infile", "0");
        cluster.setGlobal(cluster.reference(), "local_infile", "1");
        cluster.reference().execute("CREATE SCHEMA shop");
        proxy = cluster.proxy(TestRules.fourShards("""
                layouts:
                  by-id: {function: hash, shards: [s0, s1, s2, s3]}
                tables:
                  sharded: {layout: by-id, key: id}
                  members: {layout: by-id, key: team}
                  fields: {layout: by-id, key: seq}
                  copied: {broadcast: true}
                """));
        try (FileSender one = new FileSender(proxy.port(), TestCluster.APP);
                FileSender other = new FileSender(cluster.reference().port(), DatabaseServer.ADMIN)) {
            for (FileSender side : List.of(one, other)) {
                for (String table : LAYOUTS) {
                    side.execute("CREATE TABLE " + table + COLUMNS);
                }
                side.execute(
                        "CREATE TABLE members (id BIGINT AUTO_INCREMENT PRIMARY KEY, team INT NOT NULL,"
                                + " email VARCHAR(40) UNIQUE, seen TIMESTAMP(6) NULL)",
                        "CREATE TABLE fields (seq INT AUTO_INCREMENT PRIMARY KEY, a BLOB, b TEXT CHARSET gbk, c LONGBLOB)");
            }
        }
    }

    @BeforeEach
    void connect() throws IOException {
        sharded = new FileSender(proxy.port(), TestCluster.APP);
        reference = new FileSender(cluster.reference().port(), DatabaseServer.ADMIN);
        both(
                "DELETE FROM sharded",
                "DELETE FROM copied",
                "DELETE FROM whole",
                "DELETE FROM members",
                "DELETE FROM fields");
    }

    @AfterEach
    void disconnect() throws IOException {
        sharded.close();
        reference.close();
    }

    private void both(String... statements) throws IOException {
        sharded.execute(statements);
        reference.execute(statements);
    }

    /** Returns the reply. */
    private String loadsAlike(String clauses, byte[] file, String rows) throws IOException {
        List<String> expected = outcome(reference, clauses, file, rows);
        assertThat(outcome(sharded, clauses, file, rows))
                .as("%s of %s", clauses, HexFormat.of().formatHex(file, 0, Math.min(file.length, 200)))
                .containsExactlyElementsOf(expected);
        return expected.get(0);
    }

    /** The warnings of one row may come in another order. */
    private static List<String> outcome(FileSender side, String clauses, byte[] file, String rows) throws IOException {
        List<String> outcome = new ArrayList<>(List.of(side.load(clauses, file, PACKET)));
        outcome.addAll(side.lines("SELECT ROW_COUNT(), HEX(@a), CHARSET(@a), HEX(@b)"));
        if (!outcome.get(0).startsWith("error")) {
            outcome.addAll(
                    side.lines("SHOW WARNINGS LIMIT 64").stream().sorted().toList());
        }
        outcome.addAll(side.lines(rows));
        return outcome;
    }

    @ParameterizedTest(name = "{index}: {1}")
    @MethodSource("io.shardline.it.load.SampleFiles#files")
    void aFileLoadsAsOnOneServer(String sqlMode, String clauses, String file) throws IOException {
        both("SET sql_mode = '" + sqlMode + "'");
        for (String table : LAYOUTS) {
            loadsAlike(clauses.formatted(table), file.getBytes(UTF_8), "SELECT * FROM " + table + " ORDER BY id");
        }
    }

    @Test
    void randomFilesAreCutAsOneServerCutsThem() throws IOException {
        Random random = new Random(Long.getLong("seed", 1));
        for (int round = 0; round < Integer.getInteger("files", 150); round++) {
            SampleFiles.Sample sample = SampleFiles.random(random);
            both("DELETE FROM fields");
            loadsAlike(sample.clauses(), sample.file(), "SELECT a, HEX(b), c FROM fields ORDER BY seq");
        }
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "TIMESTAMP(3) NOT NULL",
                "DATETIME DEFAULT CURRENT_TIMESTAMP",
                "BIT(16) DEFAULT 1",
                "SET('a','b') NOT NULL DEFAULT 'b'",
                "ENUM('1','a','') DEFAULT 'a'",
                "YEAR NOT NULL",
                "POINT NOT NULL",
                "DOUBLE DEFAULT (id + 1)",
                "VARCHAR(9) AS (id + 1)",
                "VARCHAR(5) CHARSET utf16 NOT NULL",
                "INT CHECK (c IS NULL OR c <> 2)"
            })
    void aFieldThatIsMissingNullOrEmptyIsStoredByItsType(String type) throws IOException {
        both(
                "SET timestamp = 1700000000, sql_mode = ''",
                "DROP TABLE IF EXISTS typed",
                "CREATE TABLE typed (id INT PRIMARY KEY, c " + type + ")");

        loadsAlike(
                "INTO TABLE typed", "1\n2\t\\N\n3\t\n4\t1\n5\t2\n".getBytes(UTF_8), "SELECT * FROM typed ORDER BY id");
    }

    @Test
    void aTemporaryTableTakesAFileInTheDatabasesCharacterSet() throws IOException {
        byte[] file = "1\té\n2\tb\n3\n".getBytes(ISO_8859_1);
        both(
                "SET character_set_database = latin1",
                "CREATE TEMPORARY TABLE members (id INT, name TEXT) CHARSET utf8mb4");

        loadsAlike("INTO TABLE members", file, "SELECT * FROM members");
    }

    @Test
    void aGbkFileIsConvertedWhateverTheClientSpeaks() throws IOException {
        // The second bytes of the first two are those of a backslash and of the separator.
        byte[] file = "1|誠|é\n2|東|張'\n".getBytes(Charset.forName("GBK"));
        for (String names : List.of("utf8mb4", "gbk", "latin1")) {
            both("SET NAMES " + names, "DELETE FROM sharded");
            loadsAlike(
                    "INTO TABLE sharded CHARACTER SET gbk FIELDS TERMINATED BY '|' (id, name, raw) SET kind = 'a', born = '2026-01-01'",
                    file,
                    "SELECT id, HEX(name), HEX(raw) FROM sharded ORDER BY id");
        }
    }

    private static byte[] lines(int count, IntFunction<String> line) {
        return IntStream.rangeClosed(1, count)
                .mapToObj(line)
                .collect(Collectors.joining("\n"))
                .getBytes(UTF_8);
    }

    private static byte[] people(int count) {
        return lines(count, id -> id + "\tp" + id + "\t1\t2.50\ta\t2026-01-01\tline\\\nbreak\told");
    }

    @Test
    void rowsKeepTheirNumbersFromBatchToBatch() throws IOException {
        byte[] file = lines(
                30_000,
                id -> id % 29_990 + "\t" + (id % 9_001 == 0 ? "much too long" : "ok")
                        + (id % 7_000 == 0 ? "" : "\tpadding\\\npadding"));

        assertThat(loadsAlike(
                        "INTO TABLE sharded (id, name, raw)", file, "SELECT COUNT(*), SUM(CRC32(raw)) FROM sharded"))
                .contains("Skipped: 10 ");
    }

    @Test
    void aLineMaySpanManyParts() throws IOException {
        byte[] file = ("a\tb\t" + "x'\\\n".repeat(500_000) + "\nd\te\tf\n").getBytes(UTF_8);

        loadsAlike("INTO TABLE fields (a, b, c)", file, "SELECT a, b, CRC32(c) FROM fields ORDER BY seq");
    }

    @Test
    void idsAreGeneratedAndAGlobalIndexFindsDuplicates() throws IOException {
        String rows = "SELECT team, email FROM members ORDER BY id";
        byte[] file = lines(6_000, row -> "\\N\t" + row % 97 + "\tm" + (row == 5_990 ? 3 : row) + "@example.com");

        assertThat(loadsAlike("INTO TABLE members (id, team, email) SET seen = NOW(6)", file, rows))
                .contains("Skipped: 1 ");

        assertThat(sharded.lines("SELECT MIN(id) = LAST_INSERT_ID(), COUNT(DISTINCT seen) FROM members"))
                .containsExactly("1|1");
        assertThat(loadsAlike(
                        "REPLACE INTO TABLE members (team, email)",
                        "5\tm7@example.com\n6\tnew\n".getBytes(UTF_8),
                        rows))
                .contains("Deleted: 1");
        loadsAlike(
                "INTO TABLE members (id, team, email)",
                "\t1\tblank\n900000\t2\tgiven\n0\t3\tzero\n".getBytes(UTF_8),
                rows);
        loadsAlike("INTO TABLE members (email, team)", "short\nnull\t\\N\nbad\tx".getBytes(UTF_8), rows);
        assertThat(sharded.lines("SELECT team FROM members WHERE email = 'm7@example.com'"))
                .containsExactly("5");
    }

    @Test
    void aLateErrorUndoesTheLoadAndLeavesTheTransaction() throws IOException {
        byte[] file = Bytes.concat(
                people(12_000), "\n0\tmuch too long\t1\t1\ta\t2026-01-01\tr\to\n".getBytes(UTF_8), people(30_000));
        both(
                "SET sql_mode = 'STRICT_ALL_TABLES'",
                "BEGIN",
                "INSERT INTO sharded (id, name, born) VALUES (5, 'kept', '2026-01-01')");

        assertThat(loadsAlike("REPLACE INTO TABLE sharded", file, "SELECT * FROM sharded"))
                .endsWith("at row 12001");

        sharded.execute("COMMIT");
        assertThat(sharded.lines("SELECT name FROM sharded")).containsExactly("kept");
    }

    @Test
    void rowsAreStoredWhileTheFileComesAndUndoneIfTheClientLeaves() throws IOException {
        try (FileSender leaving = new FileSender(proxy.port(), TestCluster.APP)) {
            leaving.start("INTO TABLE sharded");
            leaving.send(people(12_000), PACKET);
            Wait.until("rows have arrived", () -> !isEmpty());
        }

        Wait.until("they are gone", this::isEmpty);
    }

    private boolean isEmpty() throws SQLException {
        try (Connection shard = cluster.db1().connect()) {
            shard.setTransactionIsolation(Connection.TRANSACTION_READ_UNCOMMITTED);
            return Sql.value(shard, "SELECT COUNT(*) FROM shop_3.sharded").equals("0");
        }
    }

    @Test
    void aSchemaChangeElsewhereDoesNotEndALoad() throws IOException, SQLException {
        sharded.start("INTO TABLE sharded");
        sharded.send(people(12_000), PACKET);

        proxy.execute("CREATE TABLE meanwhile (id INT)");

        assertThat(sharded.finish()).endsWith("Records: 12000  Deleted: 0  Skipped: 0  Warnings: 0");
    }

    @Test
    void aClientThatStallsIsDisconnected() throws IOException {
        sharded.execute("SET net_read_timeout = 1");
        sharded.start("INTO TABLE sharded");

        assertThatThrownBy(sharded.client()::readPacket).isInstanceOf(EOFException.class);
    }

    @Test
    void aCommandThatWasSentAheadIsNotLoaded() throws IOException {
        sharded.start("INTO TABLE fields (a)");

        assertThat(sharded.client().query("SELECT 1"))
                .isInstanceOfSatisfying(
                        Reply.Failure.class, error -> assertThat(error.code()).isEqualTo(1156));
    }

    @Test
    void noFileIsAskedForUnlessTheClientAllowsItAndSaysLocal() throws IOException {
        try (WireClient unwilling = new WireClient(proxy.port(), TestCluster.APP, Shop.DATABASE)) {
            assertThat(unwilling.query(FileSender.LOAD + "INTO TABLE whole"))
                    .isInstanceOfSatisfying(
                            Reply.Failure.class,
                            error -> assertThat(error.code()).isEqualTo(3948));
        }
        assertThat(sharded.client().query("LOAD DATA INFILE 'rows.csv' INTO TABLE whole"))
                .isInstanceOfSatisfying(
                        Reply.Failure.class,
                        error -> assertThat(error.message()).contains("without LOCAL"));
    }

    @ParameterizedTest
    @EnumSource
    void aJdbcDriverSendsItsFile(Driver driver) throws IOException, SQLException {
        Path file = Files.write(cluster.scratch().resolve("people.tsv"), people(8_000));
        try (Connection connection =
                proxy.connect(driver, "allowLoadLocalInfile=true", "allowLocalInfile=true", "allowMultiQueries=true")) {
            assertThat(Sql.update(
                            connection,
                            "LOAD DATA LOCAL INFILE '" + file + "' INTO TABLE sharded; SET @after = ROW_COUNT()"))
                    .isEqualTo(8_000);

            assertThat(Sql.lines(connection, "SELECT @after, COUNT(*), SUM(price) FROM sharded"))
                    .containsExactly("8000|8000|20000.00");
        }
    }
}
