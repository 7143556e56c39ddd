package io.shardline.it.random;

import java.util.Collections;
import java.util.List;
import java.util.stream.IntStream;

/**
 * A column's name and type, and a few awkward values for it: so few that joins and conditions find rows.
 *
 * @param type empty for a computed value, which may not fit the column that it came from
 */
record Domain(String name, String type, Family family, List<String> literals) {
    private static final String WORDS = "'apple';'Banana';'cherry';'Émile';'10';'9';'';'it''s';'b\\\\c'";
    private static final String SPELLINGS = "'a';'A';'a ';'á';'a\\t';'';' ';'ß';'s';'Z';'张';'🙂';'🙃'";
    private static final int IDS = 30;

    static final Domain ID = numbered("id", "INT", Family.NUMBER, "%d");
    static final Domain CODE = numbered("code", "VARCHAR(12)", Family.SPELLED, "'c%d'", "'C%d'", "'ç%d '");
    static final Domain NUM = of("num", "INT", Family.NUMBER, "1;2;3;0;5;7;-1");
    static final Domain WORD = of("word", "VARCHAR(8)", Family.WORD, WORDS);
    /** No fractions: looking one up in an integer index warns, and comparing it in a scan does not. */
    static final Domain DIGITS = of("digits", "VARCHAR(8)", Family.WORD, "'1';'01';'2';'+2';'3';'7';'-1'");

    static final Domain BIG =
            of("big", "BIGINT", Family.WIDE, "1;2;5;-9223372036854775807;9007199254740993;9007199254740992");
    static final Domain DOUBLE = of("dbl", "DOUBLE", Family.REAL, "1e0;0e0;5e-1;3e0;-125e-3;-10245e-1");

    /** The types that a shard key or a global index can have. */
    static final List<Domain> KEYS = List.of(
            NUM,
            of("small", "SMALLINT", Family.NUMBER, "1;2;3;4;8;12"),
            BIG,
            of("huge", "BIGINT UNSIGNED", Family.WIDE, "1;0;3;7;9223372036854775808;18446744073709551615"),
            of("money", "DECIMAL(12,2)", Family.NUMBER, "1.00;2.00;0.01;-10.50;0.00;9.99;3.00"),
            of("ci", "VARCHAR(8)", Family.SPELLED, SPELLINGS),
            of("uca", "VARCHAR(8) COLLATE utf8mb4_unicode_ci", Family.SPELLED, SPELLINGS + ";'ss'"),
            of("cs", "VARCHAR(8) COLLATE utf8mb4_bin", Family.SPELLED, SPELLINGS),
            of("latin", "VARCHAR(8) CHARSET latin1", Family.SPELLED, "'a';'A ';'ä';'å';'Z';'ü';'y';'s'"),
            WORD,
            of("fixed", "CHAR(8) CHARSET latin1", Family.WORD, WORDS),
            DIGITS,
            of("bytes", "VARBINARY(4)", Family.BINARY, "x'61';x'';x'00';x'20';x'6100';x'ff';x'275c'"),
            of("dy", "DATE", Family.DATE, "'2026-02-01';'2026-01-31';'2026-03-01';'2026-10-01';'1999-12-31'"),
            of(
                    "dt",
                    "DATETIME(3)",
                    Family.DATE,
                    "'2026-02-01 00:00:00';'2026-02-01 00:00:00.001';'2026-01-31 23:59:59.999';'2026-03-01 00:00:00';"
                            + "'2027-06-15 12:30:00'"));

    static final List<Domain> OTHERS = List.of(
            of("tiny", "TINYINT", Family.WIDE, "1;0;2;-128;127"),
            of("fine", "DECIMAL(12,5)", Family.NUMBER, "1.00000;0.00001;0.50000;-1.00000;2.00000"),
            of("wide", "DECIMAL(50,25)", Family.WIDE, "1.0;-1.5;0.0000000000000000000000001;99999999999999999999.9"),
            DOUBLE,
            of("flt", "FLOAT", Family.REAL, "1e0;0e0;125e-3;-25e-1;3e0"),
            of("rough", "FLOAT", Family.ROUGH, "1e-1;16777216e0;16777218e0;-33e-1;1e-20"),
            of("scaled", "FLOAT(7,2)", Family.ROUGH, "22e-1;-11e-1;7e-2;99999e-2"),
            of("extreme", "DOUBLE", Family.ROUGH, "1e-1;-1e300;1e-300;30000000000000004e-17;3e-1;1e15"),
            of("txt", "TEXT", Family.WORD, "'apple';'note';'Zebra';'张';'';'" + "long ".repeat(30) + "end'"),
            of("memo", "TEXT COLLATE utf8mb4_unicode_520_ci", Family.SPELLED, SPELLINGS),
            of("blb", "BLOB", Family.BINARY, "x'61';x'';x'41';x'6120';x'80'"),
            // Summer time ends between the first two in AutumnZone, so there the earlier one reads later.
            of(
                    "ts",
                    "TIMESTAMP",
                    Family.TIMESTAMP,
                    "'2026-10-25 00:45:00';'2026-10-25 01:15:00';'2026-02-01 00:00:00';'1980-01-01 00:00:00'"),
            of("tm", "TIME(2)", Family.TIME, "'09:00:00';'-838:00:00';'-00:00:00.50';'00:00:00';'100:00:00'"),
            of("yr", "YEAR", Family.YEAR, "2026;1901;1999;2155"),
            of("en", "ENUM('cherry','apple','','9')", Family.MEMBER, "'cherry';'apple';'';'9'"),
            of("st", "SET('note','apple','w')", Family.MEMBER, "'note';'';'apple';'note,w';'w'"),
            of("bits", "BIT(10)", Family.BIT, "1;0;2;65;256;1023"),
            of("doc", "JSON", Family.JSON, "'{\"a\": 1}';'{\"a\": \"x\", \"b\": [1, 2]}';'[]';'null';'{\"a\": 2}'"));

    private static Domain of(String name, String type, Family family, String literals) {
        return new Domain(name, type, family, List.of(literals.split(";", -1)));
    }

    private static Domain numbered(String name, String type, Family family, String... spellings) {
        List<String> literals = IntStream.rangeClosed(1, IDS)
                .mapToObj(number -> spellings[number % spellings.length].formatted(number))
                .toList();
        return new Domain(name, type, family, literals);
    }

    Domain computed() {
        return computed(family);
    }

    Domain computed(Family result) {
        return new Domain(name, "", result, literals);
    }

    boolean isInteger() {
        return type.contains("INT");
    }

    /** TEXT, BLOB and JSON take neither a plain index nor a plain default. */
    boolean isLarge() {
        return type.matches("(TEXT|BLOB|JSON).*");
    }

    /** Whether the two compare without a warning, which a write would turn into an error on the rows it looks at. */
    boolean comparesWith(Domain other) {
        return meets(other) || other.meets(this);
    }

    /** Of two case-insensitive collations of one character set, neither gives way. */
    private boolean collationsClash(Domain other) {
        List<String> names = List.of(name, other.name);
        return !Collections.disjoint(names, List.of("uca", "memo"))
                && Collections.disjoint(names, List.of("cs", "latin", "fixed"));
    }

    private boolean meets(Domain other) {
        return switch (family) {
            case NUMBER -> other.family.isExact() || other.family == Family.REAL || other.equals(DIGITS);
            case WORD, SPELLED -> other.family.isText() && (name.equals(other.name) || !collationsClash(other));
            case MEMBER -> name.equals(other.name) || other.name.equals(WORD.name);
            case ROUGH -> name.equals(other.name);
            case JSON -> false;
            default -> family == other.family;
        };
    }
}
