package io.shardline.it.verify;

import static io.shardline.it.verify.Verified.numbers;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.shardline.it.harness.TestCluster;
import io.shardline.it.merge.EveryType;
import java.io.IOException;
import java.util.List;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Checksums, causes and repair between two plain schemas. */
class VerifyRowsIT {
    @RegisterExtension
    static final TestCluster cluster = new TestCluster();

    private final TwoSchemas sides = new TwoSchemas(cluster);

    @BeforeEach
    void createSchemas() {
        sides.create();
    }

    /** The statements of a dry run end their lines. */
    private void runScript(String script) {
        cluster.db1()
                .execute(script.lines().filter(line -> !line.startsWith("--")).toArray(String[]::new));
    }

    @Test
    void findsAndRepairsExactlyThePlantedRowsAcrossRanges() throws IOException {
        sides.both(
                "CREATE TABLE t (id INT PRIMARY KEY, v INT)",
                "INSERT INTO t SELECT n, n FROM " + numbers(60_000),
                "CREATE TABLE nothing (id INT PRIMARY KEY)");
        sides.verify().exits(0).says("estimate from statistics", "exact count: source 60,000 rows, target 60,000 rows");
        sides.target(
                "UPDATE t SET v = -1 WHERE id IN (1, 50000, 50001)",
                "DELETE FROM t WHERE id = 60000 OR id BETWEEN 700 AND 704",
                "INSERT INTO t VALUES (-5, 0), (99999, 0)");

        JsonNode found =
                sides.verify("--table", "t", "--format", "json").exits(1).json().at("/checks/0/found");

        assertThat(found.get("rows").findValuesAsText("key"))
                .containsExactlyInAnyOrderElementsOf(
                        IntStream.of(1, 50000, 50001, 60000, 700, 701, 702, 703, 704, -5, 99999)
                                .mapToObj(id -> "id=" + id)
                                .toList());
        assertThat(Stream.of("missing", "extra", "changed")
                        .map(kind -> found.get(kind).asInt()))
                .containsExactly(6, 2, 3);
        assertThat(found.at("/rows/0/cause").asText()).isEqualTo("missing range (5 rows after id=699 before id=705)");
        assertThat(found.at("/rows/5/cause").isNull()).isTrue();
        sides.verify("--repair").exits(0).says("t: repaired", "after the repair: none");
        assertThat(sides.inTarget("SELECT CONCAT(COUNT(*), ' ', SUM(v = id), ' ', MAX(id)) FROM b.t"))
                .containsExactly("60000 60000 60000");
    }

    @Test
    void countsEveryRowAndListsAFewWhenAllDiffer() {
        sides.both("CREATE TABLE t (id INT PRIMARY KEY, v INT)");
        sides.source("INSERT INTO t SELECT n, n FROM " + numbers(1500));
        sides.target("INSERT INTO t SELECT n, -n FROM " + numbers(1200));

        sides.verify("--examples", "2", "--repair")
                .exits(0)
                .says("found: 300 missing, 1,200 changed", "Rows (1,496 more are not listed)");
        assertThat(sides.inTarget("SELECT SUM(v = id) FROM b.t")).containsExactly("1500");
    }

    @ParameterizedTest
    @ValueSource(strings = {"sha256", "md5", "crc32"})
    void seesWhatNaiveChecksumsMiss(String algorithm) {
        sides.both("CREATE TABLE t (id INT PRIMARY KEY, a VARCHAR(9), b VARCHAR(9), m INT, n INT, f FLOAT)");
        sides.source("INSERT INTO t VALUES (1, 'x', NULL, 0, 0, 0), (2, 'x,', 'y', 0, 0, 0), (3, '', '', NULL, 1, 0),"
                + " (4, 'p', '', 0, 0, 0), (5, 'q', '', 0, 0, 0), (6, '', '', 0, 0, 16777216), (7, NULL, '', 0, 0, 0)");
        sides.target("INSERT INTO t VALUES (1, NULL, 'x', 0, 0, 0), (2, 'x', ',y', 0, 0, 0), (3, '', '', 1, NULL, 0),"
                + " (4, 'q', '', 0, 0, 0), (5, 'p', '', 0, 0, 0), (6, '', '', 0, 0, 16777218), (7, '', '', 0, 0, 0)");

        sides.verify("--algorithm", algorithm).exits(1).says("found: 7 changed");
    }

