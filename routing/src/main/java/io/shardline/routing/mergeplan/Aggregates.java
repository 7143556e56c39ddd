package io.shardline.routing.mergeplan;

import io.shardline.routing.merge.Aggregate;
import io.shardline.routing.merge.Operand;
import io.shardline.routing.model.Expression;
import io.shardline.routing.term.Digits;
import io.shardline.routing.term.Fragment;
import io.shardline.routing.term.Refusals;
import io.shardline.routing.term.Scope;
import io.shardline.routing.term.Term;
import io.shardline.routing.term.Terms;
import io.shardline.routing.term.ValueKind;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalInt;
import org.jspecify.annotations.Nullable;

/** The aggregates of a block whose groups span tables: what the shards compute for each, and how the partials combine. */
final class Aggregates {
    /** {@code distinctArguments} is empty unless duplicates matter. */
    private record Entry(Aggregate aggregate, List<Term> distinctArguments) {}

    private final Scope scope;
    private final Terms terms;
    private final ShardColumns columns;
    private final Map<Integer, Entry> byPosition = new LinkedHashMap<>();
    private boolean hasPlainValues;

    Aggregates(Scope scope, Terms terms, ShardColumns columns) {
        this.scope = scope;
        this.terms = terms;
        this.columns = columns;
    }

    /** Has the term's column hold its value for the whole group. Gives its aggregate, if it is one. */
    @Nullable
    Aggregate include(Term term) {
        if (!(term.expression() instanceof Expression.Aggregate call)) {
            if (terms.hasAggregate(term)) {
                throw Refusals.because("it computes " + term.label() + " from an aggregate");
            }
            hasPlainValues = true;
            return null;
        }
        return byPosition
                .computeIfAbsent(columns.position(term), unused -> plan(term, call))
                .aggregate();
    }

    /** Whether some included value is taken from a row rather than aggregated. */
    boolean hasPlainValues() {
        return hasPlainValues;
    }

    /**
     * The argument lists by which the shards must also group. There are none where no value of a DISTINCT aggregate can
     * occur in two tables within one group, since the shards' results then simply add up.
     */
    List<List<Term>> subgroups() {
        List<List<Term>> lists = byPosition.values().stream()
                .map(Entry::distinctArguments)
                .filter(arguments -> !arguments.isEmpty())
                .toList();
        return lists.stream().allMatch(this::isLocal) ? List.of() : lists;
    }

    private boolean isLocal(List<Term> arguments) {
        List<Term> values = new ArrayList<>(arguments);
        values.addAll(Keys.terms(scope.groupKeys()));
        return scope.confinesToOneTable(values);
    }

    /** The aggregates, given that the rows of a group arrive in order of the first of {@link #subgroups}. */
    List<Aggregate> combined(Keys keys) {
        List<List<Term>> subgroups = subgroups();
        List<Aggregate> aggregates = new ArrayList<>();
        for (Entry entry : byPosition.values()) {
            if (subgroups.isEmpty() || entry.distinctArguments.isEmpty()) {
                aggregates.add(entry.aggregate);
            } else {
                List<Term.Key> arguments = Keys.ascending(entry.distinctArguments);
                List<Term.Key> leading = Keys.ascending(subgroups.get(0));
                boolean sorted = keys.within(arguments, leading) && keys.within(leading, arguments);
                if (!sorted) {
                    columns.doubt();
                }
                aggregates.add(new Aggregate.Distinct(entry.aggregate, keys.comparable(arguments), sorted));
            }
        }
        return aggregates;
    }

    private Entry plan(Term term, Expression.Aggregate call) {
        List<Term> arguments = terms.arguments(call);
        if (arguments.isEmpty() || terms.isVolatile(term)) {
            throw cannotCombine(term);
        }
        Aggregate aggregate = switch (call.name()) {
            case "COUNT" -> new Aggregate.Count(columns.operand(term));
            case "SUM" -> new Aggregate.Sum(columns.operand(term), hiddenDigits(arguments.get(0)));
            case "AVG" -> average(term, arguments.get(0), call.distinct() ? "(DISTINCT " : "(");
            case "MIN", "MAX" -> extreme(term, call.name().equals("MAX"));
            case "BIT_AND" -> new Aggregate.Bits(columns.operand(term), Aggregate.BitOperator.AND);
            case "BIT_OR" -> new Aggregate.Bits(columns.operand(term), Aggregate.BitOperator.OR);
            case "BIT_XOR" -> new Aggregate.Bits(columns.operand(term), Aggregate.BitOperator.XOR);
            default -> variance(term, call, arguments.get(0));
        };
        boolean distinct = call.distinct() && !(aggregate instanceof Aggregate.Extreme);
        // The shards cannot group by a constant: an integer would be a position.
        if (distinct
                && (arguments.stream().anyMatch(Term::isConstant)
                        || call.arguments().stream().anyMatch(terms::isInteger))) {
            throw cannotCombine(term);
        }
        return new Entry(aggregate, distinct ? arguments : List.of());
    }

    private static RuntimeException cannotCombine(Term term) {
        return Refusals.because("the shards' results for " + term.label() + " cannot be combined");
    }

    private Aggregate average(Term term, Term argument, String opening) {
        if (ValueKind.of(argument, terms) == ValueKind.STRING) {
            throw Refusals.because(
                    "the shards would read the text in " + term.label() + " twice, with twice the warnings");
        }
        Operand sum = columns.addSum(
                argument.sql().between("SUM" + opening, ")"), term.label(), ValueKind.of(argument, terms));
        Operand count = Operand.plain(term.label(), columns.add(argument.sql().between("COUNT" + opening, ")")));
        return new Aggregate.Average(
                columns.operand(term), new Aggregate.Sum(sum, hiddenDigits(argument)), new Aggregate.Count(count));
    }

    private Aggregate variance(Term term, Expression.Aggregate call, Term argument) {
        if (!ValueKind.isVariance(call.name()) || !ValueKind.of(argument, terms).isNumber()) {
            throw cannotCombine(term);
        }
        columns.doubt();
        Fragment value = argument.sql().between("(", ") + 0e0");
        return new Aggregate.Variance(
                columns.operand(term),
                call.name().endsWith("_SAMP"),
                call.name().startsWith("STD"),
                columns.add(value.between("COUNT(", ")")),
                columns.add(value.between("AVG(", ")")),
                columns.add(value.between("VAR_POP(", ")")));
    }

    private Aggregate extreme(Term term, boolean greatest) {
        if (ValueKind.of(term, terms) == ValueKind.BIT && !scope.groupKeys().isEmpty()) {
            throw Refusals.because("the server prints " + term.label() + " as bits or digits, depending on its plan");
        }
        return new Aggregate.Extreme(columns.operand(term), greatest);
    }

    /** A column that tells whether any of the summands differs from its text. */
    private OptionalInt hiddenDigits(Term summand) {
        if (!mayHideDigits(summand)) {
            return OptionalInt.empty();
        }
        columns.doubt();
        Fragment value = summand.sql().between("(", ")");
        Fragment shown = value.between("CAST(CONCAT(", ") AS DECIMAL(65, 30))");
        return OptionalInt.of(
                columns.add(Fragment.join(" - ", List.of(value, shown)).between("MAX(", " <> 0)")));
    }

    /** Whether a DECIMAL value of this term could carry more digits than the server prints. */
    boolean mayHideDigits(Term term) {
        return new Digits(terms).hiddenInDecimal(term);
    }
}
