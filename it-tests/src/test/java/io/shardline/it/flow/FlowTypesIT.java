package io.shardline.it.flow;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.shardline.it.harness.TestCluster;
import io.shardline.local.Product;
import io.shardline.migration.copy.Feed;
import io.shardline.migration.copy.Flow;
import io.shardline.migration.copy.Throttle;
import io.shardline.migration.table.Dataset;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Every column type survives the copy and the stream, as a value and as a key. */
class FlowTypesIT {
    private static final String LENIENT =
            "SET sql_mode = 'NO_AUTO_VALUE_ON_ZERO,ALLOW_INVALID_DATES', time_zone = '+00:00'";

    private record Type(String sql, String... values) {}

    private static final List<Type> KEYS = List.of(
            new Type("TINYINT", "-128", "0", "127"),
            new Type("SMALLINT UNSIGNED", "0", "32768", "65535"),
            new Type("MEDIUMINT", "-8388608", "-1", "8388607"),
            new Type("INT(6) ZEROFILL", "0", "42", "4294967295"),
            new Type("BIGINT", "-9223372036854775808", "9223372036854775806", "9223372036854775807"),
            new Type("BIGINT UNSIGNED", "0", "18446744073709551614", "18446744073709551615"),
            new Type(
                    "DECIMAL(65,30)",
                    "-0.000000000000000000000000000001",
                    "12345678901234567890123456789012345.5",
                    "12345678901234567890123456789012345.500000000000000000000000000001"),
            new Type("DECIMAL(9,0)", "-999999999", "0", "1000"),
            new Type("FLOAT", "16777216", "1.1", "-3.402823e38"),
            new Type("DOUBLE", "0.1e0 + 0.2e0", "-1.2345678901234567e-300", "0.00000000000000012345678901234567"),
            new Type("BIT(1)", "0", "1"),
            new Type("BIT(64)", "0", "0x8000000000000001", "0xFFFFFFFFFFFFFFFF"),
            new Type("BIT(13)", "5", "256", "8191"),
            new Type("YEAR", "0", "1901", "2155"),
            new Type("DATE", "'0000-00-00'", "'2026-02-31'", "'2026-00-00'"),
            new Type("DATETIME", "'0000-00-00'", "'1000-01-01 00:00:01'", "'9999-12-31 23:59:59'"),
            new Type("DATETIME(3)", "'2026-03-29 02:30:00.001'", "'2026-03-29 02:30:00.002'", "'2026-03-29'"),
            new Type("TIMESTAMP(6)", "'0000-00-00'", "'2026-10-25 00:30:00.000001'", "'2026-10-25 01:30:00.000001'"),
            new Type("TIME", "'-838:59:59'", "'-01:02:03'", "'838:59:59'"),
            new Type("TIME(1)", "'-00:00:00.1'", "'-10:00:00.9'", "'00:00:00.1'"),
            new Type("TIME(6)", "'-00:00:00.000001'", "'-01:02:03.456789'", "'100:00:00.5'"),
            new Type("ENUM('z', '1', '')", "'not listed'", "'1'", "3"),
            new Type("SET('z', 'b', 'c')", "''", "'z,c'", "'b'"),
            new Type("CHAR(100)", "''", "'it''s \\\\ {?}'", "'😀'"),
            new Type("VARCHAR(20) CHARSET latin1", "_latin1 x'81E9FF'", "'a\\0b'", "'a '"),
            new Type("VARCHAR(20) CHARSET gbk", "_gbk x'955C'", "'中'", "'plain'"),
            new Type("CHAR(5) CHARSET utf16", "'a'", "'😀'", "_utf16 x'4142'"),
            new Type("VARCHAR(300) COLLATE utf8mb4_bin", "'a'", "'A'", "REPEAT('é', 300)"),
            new Type("BINARY(4)", "x''", "x'0100'", "x'FF202020'"),
            new Type("VARBINARY(4)", "x''", "x'00'", "x'0000'"));
    private static final List<Type> MARIADB_KEYS = List.of(
            new Type(
                    "UUID",
                    "'123e4567-e89b-12d3-a456-426655440000'",
                    "'f47ac10b-58cc-4372-a567-0e02b2c3d420'",
                    "'00000000-0000-0000-0000-000000000000'"),
            new Type("INET6", "'::'", "'2001:db8::'", "'::ffff:192.0.2.1'"),
            new Type("INET4", "'0.0.0.0'", "'192.0.2.0'", "'255.255.255.255'"));
    private static final List<Type> OTHERS = List.of(
            new Type("FLOAT(7,4)", "999.9999", "-0.0001"),
            new Type("TINYTEXT CHARSET latin1", "_latin1 x'80FF'", "''"),
            new Type("MEDIUMBLOB", "x'00FF27'", "REPEAT(x'5C00', 40000)"),
            new Type(
                    "JSON",
                    "'{\"a\": [1, 2.5, null], \"é\": \"😀\\\\n\"}'",
                    "'null'",
                    "JSON_OBJECT('price', 1.50, 'of \"it\"', JSON_ARRAY(0.1e0, 12345678901234567890.123456789))"),
            new Type("GEOMETRY", "ST_GeomFromText('LINESTRING(0 0, 1.5 1)')", "ST_GeomFromText('POINT(10 20)', 4326)"));

