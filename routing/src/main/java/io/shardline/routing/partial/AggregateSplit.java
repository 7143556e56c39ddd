package io.shardline.routing.partial;

import io.shardline.routing.analysis.SourceColumn;
import io.shardline.routing.model.Expression;
import io.shardline.routing.model.Span;
import io.shardline.routing.plan.Functions;
import io.shardline.routing.schema.ColumnSchema;
import io.shardline.routing.term.Digits;
import io.shardline.routing.term.Fragment;
import io.shardline.routing.term.Term;
import io.shardline.routing.term.Terms;
import io.shardline.routing.term.ValueKind;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Divides aggregates into a part for each shard and a part that combines those, with the type and digits of the whole. */
record AggregateSplit(Portion portion, PartialTable table, Terms terms, Averages averages) {
    private static final int COUNT_ALL_TOKENS = 4;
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
        if (call.arguments().stream().anyMatch(Expression.Star.class::isInstance)) {
            return call.name().equals("COUNT") && call.span().length() == COUNT_ALL_TOKENS ? count(rowCount()) : null;
        }
        if (call.arguments().isEmpty() || !terms.arguments(call).stream().allMatch(this::isPartial)) {
            return null;
        }
        Term argument = terms.arguments(call).get(0);
        boolean adds = !call.distinct() && !new Digits(terms).hidden(argument);
        return switch (call.name()) {
            case "COUNT" -> !call.distinct() || confined ? count(part(call.name(), call)) : null;
            case "SUM" -> adds ? "SUM(" + part("SUM", call) + ")" : null;
            case "AVG" ->
                adds
                        ? averages.quotient(call, "SUM(" + part("SUM", call) + ")", "SUM(" + part("COUNT", call) + ")")
                        : null;
            case "MIN", "MAX" -> keepsExtremes(argument) ? call.name() + "(" + part(call.name(), call) + ")" : null;
            case "BIT_AND", "BIT_OR", "BIT_XOR" ->
                // MySQL applies these to binary strings as strings, and has no neutral value for a shard without rows.
                ValueKind.of(argument, terms) == ValueKind.BINARY
                        ? null
                        : call.name() + "(" + part(call.name(), call) + ")";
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

    /** Adds a function of the call's own operands, unless the table has it. */
    private String part(String function, Expression.Aggregate call) {
        Span operands = new Span(call.span().from() + 1, call.span().to());
        // Literals may differ in the next execution, and each reading of text as a number gives its own warnings.
        boolean shared = !terms.hasLiterals(call)
                && terms.arguments(call).stream()
                        .noneMatch(argument -> ValueKind.of(argument, terms) == ValueKind.STRING);
        Object identity = shared ? terms.source(operands) : operands;
        return table.add(List.of(function, identity), Fragment.copy(operands).between(function, ""));
    }

    /** Whether the partial groups can aggregate the value, and the rows that an outer join adds would not count. */
    private boolean isPartial(Term argument) {
        return terms.parts(argument)
                        .allMatch(part -> !(part.node() instanceof Expression.Column) || portion.has(part.column()))
                && (!portion.nullExtended() || terms.isNullWithItsColumns(argument));
    }

    private boolean keepsExtremes(Term argument) {
        if (argument.column() != null) {
            ValueKind kind = ValueKind.of(argument, terms);
            return PLAIN.contains(kind) || kind == ValueKind.NUMBER || kind == ValueKind.TIMESTAMP;
        }
        return !new Digits(terms).hidden(argument)
                && !terms.hasSymbol(argument, "COLLATE")
                && !terms.mentionsJson()
                && terms.parts(argument).allMatch(part -> {
                    SourceColumn column = part.column();
                    ColumnSchema schema = column == null ? null : column.schema();
                    return column == null || (schema != null && PLAIN.contains(ValueKind.of(schema)));
                });
    }
}
