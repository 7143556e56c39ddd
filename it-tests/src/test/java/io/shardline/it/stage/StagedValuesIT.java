package io.shardline.it.stage;

import static org.assertj.core.api.Assertions.assertThat;

import io.shardline.it.harness.AutumnZone;
import io.shardline.it.harness.Reply;
import io.shardline.it.harness.Sql;
import io.shardline.it.harness.TestCluster;
import io.shardline.it.harness.TestProxy;
import io.shardline.it.harness.TestRules;
import io.shardline.it.harness.WireClient;
import io.shardline.local.DatabaseServer;
import io.shardline.local.Product;
import io.shardline.protocol.ColumnDefinition;
import java.io.IOException;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.assertj.core.api.SoftAssertions;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A value is the same after it has been gathered: it prints, sorts, compares and is described as on one server. */
class StagedValuesIT {
    @RegisterExtension
    static final TestCluster cluster = new TestCluster();

    /** Each line has a name, a type and values, which the rows take in turn. */
    private static final String COLUMNS = """
            tiny | TINYINT(1) NOT NULL | -128; 0; 127
            huge | BIGINT UNSIGNED | 0; 18446744073709551615; NULL
            filled | INT(4) ZEROFILL | 0; 7; 12345
            wide | DECIMAL(65,30) | -1.5; 1e-30; 99999999999999999999999999999999999.9
            flt | FLOAT | 16777216; 16777218; 0.1; 3.40282e38; 1e-40
            flt2 | FLOAT(7,2) | 1.1; -999.99
            dbl | DOUBLE | 0.30000000000000004; -1.7976931348623157e308; 5e-324; 1e15
            bits | BIT(64) | 0; 65; 18446744073709551615
            bit1 | BIT(5) NOT NULL | 3; 0
            yr | YEAR | 0; 1901; 2155
            dy | DATE NOT NULL | '0000-00-00'; '2026-02-30'; '2026-00-01'; '9999-12-31'
            tm | TIME(2) | '-838:00:00'; '-0:00:00.5'; '100:00:00'
            dt | DATETIME(6) | '0000-00-00'; '2026-03-29 02:30:00.000001'
            ts | TIMESTAMP(3) NULL | '2026-10-25 00:45:00.5'; '2026-10-25 01:15:00'; '2026-10-25 01:45:00.5'; 0; NULL
            en | ENUM('z','2','it''s','a\\\\b') | 'z'; 'it''s'; 'none'; '2'; 4
            blank | ENUM('z','','a') | ''; 'none'; 'a'
            face | ENUM('🙂','?','🙃') COLLATE utf8mb4_bin | '🙃'; '?'; '🙂'
            raw | ENUM('b','a') CHARSET binary | 'a'; 'b'
            nothing | CHAR(0) | ''; NULL
            st | SET('y','x','é') CHARSET latin1 | ''; 'x'; 'y,é'
            faces | SET('b','🙂','a') | '🙂,a'; 'b'; ''
            word | CHAR(8) | 'a'; ''; 'A b'
            ci | VARCHAR(8) | 'a'; 'A '; 'á'; '🙂'; 'a\\t'; '\\\\'''; '\\0'
            uca | VARCHAR(8) COLLATE utf8mb4_unicode_ci | 'ß'; 'st'; 'sr'
            latin | VARCHAR(8) CHARSET latin1 | 'ä'; 'z'; x'81'
            wide16 | VARCHAR(8) CHARSET utf16 | '🙂'; '\\\\'; '✧'
            jp | VARCHAR(8) CHARSET cp932 | x'955c'; x'ed40'; x'fa5c'
            fixed | BINARY(3) | x'61'; x'ff5c27'
            bytes | VARBINARY(4) | x''; x'00'; x'6120'; x'bf5c'
            hidden | INT NOT NULL DEFAULT 1 INVISIBLE | 1; 2
            txt | TEXT | 'note'; REPEAT('张', 500)
            blb | MEDIUMBLOB | x'80'; x''
            doc | JSON | '{"a": [1, 2.5, "é"]}'; '"x"'; 'null'; NULL
            geo | GEOMETRY | POINT(1, 2); ST_GeomFromText('LINESTRING(0 0, 1 1)'); NULL
            """;