    @Test
    void seesTheLastDigitOfADoubleOfAnySize() {
        List<Double> values = List.of(
                -1.2345678901234567e-100,
                1.2345678901234567e-101,
                -1.2345678901234567e-14,
                1.2345678901234568e-5,
                0.1,
                -1.2345678901234567e300,
                Double.MIN_VALUE,
                0.0);
        sides.both("CREATE TABLE t (id INT AUTO_INCREMENT PRIMARY KEY, d DOUBLE)");
        values.forEach(value -> {
            sides.source("INSERT INTO t (d) VALUES (" + value + ")");
            sides.target("INSERT INTO t (d) VALUES (" + Math.nextUp(value) + ")");
        });

        sides.verify("--repair").exits(0).says("found: 8 changed");
        assertThat(sides.inTarget("SELECT d FROM b.t ORDER BY id"))
                .map(Double::valueOf)
                .isEqualTo(values);
    }

    @Test
    void namesLikelyCauses() {
        sides.both("CREATE TABLE t (id INT PRIMARY KEY, s VARCHAR(20), at TIMESTAMP NULL)");
        sides.source(
                "INSERT INTO t VALUES (1, 'café', NULL), (2, 'a', NULL), (3, '', NULL), (4, '', '2026-01-01 00:00:00')");
        sides.target(
                "INSERT INTO t VALUES (1, 'cafÃ©', NULL), (2, 'a ', NULL), (3, NULL, NULL), (4, '', '2026-01-01 08:00:00')");

        sides.verify()
                .exits(1)
                .says(
                        "id=1 s 'café' 'cafÃ©' charset",
                        "id=2 s 'a' 'a ' trailing space",
                        "id=3 s '' NULL NULL in the target only",
                        "time zone (+08:00)");
    }

    @Test
    void comparesAndRepairsEveryColumnTypeAlsoByTheDryRunsScript() {
        List<EveryType.Column> columns = Stream.concat(
                        EveryType.COLUMNS.stream(),
                        Stream.of(
                                new EveryType.Column(
                                        "doc", "JSON", EveryType.Use.SHOW, "'{\"a\": [1, \"é\"]}';'null';'[]'"),
                                new EveryType.Column(
                                        "spot", "GEOMETRY", EveryType.Use.SHOW, "POINT(1, 2);POINT(0, -0.5)"),
                                new EveryType.Column(
                                        "wide16", "VARCHAR(4) CHARSET utf16", EveryType.Use.SHOW, "'a';'张';''")))
                .toList();
        sides.both("CREATE TABLE t (id INT PRIMARY KEY, twice INT AS (id * 2) STORED, "
                + columns.stream()
                        .map(column -> column.name() + " " + column.type())
                        .collect(Collectors.joining(", ")) + ")");
        sides.source(rows(columns, 1, 40));
        sides.target(rows(columns, 2, 20));

        sides.verify("--level", "aggregate").exits(1);
        Verified dryRun = sides.verify("--repair", "--dry-run").exits(1);
        sides.verify().exits(1).says("found: 20 missing, 20 changed");
        runScript(dryRun.out());

        sides.verify().exits(0);
        sides.verify("--level", "aggregate").exits(0);
        String all = "SELECT CONCAT_WS('|', "
                + columns.stream()
                        .map(column -> "IFNULL(HEX(CONCAT(" + column.name() + ")), '-')")
                        .collect(Collectors.joining(", "))
                + ") FROM %s.t ORDER BY id";
        assertThat(sides.inTarget(all.formatted("b"))).isEqualTo(cluster.db0().column(all.formatted("a")));
    }

