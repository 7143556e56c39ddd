package io.shardline.routing.model;

import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import net.sf.jsqlparser.parser.CCJSqlParser;
import net.sf.jsqlparser.parser.CCJSqlParserConstants;
import net.sf.jsqlparser.parser.CCJSqlParserTokenManager;
import net.sf.jsqlparser.parser.CCJSqlParserUtil;
import net.sf.jsqlparser.parser.SimpleCharStream;
import net.sf.jsqlparser.parser.StringProvider;
import net.sf.jsqlparser.parser.Token;
import net.sf.jsqlparser.parser.feature.FeatureConfiguration;

/** Hands JSqlParser its tokens ready-made. Setting up its own lexer costs more than parsing a short statement. */
final class ParserFeed extends CCJSqlParserTokenManager {
    private static final ThreadLocal<ParserFeed> OWN = ThreadLocal.withInitial(ParserFeed::new);

    /** Canonical text has about thirty keywords and symbols. */
    private static final Map<String, Integer> KINDS = new ConcurrentHashMap<>();

    private Iterator<Token> rest = Collections.emptyIterator();

    private ParserFeed() {
        super(new SimpleCharStream(new StringProvider(" "), 1, 1, 1));
    }

    /** It must be done with before the thread asks for another. */
    static CCJSqlParser parserOf(List<Token> tokens) {
        ParserFeed feed = OWN.get();
        feed.rest = tokens.iterator();
        return new CCJSqlParser(feed) {
            // JSqlParser looks for it in a stream of characters, which this parser does not have.
            @Override
            public FeatureConfiguration getConfiguration() {
                return feed.configuration;
            }
        };
    }

    /** The kind of a keyword or symbol. */
    static int kindOf(String word) {
        return KINDS.computeIfAbsent(
                word, text -> CCJSqlParserUtil.newParser(text).getToken(1).kind);
    }

    @Override
    public Token getNextToken() {
        if (rest.hasNext()) {
            return rest.next();
        }
        rest = Collections.emptyIterator();
        return new Token(CCJSqlParserConstants.EOF, "");
    }
}