    private static final String MARIADB_COLUMNS = """
            uu | UUID | '00000002-0000-1000-8000-000000000001'; '00000001-0000-1000-8000-000000000002'
            packed | VARCHAR(500) COMPRESSED | REPEAT('ab', 200); ''
            ip | INET6 | '::2'; '::10'
            modern | VARCHAR(8) COLLATE utf8mb4_uca1400_as_cs | 'a'; 'A'; 'b'
            """;

    private static final int ROWS = 40;
    private static final int MAX_PACKET = 1 << 20;
    private static final int DESCRIBING_FLAGS = ColumnDefinition.NOT_NULL
            | ColumnDefinition.UNSIGNED
            | ColumnDefinition.ZEROFILL
            | ColumnDefinition.ENUM
            | ColumnDefinition.SET;

    private record Column(String name, String type, List<String> values) {}

    private static TestProxy proxy;
    private static List<Column> columns;

    private final SoftAssertions softly = new SoftAssertions();
    private WireClient sharded;
    private WireClient single;

    @BeforeAll
    static void load() throws SQLException {
        for (DatabaseServer server : List.of(cluster.db0(), cluster.db1(), cluster.reference())) {
            cluster.setGlobal(server, "max_allowed_packet", Integer.toString(MAX_PACKET));
            if (!isMariaDb()) {
                cluster.setGlobal(server, "sql_require_primary_key", "1");
            }
        }
        AutumnZone.add(cluster);
        columns = (COLUMNS + (isMariaDb() ? MARIADB_COLUMNS : ""))
                .lines()
                .map(line -> line.split(" \\| "))
                .map(parts -> new Column(parts[0], parts[1], List.of(parts[2].split("; "))))
                .toList();
        proxy = cluster.proxy(TestRules.fourShards("""
                layouts:
                  one: {function: mod, shards: [s0, s1, s2, s3]}
                  other: {function: mod, shards: [s2, s3, s1, s0]}
                tables:
                  t: {layout: one, key: id}
                  big: {layout: one, key: id}
                  u: {layout: other, key: id}
                """));
        String[] script = {
            "SET time_zone = '+00:00', sql_mode = 'ALLOW_INVALID_DATES'",
            "CREATE TABLE t (id INT PRIMARY KEY, " + each(column -> column.name + " " + column.type)
                    + ") COLLATE utf8mb4_general_ci",
            IntStream.range(0, ROWS)
                    .mapToObj(
                            id -> "(" + id + ", " + each(column -> column.values.get(id % column.values.size())) + ")")
                    .collect(Collectors.joining(", ", "INSERT INTO t (id, " + each(Column::name) + ") VALUES ", "")),
            "CREATE TABLE u (id INT PRIMARY KEY, ref INT, name VARCHAR(8) COLLATE utf8mb4_german2_ci)",
            IntStream.range(0, ROWS)
                    .mapToObj(id -> "(" + id + ", " + (ROWS - 1 - id) + ", 'ae')")
                    .collect(Collectors.joining(", ", "INSERT INTO u VALUES ", "")),
            "CREATE TABLE big (id INT PRIMARY KEY, a LONGBLOB, b LONGTEXT, c VARCHAR(10000) COLLATE utf8mb4_bin)",
            "INSERT INTO big VALUES (1, REPEAT(x'275cff', 349000), REPEAT('张''', 262000), REPEAT('x', 10000)),"
                    + " (2, 'a', 'b', 'c')"
        };
        proxy.execute(script);
        try (Connection connection = cluster.reference().connect()) {
            Sql.execute(connection, "CREATE SCHEMA shop", "USE shop");
            Sql.execute(connection, script);
        }
    }

    private static boolean isMariaDb() {
        return cluster.reference().product() == Product.MARIADB;
    }