    private static String rows(List<EveryType.Column> columns, int seed, int count) {
        Random random = new Random(seed);
        return IntStream.range(0, count)
                .mapToObj(id -> columns.stream()
                        .map(column -> EveryType.value(column, random))
                        .collect(Collectors.joining(", ", "(" + id + ", DEFAULT, ", ")")))
                .collect(Collectors.joining(", ", "INSERT INTO t VALUES ", ""));
    }

    @Test
    void equalValuesAreEqualInOtherTypesCharsetsAndOrders() {
        sides.source(
                "CREATE TABLE t (id INT PRIMARY KEY, s VARCHAR(9) CHARSET latin1, d DECIMAL(6,1), z INT(5) ZEROFILL, day DATE,"
                        + " e ENUM('x','y'), f FLOAT, tm TIME)",
                "INSERT INTO t VALUES (1, 'é€', 1.5, 7, '2026-01-02', 'x', 0.5, '-1:02:03'), (2, NULL, NULL, NULL, NULL, NULL, NULL, NULL)");
        sides.target(
                "CREATE TABLE t (tm TIME(3), f DOUBLE, e ENUM('y','x'), day DATETIME(2), z DECIMAL(9,2), d DECIMAL(9,4), S TEXT,"
                        + " id BIGINT PRIMARY KEY)",
                "INSERT INTO t VALUES ('-1:02:03', 0.5, 'x', '2026-01-02', 7, 1.5, 'é€', 1), (NULL, NULL, NULL, NULL, NULL, NULL, NULL, 2)");

        sides.verify()
                .exits(0)
                .says("the type of d is decimal(6,1) in the source and decimal(9,4) in the target", "another order");
        sides.verify("--level", "aggregate").exits(0).omits("differs");
        sides.target("DELETE FROM t");
        sides.verify("--repair").exits(0);
        assertThat(sides.inTarget("SELECT CONCAT(e, s) FROM b.t WHERE id = 1")).containsExactly("xé€");
    }

    @ParameterizedTest
    @ValueSource(strings = {"COLLATE utf8mb4_general_ci", "COLLATE utf8mb4_bin", "CHARSET latin1"})
    void stringKeysNeedNoCommonOrder(String targetType) {
        String table = "CREATE TABLE t (k VARCHAR(12) %s, n INT, v INT, PRIMARY KEY (k, n))";
        sides.source(table.formatted(""));
        sides.target(table.formatted(targetType));
        sides.both("INSERT INTO t SELECT CONCAT(ELT(1 + n % 4, 'a', 'B', 'é''', 'Z'), n % 50), n, 0 FROM "
                + numbers(3000));
        sides.verify().exits(0);
        sides.target("UPDATE t SET v = 1 WHERE n = 2", "UPDATE t SET k = UPPER(k) WHERE n = 4");

        sides.verify("--repair").exits(0).says("found: 1 missing, 1 extra, 1 changed", "k='é'2', n=2");
        assertThat(sides.inTarget("SELECT CONCAT(k, v) FROM b.t WHERE n IN (2, 4) ORDER BY n"))
                .containsExactly("é'20", "a40");
    }

