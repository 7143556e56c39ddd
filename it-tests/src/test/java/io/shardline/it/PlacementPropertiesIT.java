package io.shardline.it;

import static org.assertj.core.api.Assertions.assertThat;

import io.shardline.it.differential.Comparison;
import io.shardline.it.differential.Verdict;
import io.shardline.it.harness.Reply;
import io.shardline.it.harness.TestCluster;
import io.shardline.it.harness.TestRules;
import io.shardline.it.harness.WireClient;
import io.shardline.local.DatabaseServer;
import java.io.IOException;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.sql.SQLException;
import java.time.LocalDateTime;
import java.time.format.DateTimeFormatter;
import java.util.List;
import java.util.Locale;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.Combinators;
import net.jqwik.api.EdgeCasesMode;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.PropertyDefaults;
import net.jqwik.api.Provide;
import net.jqwik.api.lifecycle.AfterContainer;
import net.jqwik.api.lifecycle.BeforeContainer;
import net.jqwik.api.statistics.Statistics;

/**
 * However two keys are spelled, a row stored under one is found by the other exactly when the server says so. Tables are
 * in eight parts, so a misplaced row is nearly always missed.
 */
@PropertyDefaults(tries = 150, edgeCases = EdgeCasesMode.NONE)
class PlacementPropertiesIT {
    private static final String SEED = "1";
    private static final List<String> NUMBERS = List.of("TINYINT", "INT UNSIGNED", "BIGINT", "DECIMAL(6,2)");
    private static final List<String> STRINGS = List.of(
            "VARCHAR(3) COLLATE utf8mb4_general_ci",
            "VARCHAR(3) COLLATE utf8mb4_unicode_ci",
            "CHAR(3) COLLATE utf8mb4_bin",
            "VARCHAR(3) COLLATE latin1_swedish_ci",
            "VARBINARY(3)");
    private static final List<String> MOMENTS = List.of("DATE", "DATETIME", "DATETIME(3)");
    private static final TestCluster cluster = new TestCluster();

    private static WireClient proxy;
    private static WireClient reference;

    /** Two spellings of one value, or of two that are close. */
    record Keys(String type, String stored, String sought) {}

    @BeforeContainer
    static void createTables() throws IOException {
        List<String> types =
                Stream.of(NUMBERS, STRINGS, MOMENTS).flatMap(List::stream).toList();
        String tables = types.stream()
                .map(type -> "  " + table(type) + ": {layout: eight, key: k}\n")
                .collect(Collectors.joining());
        int port = cluster.proxy(TestRules.fourShards("""
                layouts:
                  eight: {function: hash, shards: [s0, s1, s2, s3], tables-per-shard: 2}
                tables:
                """ + tables)).port();
        cluster.reference().execute("CREATE SCHEMA shop");
        proxy = new WireClient(port, TestCluster.APP, "shop");
        reference = new WireClient(cluster.reference().port(), DatabaseServer.ADMIN, "shop");
        // Outside strict mode a server rounds, clamps and truncates what it stores.
        assertSame("SET sql_mode = ''");
        for (String type : types) {
            assertSame("CREATE TABLE " + table(type) + " (k " + type + ")");
        }
    }

    @AfterContainer
    static void stop() throws IOException, SQLException {
        proxy.close();
        reference.close();
        cluster.close();
    }

    private static String table(String type) {
        return "of_" + type.replaceAll("\\W", "").toLowerCase(Locale.ROOT);
    }

    @Property(seed = SEED)
    void numbers(@ForAll("numberKeys") Keys keys) throws IOException {
        assertFoundAsOnOneServer(keys);
    }

    @Property(seed = SEED)
    void strings(@ForAll("stringKeys") Keys keys) throws IOException {
        assertFoundAsOnOneServer(keys);
    }

    @Property(seed = SEED)
    void moments(@ForAll("momentKeys") Keys keys) throws IOException {
        assertFoundAsOnOneServer(keys);
    }

