package io.shardline.routing.model;

import io.shardline.protocol.ErrorCode;
import io.shardline.routing.lex.Tokens;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import net.sf.jsqlparser.parser.CCJSqlParser;
import net.sf.jsqlparser.parser.CCJSqlParserConstants;
import net.sf.jsqlparser.parser.ParseException;
import net.sf.jsqlparser.parser.Token;
import net.sf.jsqlparser.statement.select.Select;

/**
 * The text that JSqlParser reads in place of the client's, which it would reject or misread: keywords used as names,
 * {@code ||}, XOR, comments, escapes. Every name, literal and function appears as a placeholder, such as {@code n17},
 * that gives its first token. So the text holds nothing of the client's, and each leaf of the tree leads back to its
 * tokens. {@link CanonicalWriter} writes it.
 */
final class CanonicalText {
    private static final int MAX_ATOMS = 200_000;

    private final Tokens tokens;
    private final List<Token> words = new ArrayList<>();
    private final Map<Integer, Atom> unread = new HashMap<>();
    private final BitSet omittedPluses = new BitSet();

    CanonicalText(Tokens tokens) {
        this.tokens = tokens;
    }

    Tokens tokens() {
        return tokens;
    }

    /** Appends a canonical keyword or symbol that stands for the client's token. */
    void append(String word, int token) {
        add(ParserFeed.kindOf(word), word, token);
    }

    void placeholder(int token) {
        add(CCJSqlParserConstants.S_IDENTIFIER, "n" + token, token);
    }

    /** A LIMIT clause, whose number leads back to the client's. */
    void limit(int token) {
        append("LIMIT", token);
        add(CCJSqlParserConstants.S_LONG, Integer.toString(token), token);
    }

    private void add(int kind, String image, int token) {
        Token word = new Token(kind, image);
        // JSqlParser does not read positions, so this one can count in the tokens of the client.
        word.absoluteBegin = token;
        words.add(word);
    }

    /** Says what the placeholder of the span's first token stands for. */
    void define(Atom.Kind kind, Span span) {
        if (unread.size() == MAX_ATOMS) {
            throw ErrorCode.LIMIT_EXCEEDED.exception("it has over " + MAX_ATOMS + " names and values outside IN lists");
        }
        unread.put(span.from(), new Atom(kind, span));
    }

    /** Leaves out a unary plus. The servers do too: {@code +a} is the column, and labelled and sorted as such. */
    void omitPlus(int token) {
        omittedPluses.set(token);
    }

    boolean isOmittedPlus(int token) {
        return token >= 0 && omittedPluses.get(token);
    }

    /** What a placeholder stands for. Each is taken once. */
    Atom take(String placeholder) {
        Atom atom = placeholder.startsWith("n") ? unread.remove(Integer.valueOf(placeholder.substring(1))) : null;
        if (atom == null) {
            throw ErrorCode.UNREADABLE_STATEMENT.exception("its parts do not fit together");
        }
        return atom;
    }

    /** Refuses the statement if the model left out any name, value or call. */
    void requireAllTaken() {
        if (!unread.isEmpty()) {
            throw tokens.syntaxError(
                    unread.keySet().stream().min(Integer::compare).orElseThrow());
        }
    }

    Select parse() {
        if (words.isEmpty()) {
            throw tokens.syntaxError(tokens.count());
        }
        CCJSqlParser parser = ParserFeed.parserOf(words);
        try {
            Select select = parser.Select();
            if (parser.getToken(1).kind == CCJSqlParserConstants.EOF) {
                return select;
            }
            throw tokens.syntaxError(stoppedAt(parser));
        } catch (ParseException e) {
            throw tokens.syntaxError(stoppedAt(parser));
        }
    }

    private int stoppedAt(CCJSqlParser parser) {
        Token next = parser.getToken(1);
        return next.kind == CCJSqlParserConstants.EOF ? tokens.count() : next.absoluteBegin;
    }
}
