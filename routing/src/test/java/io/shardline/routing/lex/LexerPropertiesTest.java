package io.shardline.routing.lex;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;
import io.shardline.protocol.CharacterSet;
import io.shardline.protocol.ErrorCode;
import io.shardline.protocol.SqlException;
import java.util.HexFormat;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.Combinators;
import net.jqwik.api.ForAll;
import net.jqwik.api.From;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import net.jqwik.api.constraints.Size;

class LexerPropertiesTest {
    private static final String SEED = "1";
    private static final ServerVersion MARIADB = ServerVersion.parse("10.11.19-MariaDB");
    private static final ServerVersion MYSQL = ServerVersion.parse("8.4.2");

    record Token(TokenKind kind, String source) {}

    @Property(seed = SEED, tries = 3000)
    void anyBytesWrittenAsAStringStayOneString(
            @ForAll("awkwardBytes") byte[] value, @ForAll("dialects") Dialect dialect) {
        ByteBuf sql = Unpooled.buffer();
        SqlText.writeString(sql, value, dialect);
        Tokens tokens = Lexer.lex(ByteBufUtil.getBytes(sql), 0, dialect);

        assertThat(tokens.count()).isEqualTo(1);
        assertThat(tokens.stringValue(0)).isEqualTo(value);
    }

    @Property(seed = SEED)
    void anyQuotedNameStaysOneName(@ForAll("texts") String name, @ForAll Set<SqlMode> modes) {
        Tokens tokens = Lexer.lex(SqlText.quoteName(name), new Dialect(CharacterSet.UTF8MB4, modes, MARIADB));

        assertThat(tokens.count()).isEqualTo(1);
        assertThat(tokens.name(0)).isEqualTo(name);
    }

    @Property(seed = SEED, tries = 500)
    void spacesAndCommentsBetweenTokensChangeNothing(
            @ForAll @Size(max = 12) List<@From("tokens") Token> written,
            @ForAll @Size(12) List<@From("gaps") String> gaps,
            @ForAll boolean mariaDb) {
        String sql = IntStream.range(0, written.size())
                .mapToObj(i -> gaps.get(i).replace("%", written.get(i).source))
                .collect(Collectors.joining());

        assertThat(read(Lexer.lex(sql, new Dialect(CharacterSet.UTF8MB4, Set.of(), mariaDb ? MARIADB : MYSQL))))
                .isEqualTo(written);
    }

    /** Shards get the text as the lexer leaves it, so a newer one must find the same tokens in it. */
    @Property(seed = SEED, tries = 5000)
    void anyTextIsASyntaxErrorOrTokensThatEveryVersionReadsAlike(
            @ForAll("scraps") String scraps, @ForAll("dialects") Dialect dialect) {
        Tokens tokens;
        try {
            tokens = Lexer.lex(scraps.getBytes(ISO_8859_1), 0, dialect);
        } catch (SqlException e) {
            assertThat(e.code()).isEqualTo(ErrorCode.SYNTAX.code());
            return;
        }
        for (int i = 0; i < tokens.count(); i++) {
            assertThat(tokens.end(i)).isGreaterThan(tokens.start(i)).isLessThanOrEqualTo(tokens.start(i + 1));
        }
        Set<SqlMode> modes = Stream.of(SqlMode.values()).filter(dialect::has).collect(Collectors.toSet());
        Dialect other = new Dialect(
                dialect.charset(),
                modes,
                ServerVersion.parse(dialect.version().equals(MYSQL) ? "9.1.0" : "11.4.0-MariaDB"));

        assertThat(read(Lexer.lex(tokens.text().clone(), 0, other))).isEqualTo(read(tokens));
    }

    private static List<Token> read(Tokens tokens) {
        return IntStream.range(0, tokens.count())
                .mapToObj(i -> new Token(tokens.kind(i), tokens.source(i, i + 1)))
                .toList();
    }

    @Provide
    Arbitrary<Dialect> dialects() {
        return Combinators.combine(
                        Arbitraries.of(CharacterSet.class),
                        Arbitraries.subsetOf(SqlMode.values()),
                        Arbitraries.of(MARIADB, MYSQL))
                .as(Dialect::new);
    }

    /** Quotes, and bytes that start a character of two in some character set. */
    @Provide
    Arbitrary<byte[]> awkwardBytes() {
        return Arbitraries.strings()
                .withChars("'\\\"`\0;-*A\u00bf\u0081\u00e0\u00a1")
                .ofMaxLength(7)
                .map(text -> text.getBytes(ISO_8859_1));
    }

    @Provide
    Arbitrary<String> texts() {
        return Arbitraries.strings()
                .withChars("'\\\"`;-*/#? \naé张")
                .ofMinLength(1)
                .ofMaxLength(8);
    }

    @Provide
    Arbitrary<String> scraps() {
        String pieces =
                "'|\"|`|\\|/*|*/|/*!|/*M!|/*!50000|/*!80000|/*!90000|/*M!110000|-|--|#|\n| |;|@|@@|.|0|1|0x|e|x|b|a|<|=|(|*|/|\u00bf|\u00a0";
        return Arbitraries.of(pieces.split("\\|", -1)).list().ofMaxSize(9).map(list -> String.join("", list));
    }

    /** What may stand around a token, which is written {@code %}. */
    @Provide
    Arbitrary<String> gaps() {
        return Arbitraries.of(
                "% ",
                "\t%\r\n",
                "%/**/",
                "% /* ' ; */",
                "% -- \"\n",
                "% # `\n",
                "/*! % */",
                "/*!50000 % */",
                "% /*!999999 a */");
    }

    @Provide
    Arbitrary<Token> tokens() {
        Dialect plain = new Dialect(CharacterSet.UTF8MB4, Set.of(), MARIADB);
        Arbitrary<String> digits =
                Arbitraries.strings().numeric().ofMinLength(1).ofMaxLength(25);
        Arbitrary<String> words =
                Arbitraries.strings().withChars("abex_é张").ofMinLength(1).ofMaxLength(5);
        return Arbitraries.oneOf(
                tokens(TokenKind.WORD, words),
                tokens(TokenKind.QUOTED_NAME, texts().map(SqlText::quoteName)),
                tokens(TokenKind.STRING, texts().map(text -> SqlText.quoteString(text, plain))),
                tokens(TokenKind.INTEGER, digits),
                tokens(TokenKind.DECIMAL, spelled(digits, "%s.", ".%s", "%s.5")),
                tokens(TokenKind.DOUBLE, spelled(digits, "%se1", "1.E-%s", ".%se+2")),
                tokens(
                        TokenKind.HEX,
                        spelled(texts().map(text -> HexFormat.of().formatHex(text.getBytes(UTF_8))), "0x%s", "X'%s'")),
                tokens(TokenKind.USER_VARIABLE, spelled(words, "@%s", "@'%s'", "@`%s`")),
                tokens(TokenKind.PARAMETER, Arbitraries.just("?")),
                tokens(
                        TokenKind.SYMBOL,
                        Arbitraries.of("(", ")", ",", "-", "+", "<=>", "<=", "<>", ":=", "||", "->>")));
    }

    private static Arbitrary<String> spelled(Arbitrary<String> values, String... templates) {
        return Combinators.combine(Arbitraries.of(templates), values).as(String::formatted);
    }

    private static Arbitrary<Token> tokens(TokenKind kind, Arbitrary<String> sources) {
        return sources.map(source -> new Token(kind, source));
    }
}