    @Test
    void everyTypeThatCanBeAKeyFindsItsRows() throws IOException {
        List<EveryType.Column> keys = Stream.concat(
                        EveryType.COLUMNS.stream()
                                .filter(column -> !column.type().matches("TEXT|BLOB")),
                        Stream.of(
                                new EveryType.Column(
                                        "zero",
                                        "DATETIME",
                                        EveryType.Use.KEY,
                                        "'0000-00-00';'2026-00-01';'2026-02-30'"),
                                new EveryType.Column("digits", "ENUM('2','1','0')", EveryType.Use.KEY, "'0';'1';'2'"),
                                new EveryType.Column("padded", "BINARY(3)", EveryType.Use.KEY, "x'';'a';'a '"),
                                new EveryType.Column(
                                        "wide16", "CHAR(3) CHARSET utf16", EveryType.Use.KEY, "'a';'慢';''")))
                .toList();
        for (EveryType.Column key : keys) {
            sides.both("CREATE TABLE %s (k %s PRIMARY KEY, v INT)"
                    .formatted(key.name(), key.type().replace(" NULL", "")));
            sides.source(
                    "SET sql_mode = 'ALLOW_INVALID_DATES'",
                    "INSERT IGNORE INTO %s VALUES (%s, 0)"
                            .formatted(key.name(), key.values().replace(";", ", 0), (")));
        }

        JsonNode checks =
                sides.verify("--repair", "--format", "json").exits(0).json().get("checks");

        assertThat(checks)
                .hasSameSizeAs(keys)
                .allSatisfy(check -> assertThat(check.at("/found/missing").asInt())
                        .as(check.get("subject").asText())
                        .isPositive()
                        .isEqualTo(check.at("/rows/source").asInt()));
        sides.verify("--level", "aggregate").exits(0).omits("differs");
    }

    @Test
    void countsEqualRowsWhereThereIsNoKey() {
        sides.both("CREATE TABLE t (a INT, b VARCHAR(9))", "INSERT INTO t SELECT n % 1500, NULL FROM " + numbers(3000));
        sides.source("INSERT INTO t VALUES (-1, 'x'), (-1, 'x'), (7, NULL)");
        sides.target("INSERT INTO t VALUES (-2, 'y'), (-2, 'y'), (8, NULL)");

        sides.verify("--repair")
                .exits(0)
                .says("1 missing, 1 extra, 2 duplicated", "a=7, b=NULL 3 rows in the source, 2 in the target");
        assertThat(sides.inTarget("SELECT a FROM b.t WHERE a < 0 OR a IN (7, 8) ORDER BY a"))
                .containsExactly("-1", "-1", "7", "7", "7", "8", "8");
    }

    @Test
    void countsExactlyWhenMoreRowsWithoutAKeyDifferThanOneLookTakes() {
        sides.both("CREATE TABLE t (a INT)");
        sides.source("INSERT INTO t SELECT n FROM " + numbers(10_500));
        sides.target("INSERT INTO t SELECT -n FROM " + numbers(10_300));

        sides.verify().exits(1).says("found: 10,500 missing, 10,300 extra");
    }

    @Test
    void valuesThatTogetherExceedAPacketAreComparedAndRepaired() {
        sides.both(
                "CREATE TABLE t (id INT PRIMARY KEY, a LONGBLOB, b LONGBLOB)",
                "INSERT INTO t VALUES (1, REPEAT('a', 9000000), REPEAT('b', 9000000))");
        sides.target("UPDATE t SET b = CONCAT(b, 'c')");

        sides.verify("--repair").exits(0).says("id=1 b", "they differ after the first 2,048 bytes");
        assertThat(sides.inTarget("SELECT LENGTH(b) FROM b.t")).containsExactly("9000000");
    }

    @Test
    void aRepairKeepsChildrenIdsAndTimesAndSwapsUniqueValues() {
        sides.both(
                "SET sql_mode = 'NO_AUTO_VALUE_ON_ZERO'",
                "CREATE TABLE p (id INT AUTO_INCREMENT PRIMARY KEY, u INT UNIQUE, v INT,"
                        + " at DATETIME DEFAULT '2020-01-01' ON UPDATE CURRENT_TIMESTAMP)",
                "CREATE TABLE c (id INT PRIMARY KEY, p INT, FOREIGN KEY (p) REFERENCES p (id) ON DELETE CASCADE)");
        sides.source(
                "SET sql_mode = 'NO_AUTO_VALUE_ON_ZERO'",
                "INSERT INTO p (id, u, v) VALUES (0, 0, 0), (1, 1, 0), (2, 2, 0), (3, 3, 0)");
        sides.target("INSERT INTO p (id, u, v) VALUES (1, 2, 0), (2, 1, 0), (3, 3, 9), (4, 0, 0)");
        sides.both("INSERT INTO c VALUES (1, 1)");

        sides.verify("--repair").exits(0);

        assertThat(sides.inTarget("SELECT CONCAT(id, u, v, YEAR(at)) FROM b.p ORDER BY id"))
                .containsExactly("0002020", "1102020", "2202020", "3302020");
        assertThat(sides.inTarget("SELECT p FROM b.c")).containsExactly("1");
    }

