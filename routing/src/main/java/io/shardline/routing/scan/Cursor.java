package io.shardline.routing.scan;

import io.shardline.protocol.SqlException;
import io.shardline.routing.lex.TokenKind;
import io.shardline.routing.lex.Tokens;
import java.util.ArrayList;
import java.util.List;

/** A position in a range of tokens. What it expects and does not find is a syntax error. */
public final class Cursor {
    private final Tokens tokens;
    private final int end;
    private int at;

    public Cursor(Tokens tokens) {
        this(tokens, 0, tokens.count());
    }

    public Cursor(Tokens tokens, int from, int to) {
        this.tokens = tokens;
        this.at = from;
        this.end = to;
    }

    public Tokens tokens() {
        return tokens;
    }

    public int position() {
        return at;
    }

    public int end() {
        return end;
    }

    public boolean atEnd() {
        return at >= end;
    }

    /** The next token in upper case if it is an unquoted word; otherwise empty. */
    public String word() {
        return atEnd() ? "" : tokens.word(at);
    }

    /** Whether these words or symbols come next. */
    public boolean sees(String... sequence) {
        for (int offset = 0; offset < sequence.length; offset++) {
            if (at + offset >= end || !tokens.is(at + offset, sequence[offset])) {
                return false;
            }
        }
        return true;
    }

    /** Passes these words or symbols if they come next. */
    public boolean accept(String... sequence) {
        boolean found = sees(sequence);
        at += found ? sequence.length : 0;
        return found;
    }

    /** Passes one of these words or symbols if it comes next. */
    public boolean acceptAny(String... choices) {
        for (String choice : choices) {
            if (accept(choice)) {
                return true;
            }
        }
        return false;
    }

    public void expect(String... sequence) {
        if (!accept(sequence)) {
            throw syntaxError();
        }
    }

    public void expectEnd() {
        if (!atEnd()) {
            throw syntaxError();
        }
    }

    /** Passes one token, or all of a parenthesis. */
    public void skip() {
        at = tokens.is(at, "(") ? tokens.closing(at) + 1 : at + 1;
    }

    /** Passes everything before the next of these words that is outside parentheses, and tells if there is one. */
    public boolean seek(String word) {
        while (!atEnd() && !sees(word)) {
            skip();
        }
        return !atEnd();
    }

    public String name() {
        if (atEnd() || !tokens.kind(at).isName()) {
            throw syntaxError();
        }
        return tokens.name(at++);
    }

    /** The name of an engine, character set or the like, which may be quoted as a string and follow {@code =}. */
    public String optionValue() {
        accept("=");
        return !atEnd() && tokens.kind(at) == TokenKind.STRING ? tokens.name(at++) : name();
    }

    /** A column's name, without the table that may qualify it. */
    public String columnName() {
        String name = name();
        while (accept(".")) {
            name = name();
        }
        return name;
    }

    public TableName tableName() {
        int from = at;
        String first = name();
        TableName name = accept(".") ? new TableName(first, name(), from, at) : new TableName(null, first, from, at);
        // Without its first part, such a name would be that of a table in another schema.
        if (sees(".")) {
            throw syntaxError();
        }
        return name;
    }

    /** Passes a parenthesis, and gives its inside. */
    public Cursor group() {
        int open = at;
        expect("(");
        at = tokens.closing(open) + 1;
        return new Cursor(tokens, open + 1, at - 1);
    }

    /** Passes all that is left, and gives its comma-separated parts. */
    public List<Cursor> split() {
        List<Cursor> parts = new ArrayList<>();
        for (boolean more = !atEnd(); more; more = accept(",")) {
            int from = at;
            seek(",");
            parts.add(new Cursor(tokens, from, at));
        }
        return parts;
    }

    /** Another cursor over what is left. */
    public Cursor fork() {
        return new Cursor(tokens, at, end);
    }

    public SqlException syntaxError() {
        return tokens.syntaxError(at);
    }
}