    @RegisterExtension
    final TestCluster cluster = new TestCluster();

    private List<Type> keyTypes() {
        return Stream.concat(
                        KEYS.stream(), cluster.db0().product() == Product.MARIADB ? MARIADB_KEYS.stream() : Stream.of())
                .toList();
    }

    @Test
    void valuesArriveUnchanged() throws Exception {
        cluster.setGlobal(cluster.db1(), "time_zone", "'+05:30'");
        List<Type> types = Stream.concat(keyTypes().stream(), OTHERS.stream()).toList();
        // The key comes last, so that the stream has to skip a value of every type to find it.
        String definition = IntStream.range(0, types.size())
                        .mapToObj(at -> "c" + at + " " + types.get(at).sql() + " NULL, ")
                        .collect(Collectors.joining())
                + "hidden INT INVISIBLE, twice INT AS (c0 * 2) STORED, half INT AS (c0 DIV 2) VIRTUAL,"
                + " touched TIMESTAMP(6) NULL DEFAULT NULL ON UPDATE CURRENT_TIMESTAMP(6), id INT AUTO_INCREMENT PRIMARY KEY";
        String columns =
                IntStream.range(0, types.size()).mapToObj(at -> "c" + at + ", ").collect(Collectors.joining());
        IntFunction<String> insert = id -> "INSERT INTO a.t (" + columns + "hidden, id) VALUES ("
                + types.stream()
                        .map(type -> (id % 4 < type.values().length ? type.values()[id % 4] : "NULL") + ", ")
                        .collect(Collectors.joining())
                + id + ", " + id + ")";
        try (Rig rig = new Rig(cluster)) {
            Dataset source = rig.table("db0", "a.t", definition);
            Dataset target = rig.table("db1", "b.t", definition);
            IntStream.range(0, 4).forEach(id -> cluster.db0().execute(LENIENT, insert.apply(id)));

            Flow flow = rig.copied(source, target);
            rig.assertEqual(flow, source, target);

            IntStream.range(4, 12).forEach(id -> cluster.db0().execute(LENIENT, insert.apply(id)));
            cluster.db0().execute(LENIENT, "UPDATE a.t SET hidden = 99 WHERE id < 2", "DELETE FROM a.t WHERE id >= 8");
            rig.assertEqual(flow, source, target);
            assertThat(cluster.db1().column("SELECT id FROM b.t ORDER BY id"))
                    .containsExactly("0", "1", "2", "3", "4", "5", "6", "7");
        }
    }

    @Test
    void everyTypeCanBeAKey() throws Exception {
        try (Rig rig = new Rig(cluster)) {
            List<Feed> feeds = new ArrayList<>();
            List<String> inserts = new ArrayList<>(List.of(LENIENT));
            for (Type type : keyTypes()) {
                String name = "t" + feeds.size() + "_" + type.sql().replaceAll("\\W", "");
                String definition = "k " + type.sql() + " NOT NULL, n INT NOT NULL, v INT, PRIMARY KEY (k, n)";
                feeds.add(new Feed(
                        rig.table("db0", "a." + name, definition), List.of(rig.table("db1", "b." + name, definition))));
                for (int at = 0; at < type.values().length; at++) {
                    inserts.add("INSERT INTO a." + name + " VALUES (" + type.values()[at] + ", 1, " + at + "), ("
                            + type.values()[at] + ", 2, " + at + ")");
                }
            }
            cluster.db0().execute(inserts.toArray(String[]::new));
            Flow flow = rig.flow(feeds.toArray(Feed[]::new));
            // Chunks of three rows end both within a value of k and between two.
            flow.start(new Throttle(79, Duration.ofSeconds(1), 4));

            for (String change : List.of(
                    "SELECT * FROM %s",
                    "UPDATE %s SET n = 3 WHERE n = 1", "DELETE FROM %s WHERE v = 1 AND n = 2", "DELETE FROM %s")) {
                cluster.db0()
                        .execute(Stream.concat(
                                        Stream.of(LENIENT),
                                        feeds.stream()
                                                .map(feed -> change.formatted(
                                                        feed.source().name())))
                                .toArray(String[]::new));
                for (Feed feed : feeds) {
                    rig.assertEqual(flow, feed.source(), feed.targets().get(0));
                }
            }
        }
    }

