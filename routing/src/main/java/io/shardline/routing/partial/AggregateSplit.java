package io.shardline.routing.partial;

import io.shardline.routing.analysis.SourceColumn;
import io.shardline.routing.model.Expression;
import io.shardline.routing.model.Operator;
import io.shardline.routing.plan.Functions;
import io.shardline.routing.schema.ColumnSchema;
import io.shardline.routing.term.Digits;
import io.shardline.routing.term.Fragment;
import io.shardline.routing.term.Term;
import io.shardline.routing.term.Terms;
import io.shardline.routing.term.ValueKind;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Divides aggregates into a part for each shard and a part that combines those, with the type and digits of the whole. */
record AggregateSplit(Portion portion, PartialTable table, Terms terms) {
    private static final String COUNT_OPENING = "CAST(COALESCE(SUM(";
    private static final String COUNT_CLOSING = "), 0) AS SIGNED)";
    private static final Set<String> IGNORE_DUPLICATES = Functions.words("BIT_AND BIT_OR MAX MIN");

    /** Values whose least or greatest is the same value again once a derived table has held it. */
    private static final Set<ValueKind> PLAIN =
            Set.of(ValueKind.EXACT, ValueKind.DOUBLE, ValueKind.TEMPORAL, ValueKind.STRING, ValueKind.BINARY);

    /** Whether it needs each of its values only once, and so may read the partial groups as it would read the rows. */
    static boolean ignoresDuplicates(Expression.Aggregate call) {
        return call.distinct() || IGNORE_DUPLICATES.contains(call.name());
    }

    /**
     * The text that combines the parts; null if it cannot be divided.
     *
     * @param confined whether its values within one group all lie in one physical table
     */
    @Nullable
    String split(Expression.Aggregate call, boolean confined) {
        boolean allRows = call.arguments().size() == 1 && call.arguments().get(0) instanceof Expression.Star;
        if (call.name().equals("COUNT") && allRows) {
            return count(rowCount());
        }
        if (call.arguments().isEmpty() || !terms.arguments(call).stream().allMatch(this::isPartial)) {
            return null;
        }
        Term argument = terms.arguments(call).get(0);
        boolean adds = !call.distinct() && !new Digits(terms).hidden(argument);
        return switch (call.name()) {
            case "COUNT" -> !call.distinct() || confined ? count(whole(call)) : null;
            case "SUM" -> adds ? "SUM(" + part("SUM", argument) + ")" : null;
            // A quotient keeps the same hidden digits as an average.
            case "AVG" -> adds ? "(SUM(" + part("SUM", argument) + ") / SUM(" + part("COUNT", argument) + "))" : null;
            case "MIN", "MAX" -> keepsExtremes(argument) ? call.name() + "(" + whole(call) + ")" : null;
            case "BIT_AND", "BIT_OR", "BIT_XOR" ->
                // MySQL applies these to binary strings as strings, and has no neutral value for a shard without rows.
                ValueKind.of(argument, terms) == ValueKind.BINARY ? null : call.name() + "(" + whole(call) + ")";
            default -> null;
        };
    }

    /** COUNT of a value of the other tables. */
    Fragment countOf(Fragment value) {
        return value.between(COUNT_OPENING + "IF((", ") IS NULL, 0, " + rowCount() + ")" + COUNT_CLOSING);
    }

    /** How many of the query's rows one partial group stands for. */
    private String rowCount() {
        String count = table.add("COUNT(*)", Fragment.text("COUNT(*)"));
        return portion.nullExtended() ? "COALESCE(" + count + ", 1)" : count;
    }

    private static String count(String counts) {
        return COUNT_OPENING + counts + COUNT_CLOSING;
    }

    private String whole(Expression.Aggregate call) {
        return table.add(identity(call.name(), terms.of(call, Term.UNSELECTED)), Fragment.copy(call.span()));
    }

    private String part(String function, Term argument) {
        return table.add(identity(function + "()", argument), argument.sql().between(function + "(", ")"));
    }

    /** Literals may differ in the next execution, and each reading of text as a number gives its own warnings. */
    private Object identity(String function, Term term) {
        Expression expression = Objects.requireNonNull(term.expression());
        boolean shared = !terms.hasLiterals(expression) && ValueKind.of(term, terms) != ValueKind.STRING;
        Object signature = shared ? terms.signature(term) : null;
        return List.of(function, signature != null ? signature : expression.span());
    }

    /** Whether the partial groups can aggregate the value, and the rows that an outer join adds would not count. */
    private boolean isPartial(Term argument) {
        return terms.parts(argument)
                        .allMatch(part -> !(part.node() instanceof Expression.Column) || portion.has(part.column()))
                && (!portion.nullExtended() || isNullWithItsColumns(argument.expression()));
    }

    private static boolean isNullWithItsColumns(@Nullable Expression expression) {
        boolean strict = expression instanceof Expression.Negation
                || (expression instanceof Expression.Binary binary && binary.operator() != Operator.NULL_SAFE_EQUAL);
        return expression instanceof Expression.Column
                || (strict
                        && expression != null
                        && expression.children().stream().anyMatch(AggregateSplit::isNullWithItsColumns));
    }

    private boolean keepsExtremes(Term argument) {
        if (argument.column() != null) {
            ValueKind kind = ValueKind.of(argument, terms);
            return PLAIN.contains(kind) || kind == ValueKind.NUMBER || kind == ValueKind.TIMESTAMP;
        }
        return !new Digits(terms).hidden(argument)
                && !terms.hasSymbol(argument, "COLLATE")
                && terms.parts(argument).allMatch(part -> {
                    SourceColumn column = part.column();
                    ColumnSchema schema = column == null ? null : column.schema();
                    return column == null || (schema != null && PLAIN.contains(ValueKind.of(schema)));
                });
    }
}