    private static void assertFoundAsOnOneServer(Keys keys) throws IOException {
        String table = table(keys.type);
        assertSame("BEGIN");
        try {
            assertSame("INSERT INTO " + table + " VALUES (" + keys.stored + ")");
            Reply found = assertSame("SELECT k FROM " + table + " WHERE k = " + keys.sought);
            Statistics.collect(found instanceof Reply.Rows rows && !rows.rows().isEmpty() ? "equal key" : "other key");
            Statistics.coverage(coverage -> coverage.check("equal key").percentage(share -> share > 20));
        } finally {
            assertSame("ROLLBACK");
        }
    }

    private static Reply assertSame(String sql) throws IOException {
        Reply wanted = reference.query(sql);
        assertThat(Comparison.judge(proxy.query(sql), wanted, false)).as(sql).isEqualTo(Verdict.SAME);
        return wanted;
    }

    @Provide
    Arbitrary<Keys> numberKeys() {
        Arbitrary<BigDecimal> values = Arbitraries.oneOf(
                Arbitraries.integers().between(-140, 270).map(BigDecimal::valueOf),
                Arbitraries.longs().map(BigDecimal::valueOf),
                Arbitraries.longs().between(-3000, 3000).map(units -> BigDecimal.valueOf(units * 5, 3)));
        return keys(
                NUMBERS,
                values,
                value -> Arbitraries.of(value, value.setScale(0, RoundingMode.HALF_UP), value.setScale(4))
                        .flatMap(near -> Arbitraries.of("%s", "'%s'", "' %s '", "%se0", "'%se0'", "'%sx'")
                                .map(template -> template.formatted(near.toPlainString()))));
    }

    @Provide
    Arbitrary<Keys> stringKeys() {
        List<List<String>> lookalikes = List.of(
                List.of("a", "A", "á", "Å", "a\u0301"),
                List.of("ß", "s", "ss", "S"),
                List.of("æ", "ae", "Æ"),
                List.of("", " ", "\\t", "\\0"),
                List.of("🙂", "🙃", "?", "中"));
        return keys(
                STRINGS,
                Arbitraries.of(lookalikes).list().ofMaxSize(3),
                letters -> Combinators.combine(
                                letters.stream().map(Arbitraries::of).toList())
                        .as(chosen -> String.join("", chosen))
                        .flatMap(text -> Arbitraries.of("'%s'", "'%s '", "_utf8mb4'%s'")
                                .map(template -> template.formatted(text))));
    }

    @Provide
    Arbitrary<Keys> momentKeys() {
        Arbitrary<LocalDateTime> values = Combinators.combine(
                        Arbitraries.integers().between(-20_000, 14_000),
                        Arbitraries.of(0L, 0L, 0L, -1L, -500L, -500_000L, 6_052_000_000L))
                .as((days, micros) ->
                        LocalDateTime.of(2026, 1, 1, 0, 0).plusDays(days).plusNanos(micros * 1000));
        return keys(
                MOMENTS,
                values,
                value -> Arbitraries.of(
                                "''uuuu-MM-dd''",
                                "''uuuu-MM-dd HH:mm:ss.SSSSSS''",
                                "''uuuu/M/d H:m:s''",
                                "''uu-MM-dd'T'HH:mm:ss''",
                                "uuuuMMdd",
                                "uuuuMMddHHmmss",
                                "''uuuuMMddHHmmss.SSS''",
                                "'TIMESTAMP' ''uuuu-MM-dd HH:mm:ss.SSS''")
                        .map(pattern -> DateTimeFormatter.ofPattern(pattern).format(value)));
    }

    private static <T> Arbitrary<Keys> keys(
            List<String> types, Arbitrary<T> values, Function<T, Arbitrary<String>> spellings) {
        return values.map(spellings)
                .flatMap(spelling -> Combinators.combine(Arbitraries.of(types), spelling, spelling)
                        .as(Keys::new));
    }
}
