package io.shardline.it;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.base.Splitter;
import io.shardline.it.harness.Sql;
import io.shardline.it.harness.TestCluster;
import io.shardline.it.harness.TestProxy;
import io.shardline.it.harness.TestRules;
import io.shardline.protocol.ErrorCode;
import io.shardline.routing.placement.Collation;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Placement against the server's own idea of which values are equal, and of what it stores. */
class KeyTypesIT {
    @RegisterExtension
    static final TestCluster cluster = new TestCluster();

    private static final List<String> NUMBERS = values("""
            0 | 1 | 42 | -7 | 127 | 128 | -129 | 255 | 256 | 2147483648 | 9007199254740992 | 9007199254740993
            9223372036854775807 | -9223372036854775808 | 9223372036854775808 | 18446744073709551615
            18446744073709551616 | -99999999999999999999999 | 42.0 | 41.5 | 42.5 | -0.4 | -0.5 | 42.004 | 42.005 | .5
            4.2e1 | 425e-1 | 435e-1 | 1e2 | 1e19 | 0.1e0 | 42.005e0 | 9007199254740993e0 | -1e30 | '42' | '042' | ' 42 '
            '+42' | '42.5' | '-42.5' | '41.49' | '4.2e1' | '425e-1' | '42.' | '.5' | '42abc' | '42.5x' | '42 1' | '4e'
            '0x2A' | 'abc' | '' | '-0.4' | '9007199254740993' | '18446744073709551615' | '1e30' | '4' '2' | 0x2A | x'2A'
            b'101010' | _binary'42' | TRUE | FALSE | NULL | (43) | - -44""");
    private static final List<String> STRINGS = values("""
            'a' | 'A' | 'a ' | 'a      ' | 'a\\t' | 'a\\0' | ' a' | '' | ' ' | 'á' | 'Å' | 'ß' | 's' | 'ss' | 'æ' | 'ae'
            'ａ' | '€' | '?' | '中' | '🙂' | '🙃' | '𠀀' | '�' | 'abcd' | 'abcdef' | 'ABCD  x' | 'éééééé' | 'a' 'b' | N'á'
            _latin1 x'E1' | _utf8mb4'á' | _binary'A' | _binary'á' | x'61' | 0xC3A1 | x'FF' | x'6100' | 7 | '7' | '007'
            007 | -7 | 1.50 | '1.50' | .5 | 1e2 | 123456 | TRUE | NULL""");
    private static final List<String> DATES = values("""
            '2026-01-31' | '2026-01-31 23:59:59' | '2026-01-31 23:59:59.5' | '2026-01-31 23:59:59.9996'
            '2026-01-31 23:59:59.9999996' | '2026-02-01' | '2026-2-1 0:0:0' | '2026/02/01' | '2026-02-01T01:40:52'
            '2026-02-01 01:40' | '26-02-01' | '69-12-31' | '70-01-01' | '20260201' | '260201' | '260201014052'
            '20260201014052.5' | 20260201 | 260201 | 20260201014052 | 991231235959 | DATE '2026-02-01'
            TIMESTAMP '2026-02-01 01:40:52' | '2026-02-30' | '2026-00-10' | '0000-00-00' | '0001-01-01' | '1969-07-20'
            '9999-12-31 23:59:59' | '2026-02-01 junk' | '2026-13-01 01:02:03' | '2024-02-29' | 'never' | 0 | NULL""");

    private static Connection sharded;
    private static Connection single;

    @BeforeAll
    static void start() throws SQLException {
        TestProxy proxy = cluster.proxy(TestRules.fourShards("""
                layouts:
                  l: {function: hash, shards: [s0, s1, s2, s3], tables-per-shard: 2}
                tables:
                  t: {layout: l, key: k}
                """));
        sharded = proxy.connect();
        single = cluster.reference().connect();
        Sql.execute(single, "CREATE SCHEMA shop", "USE shop");
    }

    @AfterAll
    static void stop() throws SQLException {
        sharded.close();
        single.close();
    }

    private static List<String> values(String text) {
        return Splitter.onPattern("\\||\n").trimResults().splitToList(text);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {"TINYINT", "INT UNSIGNED NOT NULL", "BIGINT", "BIGINT UNSIGNED", "DECIMAL(6,2)", "DECIMAL(30)"})
    void numbers(String type) throws SQLException {
        compare(type, NUMBERS, "");
    }

    @ParameterizedTest
    @ValueSource(strings = {"DATE", "DATETIME NOT NULL", "DATETIME(3)"})
    void dates(String type) throws SQLException {
        compare(type, DATES, "");
    }

    @ParameterizedTest
    @ValueSource(strings = {"DATE", "DATETIME", "DATETIME(3)", "DATETIME(6)"})
    void datesUnderTheOtherTreatmentOfFractions(String type) throws SQLException {
        boolean mariaDb = Sql.value(single, "SELECT VERSION()").contains("MariaDB");
        compare(type, DATES.subList(0, 6), mariaDb ? "TIME_ROUND_FRACTIONAL" : "TIME_TRUNCATE_FRACTIONAL");
    }

    /** Every key collation that this server has. */
    static Stream<String> stringTypes() throws SQLException {
        return Stream.concat(
                Stream.of("BINARY(4)", "VARBINARY(4)", "CHAR(4) COLLATE utf8mb4_general_ci NOT NULL"),
                Sql.column(single, "SHOW COLLATION").stream()
                        .filter(Collation::isSupported)
                        .map(collation -> "VARCHAR(4) COLLATE " + collation));
    }

    @ParameterizedTest
    @MethodSource("stringTypes")
    void strings(String type) throws SQLException {
        compare(type, STRINGS, "");
    }

    /** In a lenient mode, where servers coerce the most. A row may be refused; every lookup must agree. */
    private static void compare(String type, List<String> values, String mode) throws SQLException {
        for (Connection side : List.of(sharded, single)) {
            Sql.execute(
                    side,
                    "SET sql_mode = '" + mode + "'",
                    "DROP TABLE IF EXISTS t",
                    "CREATE TABLE t (n INT, k " + type + ")",
                    "BEGIN");
        }
        int stored = 0;
        for (int row = 0; row < values.size(); row++) {
            String insert = "INSERT IGNORE INTO t VALUES (" + row + ", " + values.get(row) + ")";
            List<String> outcome = outcome(sharded, insert);
            if (!outcome.equals(List.of("error " + ErrorCode.UNPLACEABLE_ROW.code()))) {
                assertThat(outcome).as(insert).isEqualTo(outcome(single, insert));
                stored++;
            }
        }
        assertThat(stored).isGreaterThanOrEqualTo(values.size() / 2);

        List<String> lookups = new ArrayList<>(values);
        String spelling = type.contains("CHAR") || type.contains("BINARY") ? "CONCAT('0x', HEX(k))" : "QUOTE(k)";
        lookups.addAll(Sql.column(single, "SELECT DISTINCT " + spelling + " FROM t WHERE LENGTH(k) > 0"));
        for (String value : lookups) {
            String query = "SELECT n FROM t WHERE k <=> " + value;
            assertThat(outcome(sharded, query)).as(query).containsExactlyInAnyOrderElementsOf(outcome(single, query));
        }
        Sql.execute(sharded, "ROLLBACK");
        Sql.execute(single, "ROLLBACK");
    }

    private static List<String> outcome(Connection side, String sql) {
        try {
            return sql.startsWith("SELECT") ? Sql.column(side, sql) : List.of("rows " + Sql.update(side, sql));
        } catch (SQLException e) {
            return List.of("error " + e.getErrorCode());
        }
    }
}
