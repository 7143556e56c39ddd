package io.shardline.routing;

import static org.assertj.core.api.Assertions.assertThat;

import io.shardline.protocol.CharacterSet;
import io.shardline.protocol.SqlException;
import io.shardline.routing.control.ControlParser;
import io.shardline.routing.lex.Dialect;
import io.shardline.routing.lex.Lexer;
import io.shardline.routing.lex.ServerVersion;
import io.shardline.routing.lex.SqlMode;
import io.shardline.routing.lex.TokenKind;
import io.shardline.routing.lex.Tokens;
import java.io.File;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** A Jazzer target: any bytes give tokens and a route, or an SQL error. The test replays its corpus. */
public final class LexerFuzzTest {
    private static final TestRouter ROUTER = new TestRouter();
    private static final List<Dialect> DIALECTS = List.of(
            ROUTER.context().dialect(),
            new Dialect(CharacterSet.LATIN1, Set.of(SqlMode.ANSI_QUOTES), new ServerVersion(false, 80036)),
            new Dialect(CharacterSet.GBK, Set.of(SqlMode.NO_BACKSLASH_ESCAPES), new ServerVersion(true, 101119)));

    public static void fuzzerTestOneInput(byte[] text) {
        for (Dialect dialect : DIALECTS) {
            try {
                byte[] own = text.clone();
                for (int at = 0; at >= 0; ) {
                    Tokens statement = Lexer.lex(own, at, dialect);
                    requireSameAgain(statement, at);
                    at = statement.nextStatement();
                }
            } catch (SqlException refused) {
                // The answer to text that cannot be read.
            }
        }
        try {
            Tokens statement = Lexer.lex(text.clone(), 0, DIALECTS.get(0));
            if (ControlParser.parse(statement) == null
                    && IntStream.range(0, statement.count()).noneMatch(i -> statement.kind(i) == TokenKind.PARAMETER)) {
                ROUTER.route(new String(statement.text(), StandardCharsets.UTF_8));
            }
        } catch (SqlException refused) {
            // The answer to a statement that cannot be served.
        }
    }

    /** A shard is sent the text as the lexer has left it, which must hold the same tokens. */
    private static void requireSameAgain(Tokens first, int from) {
        Tokens again = Lexer.lex(first.text().clone(), from, first.dialect());
        assertThat(again.count()).isEqualTo(first.count());
        for (int i = 0; i < first.count(); i++) {
            if (first.start(i) >= first.end(i) || again.start(i) != first.start(i) || again.end(i) != first.end(i)) {
                throw new AssertionError("token " + i + " has moved: " + first.name(i));
            }
        }
    }

    static File[] corpus() {
        return new File("src/test/fuzz/lexer").listFiles();
    }

    @ParameterizedTest
    @MethodSource("corpus")
    void everySeedIsAnswered(File seed) throws IOException {
        fuzzerTestOneInput(Files.readAllBytes(seed.toPath()));
    }
}
