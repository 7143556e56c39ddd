package io.shardline.routing.model;

import io.shardline.routing.lex.Tokens;
import io.shardline.routing.placement.Literal;
import io.shardline.routing.plan.Functions;
import java.util.Set;

/** The words of expressions that {@link CanonicalWriter} must tell from names. */
final class Vocabulary {
    static final Set<String> UNITS = Functions.words("""
            MICROSECOND SECOND MINUTE HOUR DAY WEEK MONTH QUARTER YEAR SECOND_MICROSECOND MINUTE_MICROSECOND
            MINUTE_SECOND HOUR_MICROSECOND HOUR_SECOND HOUR_MINUTE DAY_MICROSECOND DAY_SECOND DAY_MINUTE DAY_HOUR
            YEAR_MONTH""");

    /** Reserved words that are values without parentheses. */
    static final Set<String> VALUE_WORDS = Functions.words("""
            CURRENT_DATE CURRENT_ROLE CURRENT_TIME CURRENT_TIMESTAMP CURRENT_USER DEFAULT LOCALTIME LOCALTIMESTAMP
            UTC_DATE UTC_TIME UTC_TIMESTAMP""");

    /** After an argument, these start a type, a character set, a frame or an option, and no further expression. */
    static final Set<String> ARGUMENT_OPTIONS =
            Functions.words("AS AT DEFAULT ERROR GROUPS LEVEL NULL OFFSET RANGE RETURNING ROWS USING WITH");

    static final Set<String> OPERATORS = Functions.words("+ - * / % DIV MOD | & ^ << >> COLLATE");

    static final Set<String> PREFIXES = Set.of("+", "-", "~", "!", "BINARY", "NOT");

    private Vocabulary() {}

    /** A function's arguments, less those that are keywords. */
    static Span expressionsOf(Tokens tokens, String function, Span inside) {
        return switch (function) {
            case "EXTRACT", "TIMESTAMPADD", "TIMESTAMPDIFF", "GET_FORMAT" ->
                new Span(Math.min(inside.from() + 2, inside.to()), inside.to());
            case "CONVERT", "JSON_TABLE" ->
                new Span(inside.from(), Syntax.find(tokens, inside, at -> tokens.is(at, ",")));
            default -> inside;
        };
    }

    /** Whether a name is all that stands before a closing parenthesis. */
    static boolean isColumn(Tokens tokens, int i) {
        return Syntax.isName(tokens, i) && tokens.is(Syntax.endOfName(tokens, i), ")") && Literal.end(tokens, i) == i;
    }
}
