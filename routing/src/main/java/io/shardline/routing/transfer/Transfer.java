package io.shardline.routing.transfer;

import io.shardline.protocol.ColumnDefinition;
import io.shardline.protocol.ColumnType;
import io.shardline.routing.lex.Dialect;
import io.shardline.routing.lex.TokenKind;
import io.shardline.routing.lex.Tokens;
import io.shardline.routing.model.Span;
import io.shardline.routing.model.Syntax;
import io.shardline.routing.schema.ColumnSchema;
import io.shardline.routing.stage.Literals;
import io.shardline.routing.stage.ValueType;
import java.math.BigDecimal;
import java.util.Set;
import java.util.function.Function;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Carries a value from a SELECT to a column, which then stores what it would have stored for the expression itself. */
public final class Transfer {
    public static final Transfer AS_SHOWN = new Transfer(Kind.AS_SHOWN, Passage.HOLE, null);

    private static final Pattern NUMERIC = Pattern.compile("(tiny|small|medium|big)?int|decimal|float|double");
    private static final Set<String> ALSO_NUMBERS = Set.of("enum", "set", "bit");
    private static final String ALL_DIGITS = "((" + Passage.HOLE + ") + 0." + "0".repeat(30) + ")";

    /** Servers divide decimals to a multiple of this many digits. */
    private static final int DIGITS_PER_WORD = 9;

    private enum Kind {
        AS_SHOWN,
        /** A quotient has more digits than a SELECT shows. */
        QUOTIENT,
        QUOTIENT_AS_TEXT
    }

    private final Kind kind;
    private final String template;
    private final @Nullable ValueType type;

    private Transfer(Kind kind, String template, @Nullable ValueType type) {
        this.kind = kind;
        this.template = template;
        this.type = type;
    }

    /** For a value that is nothing but a column. */
    public static Transfer of(ColumnSchema source, ColumnSchema target) {
        if (isNumeric(target) && ALSO_NUMBERS.contains(source.dataType())) {
            return asNumber();
        }
        if (source.dataType().equals("timestamp") && target.dataType().equals("timestamp")) {
            ValueType instant = ValueType.of(source);
            return new Transfer(Kind.AS_SHOWN, instant.fetch(Passage.HOLE), instant);
        }
        return AS_SHOWN;
    }

    public static Transfer of(Tokens tokens, Span value, ColumnSchema target) {
        if (!isNumeric(target)) {
            return target.collation() != null && isArithmeticQuotient(tokens, unwrapped(tokens, value))
                    ? new Transfer(Kind.QUOTIENT_AS_TEXT, ALL_DIGITS, null)
                    : AS_SHOWN;
        }
        TokenKind first = tokens.kind(value.from());
        if (value.length() == 1 && (first == TokenKind.HEX || first == TokenKind.BITS)) {
            return asNumber();
        }
        return IntStream.range(value.from(), value.to()).anyMatch(i -> divides(tokens, i))
                ? new Transfer(Kind.QUOTIENT, ALL_DIGITS, null)
                : AS_SHOWN;
    }

    private static Transfer asNumber() {
        return new Transfer(Kind.AS_SHOWN, "CAST(" + Passage.HOLE + " AS UNSIGNED)", null);
    }

    private static boolean isNumeric(ColumnSchema column) {
        return NUMERIC.matcher(column.dataType()).matches();
    }

    private static boolean divides(Tokens tokens, int i) {
        return tokens.is(i, "/") || (tokens.is(i, "AVG") && tokens.is(i + 1, "("));
    }

    /** What is inside a value's parentheses; of a subquery that is one plain block, its item. */
    private static Span unwrapped(Tokens tokens, Span whole) {
        Span value = whole;
        while (tokens.is(value.from(), "(") && tokens.closing(value.from()) == value.to() - 1) {
            value = Syntax.inside(tokens, value.from());
            if (tokens.is(value.from(), "SELECT")
                    && Syntax.find(tokens, value, i -> WriteReads.isSetOperator(tokens, i)) == value.to()) {
                value = new Span(
                        Syntax.afterSelectOptions(tokens, value.from() + 1),
                        Syntax.find(tokens, value, i -> tokens.is(i, "FROM")));
            }
        }
        return value;
    }

    /** Whether a value is operands joined by + - * and /, with a division among them, and so certainly a number. */
    private static boolean isArithmeticQuotient(Tokens tokens, Span value) {
        int other = Syntax.find(
                tokens,
                value,
                i -> tokens.kind(i) == TokenKind.SYMBOL
                        ? !"+-*/.(".contains(tokens.source(i, i + 1))
                        : i > value.from() && (tokens.kind(i - 1) != TokenKind.SYMBOL || tokens.is(i - 1, ")")));
        return other == value.to() && Syntax.find(tokens, value, i -> divides(tokens, i)) < value.to();
    }

    /** Whether the value can be selected as it is. */
    public boolean isPlain() {
        return template.equals(Passage.HOLE);
    }

    public Passage select(Passage value) {
        return isPlain() ? value : value.within(" " + template);
    }

    /** Writes the values of what {@link #select} gave as literals. */
    public Function<byte @Nullable [], String> literals(ColumnDefinition column, Dialect dialect) {
        ValueType known = type;
        if (known != null) {
            return known::literal;
        }
        Literals literals = Literals.of(column, dialect);
        if (kind == Kind.AS_SHOWN || column.type() != ColumnType.NEWDECIMAL) {
            return literals::literal;
        }
        return value -> value == null ? "NULL" : quotient(new BigDecimal(literals.literal(value)));
    }

    private String quotient(BigDecimal padded) {
        BigDecimal value = padded.stripTrailingZeros();
        int words = Math.max(1, (value.scale() + DIGITS_PER_WORD - 1) / DIGITS_PER_WORD);
        return (kind == Kind.QUOTIENT_AS_TEXT ? value.setScale(words * DIGITS_PER_WORD) : value).toPlainString();
    }
}
