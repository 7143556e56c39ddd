package io.shardline.it.load;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.util.HexFormat;
import java.util.List;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.params.provider.Arguments;

/** Files for {@link LoadDataIT}, with the clauses that load them. */
final class SampleFiles {
    record Sample(String clauses, byte[] file) {}

    private SampleFiles() {}

    /** Each has an sql_mode, clauses with a place for the table's name, and the file's text. */
    static Stream<Arguments> files() {
        String csv = "FIELDS TERMINATED BY ',' OPTIONALLY ENCLOSED BY '\"' ";
        String some = " (id, name, kind, born)";
        String faulty = """
                1\ttoo long a name\tx\t1e9\tz\t2026-13-01\t\t
                2\t\\N\t\\N\t\\N\t\\N\t\\N\t\\N\t\\N
                3\tshort
                4\tlong\t1\t1\ta\t2026-01-01\tr\to\textra
                1\tagain\t1\t1\ta\t2026-01-01\tr\to
                """;
        return Stream.of(
                Arguments.of(
                        "",
                        "INTO TABLE %s",
                        "1\tAna\t-5\t1.255\tb\t2026-01-02\t\\0\\\\'\té\n2\t张伟\t007\t\\N\t1\t20260103\t🙂\t"),
                Arguments.of("", "INTO TABLE %s", ""),
                Arguments.of("", "INTO TABLE %s", faulty),
                Arguments.of("", "IGNORE INTO TABLE %s", "5\n\n6\t\n"),
                Arguments.of("NO_ZERO_DATE,STRICT_ALL_TABLES", "INTO TABLE %s", faulty),
                Arguments.of(
                        "",
                        "REPLACE INTO TABLE %s" + some,
                        "1\ta\ta\t2026-01-01\n2\t\\N\tb\t2026-01-01\n1\tb\ta\t2026-01-01\tx\n"),
                Arguments.of("STRICT_TRANS_TABLES", "REPLACE INTO TABLE %s" + some, "1\ta\ta\t2026-01-01\n2\tb\n"),
                Arguments.of(
                        "STRICT_TRANS_TABLES",
                        "REPLACE INTO TABLE %s" + some,
                        "1\ta\ta\t2026-01-01\n2\t\\N\ta\t2026-01-01\n"),
                Arguments.of(
                        "STRICT_TRANS_TABLES",
                        "REPLACE INTO TABLE %s" + some,
                        "1\ta\ta\t2026-01-01\n2\ta\ta\t2026-01-01\n3\tmuch too long\ta\t2026-01-01\n"),
                Arguments.of(
                        "",
                        "INTO TABLE %s " + csv + "LINES TERMINATED BY '\\r\\n' IGNORE 1 LINES" + some,
                        "id,name,kind,born\r\n1,\"a,\"\"b\",a,2026-01-01\r\n2,\"x\r\ny\",\"b\",\"2026-01-02\"\r\n3,\"NULL\",NULL,2026-01-03"),
                Arguments.of("", "INTO TABLE %s LINES STARTING BY '>>' (id, name)", "no\n>>1\ta\nskip>>2\tb\n"),
                Arguments.of("", "INTO TABLE %s FIELDS TERMINATED BY '，' (id, name)", "1，张\n2，伟\n"),
                Arguments.of("", "INTO TABLE %s CHARACTER SET latin1 (id, name, raw, old)", "1\té\té\té\n"),
                Arguments.of(
                        "",
                        "INTO TABLE %s (@a, name, @B) SET id = @A, n = NULLIF(@b, ''), born = '2026-01-01' + INTERVAL id DAY, kind = 'a'",
                        "1\tx\t\n2\ty\t5\n3\tz\n"),
                Arguments.of(
                        "",
                        "INTO TABLE %s (@a, @b) SET id = @a * 10, name = CONCAT(@b, id)",
                        "1\té\n2\t\\N\n3\tx\n4\ty\n"),
                Arguments.of(
                        "",
                        "INTO TABLE %s (id, name, n, price) SET name = UPPER(name), n = n * 2 + id, price = price / 3, old = name",
                        "1\tana\t4\t10.01\n2\tbo\t\\N\t1\n"),
                Arguments.of("", "INTO TABLE %s SET old = 'set'", "1\ta\t1\t1\ta\t2026-01-01\tr\n"),
                Arguments.of("NO_BACKSLASH_ESCAPES,ANSI_QUOTES", "INTO TABLE %s" + some, "1\t\\N\\'\ta\t2026-01-01\n"),
                Arguments.of("", "INTO TABLE %s FIELDS ENCLOSED BY 'ab'", "1\n"),
                Arguments.of("", "INTO TABLE missing_%s", "1\n"));
    }

    /** For the table {@code fields}. Every GBK character is whole, since servers differ in how they skip broken ones. */
    static Sample random(Random random) {
        List<String> fieldEnds = List.of(",", "||", "\t", "\n");
        List<String> lineEnds = List.of("\n", "\r\n", "|\n", "");
        List<String> pieces = List.of(
                "a",
                "N",
                "NULL",
                ",",
                "|",
                "\t",
                "\n",
                "\r",
                "\"",
                "\"",
                "\\",
                "\\N",
                "'",
                ">",
                "\0",
                "\u00d5\\",
                "\u00b0|",
                "\u00d5a");
        String fieldEnd = pick(random, fieldEnds);
        String lineEnd = pick(random, lineEnds);
        String clauses =
                "INTO TABLE fields CHARACTER SET %s FIELDS TERMINATED BY %s ENCLOSED BY %s ESCAPED BY %s LINES STARTING BY %s TERMINATED BY %s IGNORE %d LINES (@x, b, @y) SET a = @x, c = @y"
                        .formatted(
                                pick(random, List.of("gbk", "binary")),
                                hex(fieldEnd),
                                hex(pick(random, List.of("", "\"", "\""))),
                                hex(pick(random, List.of("", "\\", "\\", "\""))),
                                hex(pick(random, List.of("", "", "", ">"))),
                                hex(lineEnd),
                                random.nextInt(4) / 3);
        String file = IntStream.range(0, random.nextInt(50))
                .mapToObj(i -> pick(
                        random,
                        List.of(fieldEnd, lineEnd, pick(random, pieces), pick(random, pieces), pick(random, pieces))))
                .collect(Collectors.joining());
        String end = pick(random, List.of("zz", "zz" + lineEnd, "zz\"", "zz\\"));
        return new Sample(clauses, (file + end).getBytes(ISO_8859_1));
    }

    private static String pick(Random random, List<String> choices) {
        return choices.get(random.nextInt(choices.size()));
    }

    private static String hex(String text) {
        return "x'" + HexFormat.of().formatHex(text.getBytes(ISO_8859_1)) + "'";
    }
}
