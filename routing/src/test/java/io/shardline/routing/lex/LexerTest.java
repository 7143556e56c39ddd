package io.shardline.routing.lex;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.shardline.protocol.CharacterSet;
import io.shardline.protocol.SqlException;
import java.util.HexFormat;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class LexerTest {
    private static final ServerVersion MARIADB = ServerVersion.parse("5.5.5-10.11.19-MariaDB-log");
    private static final Dialect PLAIN = new Dialect(CharacterSet.UTF8MB4, Set.of(), MARIADB);

    @ParameterizedTest
    @CsvSource(delimiterString = " => ", quoteCharacter = '~', textBlock = """
            41--1                          => INTEGER:41 SYMBOL:- SYMBOL:- INTEGER:1
            41-- 1                         => INTEGER:41
            4//**/2 # rest                 => INTEGER:4 SYMBOL:/ INTEGER:2
            1.5 .5 1. 1e3 1.e-3            => DECIMAL:1.5 DECIMAL:.5 DECIMAL:1. DOUBLE:1e3 DOUBLE:1.e-3
            1a 1e 0xZ 0X1 0b2              => WORD:1a WORD:1e WORD:0xZ WORD:0X1 WORD:0b2
            t.1e3 `t`.5a                   => WORD:t SYMBOL:. WORD:1e3 QUOTED_NAME:`t` SYMBOL:. WORD:5a
            0x1F X'1f' 0b01 b'1'           => HEX:0x1F HEX:X'1f' BITS:0b01 BITS:b'1'
            N'a' _utf8'b' "c"              => WORD:N STRING:'a' WORD:_utf8 STRING:'b' STRING:"c"
            'a''b\\';' `c``d\\`            => STRING:'a''b\\';' QUOTED_NAME:`c``d\\`
            @a.b @'c d' @@session . x      => USER_VARIABLE:@a.b USER_VARIABLE:@'c d' SYSTEM_VARIABLE:@@session . x
            a<=>?:=->>||                   => WORD:a SYMBOL:<=> PARAMETER:? SYMBOL::= SYMBOL:->> SYMBOL:||
            a/*!b*/c                       => WORD:a WORD:b WORD:c
            /*!50000 a */ /*!50700 b */    => WORD:a
            /*M!50700 a*/ /*M!110000 b*/   => WORD:a
            /*!99999 /* x */ y */ é        => WORD:é
            """)
    void splitsWhereTheServerDoes(String sql, String expected) {
        assertThat(describe(Lexer.lex(sql, PLAIN))).isEqualTo(expected);
    }

    @ParameterizedTest
    @ValueSource(strings = {"'open", "`open", "/* open", "/*! open", "x'1'", "x'1g'", "b'2'", "1.e(2)", "'a\\'"})
    void refusesWhatIsNotClosedOrNotALiteral(String sql) {
        assertThatThrownBy(() -> Lexer.lex(sql, PLAIN))
                .isInstanceOfSatisfying(
                        SqlException.class, e -> assertThat(e.code()).isEqualTo(1064));
    }

    @Test
    void modesChangeQuotes() {
        Dialect dialect =
                new Dialect(CharacterSet.UTF8MB4, SqlMode.parse("ANSI_QUOTES,NO_BACKSLASH_ESCAPES,OTHER"), MARIADB);

        assertThat(describe(Lexer.lex("'a\\' \"b\"", dialect))).isEqualTo("STRING:'a\\' QUOTED_NAME:\"b\"");
    }

    @Test
    void mySqlRunsItsOwnVersionedCommentsAndNotMariaDbs() {
        Dialect mySql = new Dialect(CharacterSet.UTF8MB4, Set.of(), ServerVersion.parse("8.4.2"));

        assertThat(describe(Lexer.lex("/*!80000 a */ /*!90000 b */ /*M! c */", mySql)))
                .isEqualTo("WORD:a");
    }

    @Test
    void executableCommentsLeaveTextThatEveryServerReadsAlike() {
        Tokens tokens = Lexer.lex("a /*!50000 b */ /*!99999 c */ /* d */ e", PLAIN);

        assertThat(tokens.source(0, 3).replaceAll(" +", " ")).isEqualTo("a b /* d */ e");
    }

    @Test
    void aNoBreakSpaceSeparatesWordsInLatin1() {
        Dialect latin1 = new Dialect(CharacterSet.LATIN1, Set.of(), MARIADB);

        assertThat(describe(Lexer.lex("FROM\u00a0t".getBytes(ISO_8859_1), 0, latin1)))
                .isEqualTo("WORD:FROM WORD:t");
    }

    @Test
    void statementsEndAtASemicolonAndTrailingOnesStartNoOther() {
        Tokens first = Lexer.lex("a ';'; b ; ; ", PLAIN);
        Tokens second = Lexer.lex(first.text(), first.nextStatement(), PLAIN);

        assertThat(describe(first)).isEqualTo("WORD:a STRING:';'");
        assertThat(describe(second)).isEqualTo("WORD:b");
        assertThat(second.nextStatement()).isEqualTo(-1);
    }

    @Test
    void decodesLiterals() {
        Tokens tokens = Lexer.lex("'\\0\\n\\Z\\%\\q''' 0x141 b'100000001' x''", PLAIN);

        assertThat(IntStream.range(0, 4).mapToObj(i -> HexFormat.of().formatHex(tokens.stringValue(i))))
                .containsExactly("000a1a5c257127", "0141", "0101", "");
    }

    @Test
    void readsHints() {
        Tokens tokens = Lexer.lex("/* Shardline: reads = Primary */ SELECT '/* shardline: a=b */'", PLAIN);

        assertThat(tokens.hint("reads")).isEqualTo("primary");
        assertThat(tokens.hint("a")).isNull();
    }

    private static String describe(Tokens tokens) {
        return IntStream.range(0, tokens.count())
                .mapToObj(i -> tokens.kind(i) + ":" + tokens.source(i, i + 1))
                .collect(Collectors.joining(" "));
    }
}
