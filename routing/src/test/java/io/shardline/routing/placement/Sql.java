package io.shardline.routing.placement;

import static java.nio.charset.StandardCharsets.UTF_16BE;

import io.shardline.protocol.CharacterSet;
import io.shardline.routing.lex.Dialect;
import io.shardline.routing.lex.Lexer;
import io.shardline.routing.lex.ServerVersion;
import io.shardline.routing.lex.Tokens;
import java.util.Set;

/** Literals, dialects and a collation for the placement tests. */
final class Sql {
    static final Dialect MARIADB = new Dialect(CharacterSet.UTF8MB4, Set.of(), new ServerVersion(true, 101119));
    static final Dialect MYSQL = new Dialect(CharacterSet.UTF8MB4, Set.of(), new ServerVersion(false, 80402));

    /** The ASCII part of utf8mb4_general_ci. */
    static final Collation ASCII_CI = asciiCaseInsensitive();

    private Sql() {}

    static Literal literal(String sql) {
        return literal(sql, "utf8mb4_general_ci");
    }

    static Literal literal(String sql, String connectionCollation) {
        Tokens tokens = Lexer.lex(sql, MARIADB);
        return Literal.read(tokens, 0, tokens.count(), connectionCollation);
    }

    static KeyColumn column(String name, String type) {
        return KeyColumn.of(name, type, ASCII_CI, true);
    }

    private static Collation asciiCaseInsensitive() {
        Collation.Builder builder = Collation.builder("utf8mb4_general_ci");
        for (int character = 0; character < 128; character++) {
            builder.add(
                    character,
                    Character.toString(Character.toUpperCase(character)).getBytes(UTF_16BE));
        }
        return builder.build();
    }
}