    private static String each(Function<Column, String> text) {
        return columns.stream().map(text).collect(Collectors.joining(", "));
    }

    @AfterAll
    static void removeZone() {
        AutumnZone.remove(cluster);
    }

    @BeforeEach
    void connect() throws IOException {
        sharded = new WireClient(proxy.port(), TestCluster.APP, "shop");
        single = new WireClient(cluster.reference().port(), DatabaseServer.ADMIN, "shop");
        set("NAMES utf8mb4");
    }

    @AfterEach
    void disconnect() throws IOException {
        sharded.close();
        single.close();
        softly.assertAll();
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "sql_mode = DEFAULT",
                "sql_mode = 'TRADITIONAL,ANSI_QUOTES,NO_BACKSLASH_ESCAPES,PAD_CHAR_TO_FULL_LENGTH'",
                "time_zone = '" + AutumnZone.NAME + "'",
                "NAMES latin1",
                "NAMES gbk",
                "character_set_results = NULL"
            })
    void aTablesColumnsArriveUnchanged(String setting) throws IOException {
        set(setting);
        String join = " FROM t JOIN u ON u.ref = t.id ";
        for (String rows : List.of("", "WHERE u.id + 0 = 7 ", "WHERE u.name = 'none' ")) {
            assertSameDescription("SELECT t.*, t.hidden, u.id" + join + rows + "ORDER BY t.id + u.id, t.id");
        }
        for (Column column : columns) {
            String value = "t." + column.name;
            String order = column.name.equals("geo") ? "" : ", RANK() OVER (ORDER BY " + value + ")";
            assertSame("SELECT " + value + ", HEX(" + value + "), COLLATION(" + value + ")" + order + join
                    + "ORDER BY t.id");
        }
        assertSame(
                "SELECT u.id, UNIX_TIMESTAMP(ts) + u.id, flt + u.id, en + u.id, blank + u.id, face + u.id, faces + u.id,"
                        + " JSON_ARRAY(doc, u.id), IF(dy IS NULL, u.id, -1), CONCAT(filled, u.id)" + join
                        + "ORDER BY 1");
    }

    @Test
    void thePreparedProtocolSeesEveryDigit() throws IOException {
        String query = "SELECT t.*, u.id FROM t JOIN u ON u.ref = t.id ORDER BY t.id";

        assertSameRows(
                query,
                sharded.execute(sharded.prepare(query), List.of()),
                single.execute(single.prepare(query), List.of()));
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "NAMES utf8mb4 COLLATE utf8mb4_general_ci",
                "NAMES utf8mb4 COLLATE utf8mb4_czech_ci",
                "NAMES latin1"
            })
    void aDerivedTablesExpressionsKeepTheirTypes(String setting) throws IOException {
        set(setting);
        List<String> expressions = new ArrayList<>(List.of(
                "COUNT(*)",
                "SUM(huge)",
                "AVG(tiny)",
                "SUM(flt2)",
                "MAX(tiny) + 1",
                "NULL",
                "'ä'",
                "''",
                "DATE_FORMAT(MAX(dt), '%Y')",
                "CONCAT(MAX(latin), ' ')",
                "MAX(ci) COLLATE utf8mb4_bin",
                "GROUP_CONCAT(uca ORDER BY id)",
                "CAST(MAX(ci) AS BINARY)"));
        columns.stream()
                .filter(column -> !List.of("geo", "doc").contains(column.name))
                .forEach(column -> expressions.add("MAX(" + column.name + ")"));
        for (String expression : expressions) {
            assertSame(
                    "SELECT d.v, COLLATION(d.v), COERCIBILITY(d.v), RANK() OVER (ORDER BY d.v) FROM (SELECT id % 5 AS k, "
                            + expression + " AS v FROM t GROUP BY k) d JOIN u ON u.ref = d.k ORDER BY d.k");
        }
        assertSame(
                "SELECT d.k, d.v = u.name FROM (SELECT id % 2 AS k, IF(COUNT(*) > 0, 'AE', 'x') AS v FROM t GROUP BY k) d"
                        + " JOIN u ON u.ref = d.k ORDER BY 1");
    }

    @Test
    void everyCollationIsRecognised() throws IOException {
        List<String> collations = cluster.reference()
                .column(
                        "SELECT collation_name FROM information_schema.collations WHERE id > 0 AND collation_name <> 'binary'");
        List<String> all = Stream.concat(
                        collations.stream(),
                        isMariaDb()
                                ? Stream.of("utf8mb4_uca1400_nopad_as_ci", "utf16_uca1400_german2_ai_cs")
                                : Stream.of())
                .toList();
        for (String collation : all) {
            assertSame(("SELECT COLLATION(d.v), HEX(d.v) FROM (SELECT id, CONVERT(word USING %s) COLLATE %s AS v FROM t"
                            + " ORDER BY id LIMIT 3) d JOIN u ON u.ref = d.id ORDER BY d.id")
                    .formatted(collation.substring(0, collation.indexOf('_')), collation));
        }
    }

    @Test
    void rowsThatNoPacketOrRowCouldHoldArrive() throws IOException {
        assertSame("SELECT x.a, x.b, x.c, y.c, u.id FROM big x JOIN big y ON y.id = x.id JOIN u ON u.ref = x.id"
                + " AND LENGTH(x.c) + LENGTH(y.c) + LENGTH(x.b) > u.id - 10 ORDER BY u.id");
    }

    @Test
    void everyTypeJoinsAsOnOneServer() throws IOException {
        for (Column column : columns) {
            if (!column.name.equals("geo")) {
                assertSame("SELECT x.id, y.id, y.%1$s FROM t x JOIN t y ON y.%1$s = x.%1$s ORDER BY 1, 2"
                        .formatted(column.name));
            }
        }
    }

    @Test
    void aCommonTableCanBeReadTwice() throws IOException {
        assertSame("WITH c AS (SELECT t.id, t.en, u.id AS k FROM t JOIN u ON u.ref = t.id)"
                + " SELECT x.id, y.en FROM c x JOIN c y ON y.k = x.id ORDER BY y.en, x.id");
    }

    @Test
    void errorsShowLogicalNames() throws IOException {
        String query = "SELECT t.huge + u.id FROM t JOIN u ON u.ref = t.id";

        assertThat(sharded.query(query)).isInstanceOf(Reply.Failure.class).isEqualTo(single.query(query));
    }

    private void set(String setting) throws IOException {
        assertThat(sharded.query("SET " + setting)).isInstanceOf(Reply.Ok.class);
        assertThat(single.query("SET " + setting)).isInstanceOf(Reply.Ok.class);
    }

    private void assertSame(String query) throws IOException {
        assertSameRows(query, sharded.query(query), single.query(query));
    }

    private void assertSameRows(String query, Reply actual, Reply expected) {
        if (actual instanceof Reply.Rows answer
                && answer.rows().size() == rows(expected).rows().size()) {
            for (int row = 0; row < answer.rows().size(); row++) {
                softly.assertThat(answer.rows().get(row))
                        .as(query)
                        .containsExactlyElementsOf(rows(expected).rows().get(row));
            }
        } else {
            softly.fail("%s gave %s", query, actual);
        }
    }

    private void assertSameDescription(String query) throws IOException {
        assertSame(query);
        List<String> differing = new ArrayList<>(description(sharded.query(query)));
        differing.removeAll(description(single.query(query)));
        softly.assertThat(differing).as(query).isEmpty();
    }

    private static List<String> description(Reply reply) {
        return rows(reply).columns().stream()
                .map(column -> List.of(
                                column.schema(),
                                column.table(),
                                column.originalTable(),
                                column.originalName(),
                                column.label(),
                                column.type(),
                                column.collation(),
                                column.length(),
                                column.decimals(),
                                column.flags() & DESCRIBING_FLAGS)
                        .toString())
                .toList();
    }

    private static Reply.Rows rows(Reply reply) {
        assertThat(reply).isInstanceOf(Reply.Rows.class);
        return (Reply.Rows) reply;
    }
}
