package io.shardline.routing.analysis;

import io.shardline.routing.lex.SessionReference;
import io.shardline.routing.lex.TokenKind;
import io.shardline.routing.lex.Tokens;
import io.shardline.routing.model.Expression;
import io.shardline.routing.model.Operator;
import io.shardline.routing.schema.ColumnSchema;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Finds the {@link Condition}s that follow from a WHERE or ON clause. What it does not understand, it leaves out. */
final class ConditionReader {
    private final Tokens tokens;
    private final Scope scope;
    private final Map<Integer, Block> subqueries;
    private final List<Condition> found = new ArrayList<>();

    /** Whether {@code DATE(column)} is read as the column, and a column itself as none. */
    private boolean ofDates;

    private ConditionReader(Tokens tokens, Scope scope, Map<Integer, Block> subqueries) {
        this.tokens = tokens;
        this.scope = scope;
        this.subqueries = subqueries;
    }

    /** @param subqueries by first token, those that are one block; they are told what IN compares their rows with */
    static List<Condition> read(Expression clause, Tokens tokens, Scope scope, Map<Integer, Block> subqueries) {
        ConditionReader reader = new ConditionReader(tokens, scope, subqueries);
        reader.add(clause);
        return reader.found;
    }

    private void add(Expression expression) {
        addOwn(expression);
        boolean comparison = expression instanceof Expression.Binary
                || expression instanceof Expression.Between
                || (expression instanceof Expression.In in && !(in.set() instanceof Expression.Subquery));
        if (comparison && expression.children().stream().anyMatch(ConditionReader::isDate)) {
            ConditionReader dates = new ConditionReader(tokens, scope, subqueries);
            dates.ofDates = true;
            dates.addOwn(expression);
            dates.found.forEach(condition -> found.add(new Condition.OfDate(condition)));
        }
    }

    private static boolean isDate(Expression expression) {
        return expression instanceof Expression.Call call
                && call.name().equalsIgnoreCase("DATE")
                && call.arguments().size() == 1;
    }

    private void addOwn(Expression expression) {
        if (expression instanceof Expression.And and) {
            and.children().forEach(this::add);
        } else if (expression instanceof Expression.Or or) {
            found.add(new Condition.Either(or.children().stream()
                    .map(branch -> read(branch, tokens, scope, subqueries))
                    .toList()));
        } else if (expression instanceof Expression.Binary binary) {
            compare(binary.left(), binary.operator(), binary.right());
            if ((binary.right() instanceof Expression.Column || ofDates)
                    && (isValue(binary.left()) || clock(binary.left()) != null)) {
                compare(binary.right(), binary.operator().mirrored(), binary.left());
            }
        } else if (expression instanceof Expression.In in) {
            in(in);
        } else if (expression instanceof Expression.IsNull isNull && !isNull.negated()) {
            SourceColumn column = column(isNull.operand());
            if (column != null) {
                found.add(new Condition.IsNull(column));
            }
        } else if (expression instanceof Expression.Between between && !between.negated()) {
            SourceColumn column = column(between.operand());
            if (column != null && isValue(between.low()) && isValue(between.high())) {
                found.add(new Condition.Between(
                        column, between.low().span(), between.high().span()));
            } else if (column != null && areTimes(column, List.of(between.low(), between.high()))) {
                compare(between.operand(), Operator.GREATER_OR_EQUAL, between.low());
                compare(between.operand(), Operator.LESS_OR_EQUAL, between.high());
            }
        }
    }

