package io.shardline.routing.rewrite;

import io.shardline.routing.lex.TokenKind;
import io.shardline.routing.lex.Tokens;
import io.shardline.routing.model.Span;
import io.shardline.routing.placement.Literal;
import io.shardline.routing.plan.SessionView;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * One statement being bound to a plan. A plan's spans count the tokens of the statement that it was made for, whose IN
 * lists may have had other lengths; this maps them to the tokens at hand.
 */
public final class Execution {
    private final Tokens tokens;
    private final SessionView session;

    /** The closing parenthesis of each constant list in the planned statement, and how far it has moved. */
    private final int[] listCloses;

    private final int[] shifts;

    Execution(Tokens tokens, SessionView session, int[] listOpens, int[] listCloses) {
        this.tokens = tokens;
        this.session = session;
        this.listCloses = listCloses;
        this.shifts = listOpens.length == 0 ? listOpens : new int[listOpens.length];
        for (int list = 0, shift = 0; list < listOpens.length; list++) {
            shift = tokens.closing(listOpens[list] + shift) - listCloses[list];
            shifts[list] = shift;
        }
    }

    public Tokens tokens() {
        return tokens;
    }

    public SessionView session() {
        return session;
    }

    /** Where a token of the planned statement is in this one. It must not be an item of a constant list. */
    public int token(int planned) {
        if (shifts.length == 0) {
            return planned;
        }
        int found = Arrays.binarySearch(listCloses, planned);
        int lastList = found >= 0 ? found : -found - 2;
        return lastList < 0 ? planned : planned + shifts[lastList];
    }

    /** The same for several. The result is not to be changed. */
    public int[] tokens(int[] planned) {
        return shifts.length == 0
                ? planned
                : Arrays.stream(planned).map(this::token).toArray();
    }

    /** Where a span of the planned statement is in this one. */
    public Span span(Span planned) {
        return new Span(token(planned.from()), token(planned.to()));
    }

    /** The value that a constant of the planned statement has in this one; null if it is not certain. */
    public @Nullable Literal literal(Span planned) {
        return read(token(planned.from()), token(planned.to()));
    }

    /** The same for a span of this statement's own tokens. */
    public @Nullable Literal literalAt(Span span) {
        return read(span.from(), span.to());
    }

    private @Nullable Literal read(int from, int to) {
        Literal plain = Literal.read(tokens, from, to, session.context().connectionCollation());
        return plain != null ? plain : session.literal(tokens, from, to);
    }

    /** Whether two planned spans have the same tokens here: names in any case or quoting, literals exactly. */
    public boolean sameText(Span first, Span second) {
        Span a = span(first);
        Span b = span(second);
        if (a.length() != b.length()) {
            return false;
        }
        for (int i = a.from(), j = b.from(); i < a.to(); i++, j++) {
            boolean names = tokens.kind(i).isName() && tokens.kind(j).isName();
            if (names ? !tokens.name(i).equalsIgnoreCase(tokens.name(j)) : !sameBytes(i, j)) {
                return false;
            }
        }
        return true;
    }

    /** Whether two planned spans have the same literals here, in the same order. */
    public boolean sameLiterals(Span first, Span second) {
        Span a = span(first);
        Span b = span(second);
        int i = nextLiteral(a.from(), a.to());
        int j = nextLiteral(b.from(), b.to());
        while (i < a.to() && j < b.to() && sameBytes(i, j)) {
            i = nextLiteral(i + 1, a.to());
            j = nextLiteral(j + 1, b.to());
        }
        return i == a.to() && j == b.to();
    }

    // A constant list is not in the shape, so its signs, introducers and NULLs count as literals too.
    private int nextLiteral(int from, int to) {
        int i = from;
        while (i < to && !isPartOfLiteral(i)) {
            i++;
        }
        return i;
    }

    private boolean isPartOfLiteral(int i) {
        TokenKind kind = tokens.kind(i);
        return kind.isLiteral()
                || tokens.is(i, "-")
                || tokens.is(i, "NULL")
                || tokens.is(i, "TRUE")
                || tokens.is(i, "FALSE")
                || (kind == TokenKind.WORD && tokens.kind(i + 1).isLiteral() && !tokens.is(i - 1, "."));
    }

    private boolean sameBytes(int i, int j) {
        byte[] text = tokens.text();
        return Arrays.equals(text, tokens.start(i), tokens.end(i), text, tokens.start(j), tokens.end(j));
    }
}
