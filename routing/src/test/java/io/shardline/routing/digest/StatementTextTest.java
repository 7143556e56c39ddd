package io.shardline.routing.digest;

import static org.assertj.core.api.Assertions.assertThat;

import io.shardline.protocol.CharacterSet;
import io.shardline.routing.lex.Dialect;
import io.shardline.routing.lex.Lexer;
import io.shardline.routing.lex.ServerVersion;
import io.shardline.routing.lex.SqlMode;
import io.shardline.routing.lex.Tokens;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class StatementTextTest {
    private static final ServerVersion MARIADB = ServerVersion.parse("10.11.19-MariaDB");

    private static Tokens lex(String sql, SqlMode... modes) {
        return Lexer.lex(sql, new Dialect(CharacterSet.UTF8MB4, Set.of(modes), MARIADB));
    }

    @ParameterizedTest
    @CsvSource(delimiterString = " => ", quoteCharacter = '~', textBlock = """
            SELECT a,COUNT(*) FROM d . t WHERE b='x'           => SELECT a, COUNT(*) FROM d.t WHERE b = ?
            SELECT "x", 1.5, 1e3, 0x41, x'41', b'1', _latin1'x' => SELECT ?, ?, ?, ?, ?, ?, _latin1 ?
            SELECT a - 1, (a) -1, b = -1 ORDER BY 2 LIMIT 5    => SELECT a - ?, (a) - ?, b = ? ORDER BY ? LIMIT ?
            SELECT /* card 4111 */ 1 AS 'x' -- mail            => SELECT ? AS ?
            SELECT /*! 7, */ /*!999999 'x', */ a               => SELECT ?, a
            DO a IN(1) OR (b, c) IN ((1, 2), (3, -4))          => DO a IN (...) OR (b, c) IN (...)
            INSERT t VALUES (1, 'a'), (2, NULL), (3, NOW())    => INSERT t VALUES (?, ?), ..., (?, NOW())
            PREPARE s FROM 'SELECT 5'                          => PREPARE s FROM ?
            CREATE USER u IDENTIFIED BY hunter2                => CREATE USER u IDENTIFIED ...
            SET PASSWORD = `hunter2`                           => SET PASSWORD ...
            """)
    void aShapeHasNoValuesAndNoComments(String sql, String shape) {
        assertThat(StatementText.shape(lex(sql), 100)).isEqualTo(shape);
    }

    @ParameterizedTest
    @CsvSource(delimiterString = " => ", quoteCharacter = '~', textBlock = """
            SELECT  a,'é' /* c */ FROM t WHERE b=-1        => SELECT a,'é' FROM t WHERE b=-1
            SELECT 1 FROM t WHERE 'x' = Password_hash      => SELECT ? FROM t WHERE ? = Password_hash
            SELECT AES_ENCRYPT(a, 'key')                   => SELECT AES_ENCRYPT(a, ?)
            PREPARE s FROM 'ALTER USER u IDENTIFIED BY x'  => PREPARE s FROM ?
            """)
    void valuesAreKeptUnlessOneMayBeASecret(String sql, String text) {
        assertThat(StatementText.withValues(lex(sql), 100)).isEqualTo(text);
    }

    @Test
    void nothingEndsTheLineOrSteersATerminal() {
        Tokens statement = lex("SELECT\n`a\n# Time:`, \"b\r\033\", 'c;\n', _binary'\0\033'", SqlMode.ANSI_QUOTES);
        assertThat(StatementText.withValues(statement, 100))
                .isEqualTo("SELECT `a\\n# Time:`, \"b\\r?\", 'c;\\n', _binary x'001b'");
        assertThat(StatementText.shape(statement, 100)).isEqualTo("SELECT `a\\n# Time:`, \"b\\r?\", ?, _binary ?");
    }

    @Test
    void longTextIsCutBetweenCharacters() {
        assertThat(StatementText.withValues(lex("SELECT 'a" + "😀".repeat(100_000) + "'"), 12))
                .isEqualTo("SELECT 'a😀...");
    }
}
