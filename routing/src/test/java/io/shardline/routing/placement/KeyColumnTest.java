package io.shardline.routing.placement;

import static io.shardline.routing.placement.Sql.MARIADB;
import static io.shardline.routing.placement.Sql.MYSQL;
import static io.shardline.routing.placement.Sql.column;
import static io.shardline.routing.placement.Sql.literal;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.shardline.config.RulesException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class KeyColumnTest {
    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            bigint          | 0                     | e220a8397b1dcdaf
            bigint          | 42                    | bdd732262feb6e95
            tinyint         | -7                    | 6c1e186443822970
            bigint          | 9223372036854775807   | 2a67d7552e039ea7
            bigint unsigned | 18446744073709551615  | d31226629dcfa915
            decimal(9,3)    | 42                    | bdd732262feb6e95
            decimal(9,3)    | 1.50                  | a44221c738acf2e2
            binary(8)       | 'abc'                 | 29e32c04ec3f9c30
            varchar(8)      | 'abc '                | 146fc2d31985f2fc
            date            | '2026-02-01'          | eda23337fe743461
            datetime(3)     | '2026-02-01 00:00:00' | eda23337fe743461
            int             | NULL                  | 0000000000000000
            """)
    void hashesNeverChange(String type, String value, String hash) {
        assertThat(column("k", type).stored(literal(value), MARIADB).hash())
                .isEqualTo(Long.parseUnsignedLong(hash, 16));
    }

    @ParameterizedTest
    @ValueSource(strings = {"0042", "'042'", "' 42 '", "42.0", "4.2e1", "'4' '2'", "- -42", "((42))", "0x2A", "N'42'"})
    void spellingsOfANumberAreOneKey(String spelling) {
        assertThat(column("k", "int").compared(literal(spelling), MARIADB)).isEqualTo(new Key.Whole(42));
    }

    @ParameterizedTest
    @ValueSource(strings = {"40 + 2", "(1) + (2)", "-'4'", "'a' COLLATE utf8mb4_bin", "k", "@v", "1e999", "TIME '1:2'"})
    void expressionsAreNotLiterals(String text) {
        assertThat(literal(text)).isNull();
    }

    @Test
    void textThatTheConnectionWouldConvertIsNotALiteral() {
        assertThat(literal("'é'", "ascii_bin")).isNull();
        assertThat(literal("'e'", "ascii_bin")).isNotNull();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            int        | '42abc'
            int        | x'2A'
            bigint     | 9007199254740993e0
            varchar(8) | 7
            varchar(8) | 'é'
            date       | '2026-02-30'
            date       | '0000-00-00'
            """)
    void doubtfulValuesMatchAnywhere(String type, String value) {
        assertThat(column("k", type).equalTo(literal(value), MARIADB).isAny()).isTrue();
    }

    @Test
    void mysqlMayCompareALongQuotedNumberAsADouble() {
        KeyColumn key = column("k", "bigint");
        assertThat(key.compared(literal("'9007199254740993'"), MYSQL)).isNull();
        assertThat(key.compared(literal("'9007199254740993'"), MARIADB)).isEqualTo(new Key.Whole(9007199254740993L));
    }

    @Test
    void mysqlRoundsAFractionThatMariaDbTruncates() {
        KeyColumn key = column("k", "datetime");
        Literal late = literal("'2026-01-31 23:59:59.5'");
        assertThat(key.stored(late, MYSQL)).isEqualTo(key.compared(literal("'2026-02-01'"), MYSQL));
        assertThat(key.stored(late, MARIADB)).isEqualTo(key.compared(literal("20260131235959"), MARIADB));
        assertThat(column("k", "date").stored(late, MYSQL)).isNull();
    }

    @Test
    void oneDoubtfulBoundSpoilsBetween() {
        assertThat(column("k", "varchar(8)")
                        .between(literal("'a'"), literal("5"), MARIADB)
                        .isAny())
                .isTrue();
    }

    @ParameterizedTest
    @ValueSource(strings = {"timestamp", "double", "text", "enum('a','b')", "bit(8)", "time"})
    void someTypesCannotBeKeys(String type) {
        assertThatThrownBy(() -> column("k", type))
                .isInstanceOf(RulesException.class)
                .hasMessageContaining("'k'");
    }

    @Test
    void storedWeightsGiveTheSameKeys() {
        KeyColumn restored = KeyColumn.of("k", "char(8)", Collation.fromBytes(Sql.ASCII_CI.toBytes()), true);
        assertThat(restored.comparesLike(column("k", "varchar(8)"))).isTrue();
        assertThat(restored.compared(literal("'abc'"), MARIADB).canonical()).isEqualTo("x'004100420043'");
    }
}
