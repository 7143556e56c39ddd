package io.shardline.it.differential;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.shardline.protocol.CharacterSet;
import io.shardline.routing.lex.Dialect;
import io.shardline.routing.lex.Lexer;
import io.shardline.routing.lex.ServerVersion;
import io.shardline.routing.lex.TokenKind;
import io.shardline.routing.lex.Tokens;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/**
 * Turns literals into parameters where an application would use them: in comparisons, assignments, lists and limits.
 * Both sides run the result, so it need not mean exactly what the original did.
 */
final class ParameterLifter {
    private static final Dialect DIALECT =
            new Dialect(CharacterSet.UTF8MB4, Set.of(), ServerVersion.parse("10.11.0-MariaDB"));

    private final Tokens tokens;

    private ParameterLifter(String sql) {
        tokens = Lexer.lex(sql, DIALECT);
    }

    static Request.Prepared lift(String sql) {
        return new ParameterLifter(sql).lift(sql.getBytes(UTF_8));
    }

    private Request.Prepared lift(byte[] original) {
        StringBuilder sql = new StringBuilder();
        List<Object> parameters = new ArrayList<>();
        int copied = 0;
        boolean takesParameters = isAny(0, "SELECT", "WITH", "(", "INSERT", "REPLACE", "UPDATE", "DELETE");
        for (int i = 0; takesParameters && i < tokens.count(); i++) {
            Optional<Object> value = followsOperator(i) || isListItem(i) ? value(i) : Optional.empty();
            if (value.isPresent()) {
                sql.append(new String(original, copied, tokens.start(i) - copied, UTF_8))
                        .append('?');
                parameters.add(value.get());
                copied = tokens.end(i);
            }
        }
        sql.append(new String(original, copied, original.length - copied, UTF_8));
        return new Request.Prepared(sql.toString(), parameters);
    }

    private boolean followsOperator(int index) {
        boolean secondOfLimit = tokens.is(index - 1, ",") && tokens.is(index - 3, "LIMIT");
        return secondOfLimit
                || isAny(
                        index - 1, "=", "<", ">", "<=", ">=", "<>", "!=", "<=>", "LIKE", "BETWEEN", "AND", "LIMIT",
                        "OFFSET");
    }

    private boolean isListItem(int index) {
        if (!isAny(index - 1, "(", ",") || !isAny(index + 1, ",", ")")) {
            return false;
        }
        int open = enclosingParenthesis(index);
        while (tokens.is(open - 1, ",") && tokens.is(open - 2, ")")) {
            open = enclosingParenthesis(open - 2);
        }
        return isAny(open - 1, "IN", "VALUES");
    }

    /** -1 if there is none. */
    private int enclosingParenthesis(int index) {
        int open = index - 1;
        while (open >= 0 && !(tokens.is(open, "(") && tokens.closing(open) >= index)) {
            open--;
        }
        return open;
    }

    private Optional<Object> value(int index) {
        return switch (tokens.kind(index)) {
            case INTEGER -> {
                BigInteger integer = new BigInteger(tokens.source(index, index + 1));
                yield integer.bitLength() < Long.SIZE ? Optional.of(integer.longValue()) : Optional.empty();
            }
            case DECIMAL -> Optional.of(new BigDecimal(tokens.source(index, index + 1)));
            case DOUBLE -> Optional.of(Double.valueOf(tokens.source(index, index + 1)));
            case STRING ->
                tokens.kind(index + 1) == TokenKind.STRING ? Optional.empty() : Optional.of(tokens.stringValue(index));
            default -> Optional.empty();
        };
    }

    private boolean isAny(int index, String... texts) {
        return Stream.of(texts).anyMatch(text -> tokens.is(index, text));
    }
}