    @Test
    void aRowThatTheTargetCannotHoldIsReportedAndTheOthersAreRepaired() {
        sides.source(
                "CREATE TABLE t (id INT PRIMARY KEY, s VARCHAR(9))",
                "INSERT INTO t VALUES (1, 'a'), (2, 'too long'), (3, 'c')");
        sides.target("CREATE TABLE t (id INT PRIMARY KEY, s VARCHAR(3))", "INSERT INTO t VALUES (2, 'too')");

        sides.verify("--repair")
                .exits(1)
                .says("after the repair: 1 changed", "not repaired: Data too long for column 's'", "truncated");
        assertThat(sides.inTarget("SELECT s FROM b.t ORDER BY id")).containsExactly("a", "too", "c");
    }

    @Test
    void whatATriggerOfTheRepairChangesElsewhereIsFound() {
        sides.both("CREATE TABLE t (id INT PRIMARY KEY)", "CREATE TABLE audit (id INT PRIMARY KEY)");
        sides.source("INSERT INTO t VALUES (1)");
        sides.target("CREATE TRIGGER logs AFTER INSERT ON t FOR EACH ROW INSERT INTO audit VALUES (NEW.id)");

        // As the larger table, it is found equal before the other is repaired.
        sides.both("INSERT INTO audit VALUES (7), (8), (9)", "ANALYZE TABLE t, audit");

        sides.verify("--repair", "--threads", "1").exits(1).says("t: repaired", "audit: different");
    }

    @Test
    void tablesAndColumnsThatOneSideLacksAreDifferencesAndAreKept() {
        sides.source(
                "CREATE TABLE t (id INT PRIMARY KEY, v INT, old INT)",
                "INSERT INTO t VALUES (1, 1, 0)",
                "CREATE TABLE lost (id INT)");
        sides.target(
                "CREATE TABLE t (id INT PRIMARY KEY, v INT UNIQUE, new INT)",
                "INSERT INTO t VALUES (1, 2, 5)",
                "CREATE TABLE more (id INT)");
        sides.both("CREATE VIEW v AS SELECT id, v FROM t");

        sides.verify("--table", "v", "--repair").exits(1).says("1 missing, 1 extra", "the target is a view");
        sides.verify("--repair")
                .exits(1)
                .says(
                        "the table is missing in the target",
                        "the table is only in the target",
                        "column old is missing in the target",
                        "column new is missing in the source",
                        "a view on both sides");
        assertThat(sides.inTarget("SELECT CONCAT(v, new) FROM b.t")).containsExactly("15");
        sides.verify("--table", "t", "--ignore-column", "old,t.new").exits(0);
        sides.source("UPDATE t SET v = 3", "INSERT INTO t VALUES (2, 4, 0)");
        sides.verify("--table", "t", "--ignore-column", "old,new,v", "--repair").exits(0);
        assertThat(sides.inTarget("SELECT v FROM b.t ORDER BY id")).containsExactly("1", "4");
    }

    @Test
    void aSampleCoversTheSameRowsOnBothSides() throws IOException {
        sides.both("CREATE TABLE t (id INT PRIMARY KEY, v INT)", "INSERT INTO t SELECT n, 0 FROM " + numbers(4000));

        JsonNode rows = sides.verify("--sample", "10%", "--format", "json")
                .exits(0)
                .json()
                .at("/checks/0/rows");

        assertThat(rows.get("source").asInt())
                .isBetween(200, 600)
                .isEqualTo(rows.get("target").asInt());
        sides.target("UPDATE t SET v = 1");
        sides.verify("--sample", "10").exits(1).says("a sample of 10% of the rows");
    }
}