    private void compare(Expression left, Operator operator, Expression right) {
        if (left instanceof Expression.Row && right instanceof Expression.Row) {
            compareRows(left.children(), operator, right.children());
            return;
        }
        SourceColumn column = column(left);
        SourceColumn other = column(right);
        if (column != null && other != null && operator == Operator.EQUAL) {
            found.add(new Condition.Equal(column, other));
        } else if (column != null && isValue(right)) {
            switch (operator) {
                case NULL_SAFE_EQUAL ->
                    found.add(
                            tokens.is(right.span().from(), "NULL")
                                    ? new Condition.IsNull(column)
                                    : new Condition.Compared(column, operator, right.span()));
                case EQUAL, LESS, LESS_OR_EQUAL, GREATER, GREATER_OR_EQUAL ->
                    found.add(new Condition.Compared(column, operator, right.span()));
                default -> {}
            }
        } else if (column != null
                && operator.isComparison()
                && operator != Operator.NOT_EQUAL
                && operator != Operator.NULL_SAFE_EQUAL) {
            ClockValue value = clock(right);
            if (value != null) {
                found.add(new Condition.Timed(column, operator, value));
            }
        }
    }

    private @Nullable ClockValue clock(Expression expression) {
        return ClockReader.read(tokens, expression.span());
    }

    /**
     * Whether these are times that each compare with a column as they would alone. BETWEEN and IN pick one type for all
     * their operands, which for a column of dates is its own.
     */
    private boolean areTimes(SourceColumn column, List<Expression> operands) {
        ColumnSchema schema = column.schema();
        boolean dates = ofDates
                || (schema != null && (schema.isTemporal() || schema.dataType().equals("timestamp")));
        return dates
                ? operands.stream()
                        .allMatch(operand -> clock(operand) != null
                                || (operand instanceof Expression.Constant
                                        && tokens.kind(operand.span().to() - 1) == TokenKind.STRING))
                : operands.stream().allMatch(operand -> clock(operand) instanceof ClockValue.Moment)
                        || operands.stream().allMatch(operand -> clock(operand) instanceof ClockValue.Formatted);
    }

    /** An order between rows bounds only their first values. */
    private void compareRows(List<Expression> left, Operator operator, List<Expression> right) {
        if (left.size() != right.size()) {
            return;
        }
        switch (operator) {
            case EQUAL -> IntStream.range(0, left.size()).forEach(i -> compare(left.get(i), operator, right.get(i)));
            case LESS, LESS_OR_EQUAL -> compare(left.get(0), Operator.LESS_OR_EQUAL, right.get(0));
            case GREATER, GREATER_OR_EQUAL -> compare(left.get(0), Operator.GREATER_OR_EQUAL, right.get(0));
            default -> {}
        }
    }

    private void in(Expression.In in) {
        List<@Nullable SourceColumn> columns = new ArrayList<>();
        boolean row = in.operand() instanceof Expression.Row;
        (row ? in.operand().children() : List.of(in.operand())).forEach(operand -> columns.add(column(operand)));
        SourceColumn first = columns.get(0);
        if (in.set() instanceof Expression.Subquery subquery) {
            Block block = subqueries.get(subquery.span().from());
            if (block != null) {
                block.comparedWith(columns, in.negated());
            }
        } else if (in.set() instanceof Expression.ConstantList list && !in.negated()) {
            if (row) {
                found.add(new Condition.RowListed(columns, list.span()));
            } else if (first != null) {
                found.add(new Condition.Listed(first, list.span()));
            }
        } else if (first != null
                && !row
                && !in.negated()
                && in.set() instanceof Expression.Row list
                && (list.children().stream().allMatch(this::isValue) || areTimes(first, list.children()))) {
            found.add(new Condition.Either(list.children().stream()
                    .map(value -> List.of(equalTo(first, value)))
                    .toList()));
        }
    }

    private Condition equalTo(SourceColumn column, Expression value) {
        ClockValue clock = clock(value);
        return clock == null
                ? new Condition.Compared(column, Operator.EQUAL, value.span())
                : new Condition.Timed(column, Operator.EQUAL, clock);
    }

    /** A constant, or a value of the session that the statement does not change. */
    private boolean isValue(Expression expression) {
        return expression instanceof Expression.Constant
                || SessionReference.isValue(
                        tokens, expression.span().from(), expression.span().to());
    }

    private @Nullable SourceColumn column(Expression expression) {
        if (ofDates != isDate(expression)) {
            return null;
        }
        Expression operand = ofDates ? expression.children().get(0) : expression;
        return operand instanceof Expression.Column column ? scope.resolve(column) : null;
    }
}
