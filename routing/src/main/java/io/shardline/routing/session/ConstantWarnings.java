package io.shardline.routing.session;

import io.shardline.routing.lex.TokenKind;
import io.shardline.routing.lex.Tokens;
import io.shardline.routing.model.Syntax;
import io.shardline.routing.placement.Literal;
import io.shardline.routing.plan.Functions;
import io.shardline.routing.plan.SessionView;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;

/**
 * Tells the warnings that one server gives once for a statement from those that it gives for each row. It converts
 * the constant side of a comparison once, and every other expression anew for each row.
 */
public final class ConstantWarnings {
    /** A column without a default, deprecated syntax, and remarks on names and hints. */
    private static final Set<Integer> OF_THE_TEXT = Set.of(1052, 1276, 1287, 1364, 1585, 1681, 3719, 3720);

    private static final int DIVISION_BY_ZERO = 1365;
    private static final Set<String> COMPARISONS = Functions.words("= <=> <> != < <= > >= BETWEEN");
    private static final Set<String> WITHIN_OPERAND = Functions.words("+ - * / % DIV MOD INTERVAL DATE TIME TIMESTAMP");
    private static final Set<String> WITHIN_CALL = Functions.words("""
            AS CHAR DATETIME DAY DECIMAL DOUBLE HOUR INTEGER MINUTE MONTH NULL SECOND SIGNED UNSIGNED WEEK YEAR , ( )""");
    private static final Set<String> STARTS_CONDITION = Functions.words("WHERE ON HAVING");

    private final Tokens tokens;
    private final SessionView session;
    private final List<String> values = new ArrayList<>();
    private boolean divides;

    public ConstantWarnings(Tokens tokens, SessionView session) {
        this.tokens = tokens;
        this.session = session;
        boolean inCondition = false;
        for (int i = 0; i < tokens.count(); i++) {
            String word = Syntax.keyword(tokens, i);
            inCondition = STARTS_CONDITION.contains(word) || (inCondition && !word.equals("SELECT"));
            // Outside a condition, "=" may be an assignment.
            if (COMPARISONS.contains(word) && (inCondition || !tokens.is(0, "UPDATE"))) {
                i = operand(i + 1) - 1;
                if (word.equals("BETWEEN") && tokens.is(i + 1, "AND")) {
                    i = operand(i + 2) - 1;
                }
            }
        }
    }

    /** Notes an operand if it is constant, and returns where its constant part ends. */
    private int operand(int from) {
        int to = from;
        for (int depth = 0; isConstant(to, depth); to++) {
            depth += tokens.is(to, "(") ? 1 : tokens.is(to, ")") ? -1 : 0;
        }
        boolean whole = !WITHIN_OPERAND.contains(Syntax.keyword(tokens, to - 1))
                && !tokens.is(to - 1, "(")
                && !tokens.is(to - 1, ",");
        for (int i = from; whole && i < to; i++) {
            divides |= tokens.is(i, "/") || tokens.is(i, "%") || tokens.is(i, "DIV") || tokens.is(i, "MOD");
            if (tokens.kind(i) == TokenKind.STRING) {
                values.add(tokens.name(i));
            } else if (session.literal(tokens, i, i + 1) instanceof Literal.Text text) {
                values.add(new String(text.bytes(), text.charset().java()));
            }
        }
        return to;
    }

    private boolean isConstant(int i, int depth) {
        String word = Syntax.keyword(tokens, i);
        boolean call = tokens.kind(i) == TokenKind.WORD
                && tokens.is(i + 1, "(")
                && !Set.of("AND", "OR", "XOR").contains(word)
                && !Functions.isVolatile(tokens, i);
        return tokens.kind(i).isLiteral()
                || tokens.kind(i) == TokenKind.USER_VARIABLE
                || call
                || word.equals("(")
                || WITHIN_OPERAND.contains(word)
                || (depth > 0 && WITHIN_CALL.contains(word));
    }

    public boolean includes(int code, String message) {
        return OF_THE_TEXT.contains(code)
                || (code == DIVISION_BY_ZERO && divides)
                || values.stream().anyMatch(value -> message.contains("'" + value + "'"));
    }
}
