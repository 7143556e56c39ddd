package io.shardline.it.merge;

import java.util.List;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** A table {@code t}, sharded by {@code k}, with a column of each type and few, awkward values in each. */
public final class EveryType {
    static final int ROWS = 240;

    /** What a query may do with a column and still have only one right answer. */
    public enum Use {
        /** Equal values are spelled differently, so it can be a key but cannot be shown for a group. */
        KEY,
        SHOW,
        /** Its sums are also the same in any order. */
        ADD
    }

    public record Column(String name, String type, Use use, String values) {}

    private static final String VARIANTS = "'a';'A';'a ';'á';'a\\t';'';' ';'ß';'ss';'s';'Z';'张';'🙂';'🙃';'a b';'ab'";

    public static final List<Column> COLUMNS = List.of(
            new Column("tiny", "TINYINT", Use.ADD, "-128;-1;0;1;2;127"),
            new Column("big", "BIGINT", Use.ADD, "-9223372036854775807;-10;9;9007199254740993;9007199254740992"),
            new Column("huge", "BIGINT UNSIGNED", Use.ADD, "0;7;9223372036854775808;18446744073709551615"),
            new Column("filled", "INT(4) ZEROFILL", Use.KEY, "0;7;70;12345"),
            new Column("money", "DECIMAL(12,2)", Use.ADD, "-10.5;-0.01;0;0.01;9.99;10;1000000.33"),
            new Column("fine", "DECIMAL(12,5)", Use.ADD, "-1;0.00001;0.5;1;2"),
            new Column(
                    "wide",
                    "DECIMAL(60,30)",
                    Use.ADD,
                    "-1.5;0.000000000000000000000000000001;0;99999999999999999999.9"),
            new Column("flt", "FLOAT", Use.ADD, "-2.5;0;0.125;16777216;16777218"),
            new Column("flt2", "FLOAT(7,2)", Use.ADD, "-1.1;0.07;2.2;999.99"),
            new Column("dbl", "DOUBLE", Use.ADD, "-1024.5;-0.125;0;0.5;3;1099511627776"),
            new Column("extreme", "DOUBLE", Use.SHOW, "-1e300;-1e-300;1e-20;0.1;0.30000000000000004;1e15;1.5e20"),
            new Column("bits", "BIT(64)", Use.KEY, "0;1;65;256;18446744073709551614;18446744073709551615"),
            new Column("yr", "YEAR", Use.SHOW, "1901;2026;2155"),
            new Column("dy", "DATE", Use.SHOW, "'1000-01-01';'2026-02-28';'2026-10-01';'9999-12-31'"),
            new Column(
                    "tm", "TIME(2)", Use.SHOW, "'-838:00:00';'-9:00:00';'-0:00:00.5';'0:00:00';'99:00:00';'100:00:00'"),
            new Column("dt", "DATETIME(3)", Use.SHOW, "'2026-01-01';'2026-01-01 00:00:00.001';'1999-12-31 23:59:59'"),
            // Around the end of summer time in the test's zone, where 00:45 UTC reads later than 01:15 UTC.
            new Column(
                    "ts",
                    "TIMESTAMP NULL",
                    Use.SHOW,
                    "'2026-10-25 00:15:00';'2026-10-25 00:45:00';'2026-10-25 01:15:00';'1980-01-01'"),
            new Column("en", "ENUM('z','b','','a')", Use.SHOW, "'z';'b';'';'a'"),
            new Column("st", "SET('y','x','w')", Use.SHOW, "'';'y';'x';'y,w';'w'"),
            new Column("word", "CHAR(8)", Use.SHOW, "'apple';'Banana';'cherry';'Émile';'10';'9';''"),
            new Column("ci", "VARCHAR(8)", Use.KEY, VARIANTS),
            new Column("uca", "VARCHAR(8) COLLATE utf8mb4_unicode_ci", Use.KEY, VARIANTS),
            new Column("cs", "VARCHAR(8) COLLATE utf8mb4_bin", Use.KEY, VARIANTS),
            new Column("latin", "VARCHAR(8) CHARSET latin1", Use.KEY, "'a';'A ';'ä';'å';'z';'a\\t';'ü';'y'"),
            new Column("txt", "TEXT", Use.SHOW, "'note';'Zebra';REPEAT('long ', 40);'张'"),
            new Column("bytes", "VARBINARY(4)", Use.SHOW, "x'';x'00';x'0000';x'20';x'61';x'6100';x'ff'"),
            new Column("blb", "BLOB", Use.SHOW, "x'';x'41';x'61';x'6120';x'80'"));

    private EveryType() {}

    static List<String> statements() {
        Random random = new Random(1);
        String definitions =
                COLUMNS.stream().map(column -> column.name + " " + column.type).collect(Collectors.joining(", "));
        String rows = IntStream.rangeClosed(1, ROWS)
                .mapToObj(id -> COLUMNS.stream()
                        .map(column -> value(column, random))
                        .collect(Collectors.joining(", ", "(" + id + ", " + random.nextInt(40) + ", ", ")")))
                .collect(Collectors.joining(", "));
        return List.of(
                "SET time_zone = '+00:00'",
                "CREATE TABLE t (id INT NOT NULL, k INT NOT NULL, " + definitions
                        + ", PRIMARY KEY (k, id)) CHARSET utf8mb4 COLLATE utf8mb4_general_ci",
                "INSERT INTO t VALUES " + rows);
    }

    /** One of its values, or NULL. */
    public static String value(Column column, Random random) {
        String[] values = column.values.split(";", -1);
        return random.nextInt(8) == 0 ? "NULL" : values[random.nextInt(values.length)];
    }
}
