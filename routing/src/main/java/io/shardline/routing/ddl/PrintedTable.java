package io.shardline.routing.ddl;

import io.shardline.protocol.CharacterSet;
import io.shardline.routing.lex.Dialect;
import io.shardline.routing.lex.Lexer;
import io.shardline.routing.lex.SqlMode;
import io.shardline.routing.lex.SqlText;
import io.shardline.routing.lex.TokenKind;
import io.shardline.routing.lex.Tokens;
import io.shardline.routing.model.Span;
import io.shardline.routing.model.Syntax;
import io.shardline.routing.scan.Cursor;
import io.shardline.routing.scan.Rewrite;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;

/** The text of SHOW CREATE TABLE, taken apart and written so that a session's statement can hold its parts. */
final class PrintedTable {
    private final Tokens tokens;
    private final Rewrite text;
    private final List<Span> elements;
    private final int options;

    private PrintedTable(Tokens tokens, Dialect session) {
        this.tokens = tokens;
        this.text = new Rewrite(tokens);
        int open = Syntax.find(tokens, new Span(0, tokens.count()), i -> tokens.is(i, "("));
        this.elements = Syntax.split(tokens, Syntax.inside(tokens, open));
        this.options = tokens.closing(open) + 1;
        for (int i = 0; i < tokens.count(); i++) {
            if (tokens.kind(i) == TokenKind.STRING) {
                text.replace(i, i + 1, SqlText.quoteString(tokens.name(i), session));
            } else if (i >= options && tokens.is(i, "AUTO_INCREMENT")) {
                text.replace(i, i + 3, "");
            }
        }
    }

    /** A server prints backslash escapes whatever the sql_mode, but follows ANSI_QUOTES. */
    static PrintedTable read(String printed, Dialect session) {
        Set<SqlMode> modes = session.has(SqlMode.ANSI_QUOTES) ? Set.of(SqlMode.ANSI_QUOTES) : Set.of();
        return new PrintedTable(
                Lexer.lex(printed, new Dialect(CharacterSet.UTF8MB4, modes, session.version())), session);
    }

    /** The definitions by name, in order. */
    Map<String, String> columns() {
        Map<String, String> columns = new LinkedHashMap<>();
        elements.stream()
                .filter(element -> !Definition.startsConstraint(cursor(element)))
                .forEach(column -> columns.put(tokens.name(column.from()), text.text(column.from(), column.to())));
        return columns;
    }

    /** What follows the name in the definition of a table made LIKE this one: no foreign keys, and no counter. */
    String forCopy() {
        return elements.stream()
                .filter(element -> !cursor(element).seek("REFERENCES"))
                .map(element -> text.text(element.from() + (hasSchemaWideName(element) ? 2 : 0), element.to()))
                .collect(Collectors.joining(", ", "(", ") " + text.text(options, tokens.count())));
    }

    private boolean hasSchemaWideName(Span element) {
        return tokens.is(element.from(), "CONSTRAINT")
                && !tokens.dialect().version().mariaDb();
    }

    private Cursor cursor(Span element) {
        return new Cursor(tokens, element.from(), element.to());
    }
}