    /** MariaDB's JSON is text, and has none of these types. */
    @Test
    void valuesInJsonKeepTheirTypes() throws Exception {
        String definition = "id INT PRIMARY KEY, j JSON, at TIMESTAMP DEFAULT '2020-01-01' ON UPDATE CURRENT_TIMESTAMP";
        List<String> values = List.of(
                "DATE '2026-02-03'",
                "'2026-02-03'",
                "TIME '-31:02:03.5'",
                "TIMESTAMP '2026-02-03 04:05:06'",
                "2.5",
                "2.5e0",
                "1.50");
        String insert =
                "INSERT INTO a.t (id, j) VALUES (%d, JSON_OBJECT('a?', JSON_ARRAY(" + String.join(", ", values) + ")))";
        String types = IntStream.range(0, values.size())
                .mapToObj(at -> "JSON_TYPE(JSON_EXTRACT(j, '$.\"a?\"[" + at + "]'))")
                .collect(Collectors.joining(", ", "id, ", ""));
        try (Rig rig = new Rig(cluster)) {
            Dataset source = rig.table("db0", "a.t", definition);
            Dataset target = rig.table("db1", "b.t", definition);
            cluster.db0().execute(insert.formatted(1));
            Flow flow = rig.copied(source, target);
            cluster.db0().execute(insert.formatted(2));

            rig.assertEqual(flow, source, target);
            assertThat(rig.lines(target.parts(), types, "")).hasSize(2).isEqualTo(rig.lines(source.parts(), types, ""));
            if (cluster.db0().product() != Product.MARIADB) {
                cluster.db0().execute("UPDATE a.t SET j = JSON_ARRAY(x'FF')");
                assertThatThrownBy(() -> flow.catchUp(Rig.PATIENCE)).hasMessageContaining("holds a value of type BLOB");
            }
        }
    }

    @Test
    void aGeneratedValueThatWouldChangeStopsTheCopyAndTheStream() throws Exception {
        String definition = "id INT PRIMARY KEY, at TIMESTAMP NULL, day DATE AS (DATE(at)) STORED";
        try (Rig rig = new Rig(cluster)) {
            Dataset source = rig.table("db0", "a.t", definition);
            Dataset target = rig.table("db1", "b.t", definition);
            String insert = "INSERT INTO a.t (id, at) VALUES (%1$d, '2026-01-01 %1$d:00:00')";
            cluster.db0().execute("SET time_zone = '+08:00'", insert.formatted(12));
            Flow flow = rig.copied(source, target);

            cluster.db0().execute("SET time_zone = '+08:00'", insert.formatted(3));

            assertThatThrownBy(() -> flow.catchUp(Rig.PATIENCE)).hasMessageContainingAll("(day) would change", "id=3");
            flow.copyAgain();
            assertThatThrownBy(() -> rig.copied(source, target)).hasMessageContainingAll("(day) would change", "id=3");
        }
    }

    @Test
    void valuesMayNearlyFillAPacket() throws Exception {
        cluster.setGlobal(cluster.db1(), "max_allowed_packet", "4194304");
        String definition = "id INT PRIMARY KEY, b LONGBLOB, t LONGTEXT";
        try (Rig rig = new Rig(cluster)) {
            Dataset source = rig.table("db0", "a.t", definition);
            Dataset target = rig.table("db1", "b.t", definition);
            cluster.db0()
                    .execute("INSERT INTO a.t SELECT n, REPEAT(x'00FF', 1500000), REPEAT('中', 100000 + n) FROM "
                            + Rig.numbers(4));

            Flow flow = rig.copied(source, target);
            cluster.db0().execute("UPDATE a.t SET id = id + 10 WHERE id > 1");

            rig.assertEqual(flow, source, target);
        }
    }
}
