package io.shardline.server.admin;

import com.google.common.primitives.Longs;
import io.shardline.protocol.ErrorCode;
import io.shardline.protocol.SqlException;
import io.shardline.routing.lex.TokenKind;
import io.shardline.routing.lex.Tokens;
import io.shardline.routing.scan.Cursor;
import java.math.BigDecimal;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.IntPredicate;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The clauses that may follow a view's name. The proxy applies them itself, since they must work while every server is
 * down. Text compares without regard to case.
 */
final class Selection {
    private static final Map<String, IntPredicate> COMPARISONS = Map.of(
            "=", order -> order == 0,
            "<>", order -> order != 0,
            "!=", order -> order != 0,
            "<", order -> order < 0,
            "<=", order -> order <= 0,
            ">", order -> order > 0,
            ">=", order -> order >= 0);

    private static final int MAX_TERMS = 32;

    private Predicate<List<@Nullable Object>> filter = row -> true;
    private @Nullable Comparator<List<@Nullable Object>> order;
    private long offset;
    private long limit;

    private Selection(long limit) {
        this.limit = limit;
    }

    static Selection first(long rows) {
        return new Selection(rows);
    }

    /** Reads the rest of the statement. */
    static Selection read(Cursor cursor, View<?> view) {
        Selection selection = new Selection(Long.MAX_VALUE);
        selection.new Parser(cursor, view).clauses();
        return selection;
    }

    List<List<@Nullable Object>> apply(Stream<List<@Nullable Object>> rows) {
        Stream<List<@Nullable Object>> kept = rows.filter(filter);
        return (order == null ? kept : kept.sorted(order))
                .skip(offset)
                .limit(limit)
                .toList();
    }

    private static int compare(@Nullable Object left, @Nullable Object right) {
        if (left == null || right == null) {
            return Boolean.compare(right == null, left == null);
        }
        return left instanceof String text
                ? text.compareToIgnoreCase(right.toString())
                : new BigDecimal(left.toString()).compareTo(new BigDecimal(right.toString()));
    }

    private final class Parser {
        private final Cursor cursor;
        private final Tokens tokens;
        private final View<?> view;
        private int terms;

        Parser(Cursor cursor, View<?> view) {
            this.cursor = cursor;
            this.tokens = cursor.tokens();
            this.view = view;
        }

        void clauses() {
            if (cursor.accept("LIKE")) {
                LikePattern pattern = new LikePattern(literal());
                filter = row -> row.stream().anyMatch(value -> value instanceof String && pattern.matches(value));
            } else if (cursor.accept("WHERE")) {
                filter = anyOf();
            }
            if (cursor.accept("ORDER", "BY")) {
                order = sortKey();
                while (cursor.accept(",")) {
                    order = order.thenComparing(sortKey());
                }
            }
            if (cursor.accept("LIMIT")) {
                limit = count();
                if (cursor.accept(",")) {
                    offset = limit;
                    limit = count();
                } else if (cursor.accept("OFFSET")) {
                    offset = count();
                }
            }
            require(cursor.atEnd());
        }

        private long count() {
            require(tokens.kind(cursor.position()) == TokenKind.INTEGER);
            return Objects.requireNonNullElse(Longs.tryParse(literal()), Long.MAX_VALUE);
        }

        private Comparator<List<@Nullable Object>> sortKey() {
            require(++terms <= MAX_TERMS);
            int column = column("order clause");
            Comparator<List<@Nullable Object>> rising = (a, b) -> compare(a.get(column), b.get(column));
            return !cursor.accept("ASC") && cursor.accept("DESC") ? rising.reversed() : rising;
        }

        private Predicate<List<@Nullable Object>> anyOf() {
            Predicate<List<@Nullable Object>> any = allOf();
            return cursor.accept("OR") ? any.or(anyOf()) : any;
        }

        private Predicate<List<@Nullable Object>> allOf() {
            Predicate<List<@Nullable Object>> all = condition();
            return cursor.accept("AND") ? all.and(allOf()) : all;
        }

        private Predicate<List<@Nullable Object>> condition() {
            require(++terms <= MAX_TERMS);
            if (cursor.accept("(")) {
                Predicate<List<@Nullable Object>> inner = anyOf();
                require(cursor.accept(")"));
                return inner;
            }
            int column = column("where clause");
            if (cursor.accept("IS")) {
                boolean given = cursor.accept("NOT");
                require(cursor.accept("NULL"));
                return row -> (row.get(column) != null) == given;
            }
            boolean unlike = cursor.accept("NOT", "LIKE");
            if (unlike || cursor.accept("LIKE")) {
                LikePattern pattern = new LikePattern(literal());
                return row -> row.get(column) != null && pattern.matches(row.get(column)) != unlike;
            }
            IntPredicate holds = COMPARISONS.get(tokens.source(cursor.position(), cursor.position() + 1));
            if (holds == null) {
                throw misuse();
            }
            cursor.skip();
            Object operand = view.columns().get(column).type() == Column.Type.TEXT ? literal() : number();
            return row -> row.get(column) != null && holds.test(compare(row.get(column), operand));
        }

        private int column(String clause) {
            require(tokens.kind(cursor.position()).isName());
            String name = cursor.name();
            return IntStream.range(0, view.columns().size())
                    .filter(index -> view.columns().get(index).name().equalsIgnoreCase(name))
                    .findFirst()
                    .orElseThrow(() -> ErrorCode.UNKNOWN_COLUMN.exception(name, clause));
        }

        private BigDecimal number() {
            String sign = cursor.accept("-") ? "-" : "";
            require(tokens.name(cursor.position()).matches("\\d{0,30}\\.?\\d{1,30}([eE][+-]?\\d{1,3})?"));
            return new BigDecimal(sign + literal());
        }

        private String literal() {
            int at = cursor.position();
            TokenKind kind = tokens.kind(at);
            require(kind.isLiteral() && kind != TokenKind.HEX && kind != TokenKind.BITS);
            cursor.skip();
            return tokens.name(at);
        }

        private void require(boolean wellFormed) {
            if (!wellFormed) {
                throw misuse();
            }
        }

        private SqlException misuse() {
            return ErrorCode.ADMIN_CLAUSE.exception(
                    "SHOW " + view.name(), tokens.source(cursor.position(), cursor.position() + 3));
        }
    }
}
