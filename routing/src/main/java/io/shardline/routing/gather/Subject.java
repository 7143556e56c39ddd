package io.shardline.routing.gather;

import io.shardline.routing.analysis.Analysis;
import io.shardline.routing.analysis.Block;
import io.shardline.routing.analysis.Facts;
import io.shardline.routing.analysis.Source;
import io.shardline.routing.analysis.SourceColumn;
import io.shardline.routing.analysis.TableUse;
import io.shardline.routing.analysis.Traits;
import io.shardline.routing.lex.TokenKind;
import io.shardline.routing.lex.Tokens;
import io.shardline.routing.model.Expression;
import io.shardline.routing.model.From;
import io.shardline.routing.model.Query;
import io.shardline.routing.model.Span;
import io.shardline.routing.model.Syntax;
import io.shardline.routing.plan.Functions;
import io.shardline.routing.plan.PlanContext;
import java.util.BitSet;
import java.util.Collection;
import java.util.HashSet;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The statement that is being planned, and what the planners ask about its parts. */
final class Subject {
    final Analysis analysis;
    final Tokens tokens;
    final PlanContext context;

    /** Tokens whose value may differ each time or on each server, or whose evaluation has an effect. */
    private final BitSet impure = new BitSet();

    /** Tokens whose value depends on which rows came before. */
    private final BitSet stateful = new BitSet();

    private final NavigableMap<Integer, Expression.Column> columns = new TreeMap<>();
    private final NavigableMap<Integer, From.Table> commonReads = new TreeMap<>();
    private final NavigableMap<Integer, TableUse> uses = new TreeMap<>();
    private final boolean filtersHaveState;

    Subject(Analysis analysis, Tokens tokens, PlanContext context) {
        this.analysis = analysis;
        this.tokens = tokens;
        this.context = context;
        analysis.columns().forEach(column -> columns.put(column.span().from(), column));
        analysis.commonReads()
                .keySet()
                .forEach(read -> commonReads.put(read.span().from(), read));
        analysis.uses().forEach(use -> uses.put(use.syntax().span().from(), use));
        findEffects();
        this.filtersHaveState = analysis.blocks().stream()
                .flatMap(block -> block.sources().stream())
                .flatMap(source -> source.clauses().stream())
                .anyMatch(clause -> hasState(clause.expression().span()));
    }

    private void findEffects() {
        boolean assigns = has(all(), i -> tokens.is(i, ":="));
        for (int i = 0; i < tokens.count(); i++) {
            boolean call = tokens.is(i + 1, "(");
            stateful.set(
                    i,
                    Traits.assigns(tokens, i)
                            || (call && tokens.is(i, "ROWNUM"))
                            || (call && tokens.is(i, "RAND") && !tokens.is(i + 2, ")")));
            impure.set(
                    i,
                    stateful.get(i)
                            || Functions.isVolatile(tokens, i)
                            || (assigns && tokens.kind(i) == TokenKind.USER_VARIABLE)
                            || (call && (tokens.is(i, "SLEEP") || tokens.is(i, "BENCHMARK")))
                            || tokens.is(i, "INTO"));
        }
        analysis.storedFunctions().forEach(call -> impure.set(call.span().from()));
    }

    Span all() {
        return new Span(0, tokens.count());
    }

    boolean isMariaDb() {
        return tokens.dialect().version().mariaDb();
    }

    /** Whether evaluating it on a shard, or twice, or not at all, changes nothing. */
    boolean isPure(Span span) {
        return !anyIn(impure, span);
    }

    boolean hasState(Span span) {
        return anyIn(stateful, span);
    }

    private static boolean anyIn(BitSet marked, Span span) {
        int first = marked.nextSetBit(span.from());
        return first >= 0 && first < span.to();
    }

    /** False if the result may depend on rows that a WHERE or ON clause looks at and rejects. */
    boolean mayFilter() {
        return !filtersHaveState;
    }

    /** False if a block may depend on rows that are filtered out later. */
    boolean seesThroughBlocks() {
        return stateful.isEmpty() && !analysis.hasOuterAggregate();
    }

    Facts factsAbout(Source source) {
        return analysis.factsAbout(source, seesThroughBlocks());
    }

    boolean has(Span span, IntPredicate token) {
        return IntStream.range(span.from(), span.to()).anyMatch(token);
    }

    boolean hasWord(Span span, String... words) {
        return Stream.of(words).anyMatch(word -> has(span, i -> tokens.is(i, word)));
    }

    /** The column that an expression is; null if it is anything else, or if that is not certain. */
    @Nullable
    SourceColumn column(Expression expression) {
        return expression instanceof Expression.Column
                ? analysis.columnAt(expression.span().from())
                : null;
    }

    /** The column names in a span, in order, with those in its subqueries. */
    Collection<Expression.Column> columnsIn(Span span) {
        return columns.subMap(span.from(), span.to()).values();
    }

    Collection<TableUse> usesIn(Span span) {
        return uses.subMap(span.from(), span.to()).values();
    }

    Collection<From.Table> commonReadsIn(Span span) {
        return commonReads.subMap(span.from(), span.to()).values();
    }

    Query.CommonTable commonTable(From.Table read) {
        return Objects.requireNonNull(analysis.commonReads().get(read));
    }

    /** Whether it has no subquery, aggregate or window, and so is a function of one row. */
    static boolean isPerRow(Expression expression) {
        return expression
                .walk()
                .noneMatch(node -> node instanceof Expression.Subquery
                        || node instanceof Expression.Aggregate
                        || node instanceof Expression.Window);
    }

    /** The one source that all the columns of a pure function of one row belong to; otherwise null. */
    @Nullable
    Source onlySourceOf(Expression expression) {
        Set<@Nullable Source> sources = new HashSet<>();
        for (Expression.Column name : columnsIn(expression.span())) {
            SourceColumn column = column(name);
            sources.add(column == null ? null : column.source());
        }
        return sources.size() == 1 && isPerRow(expression) && isPure(expression.span())
                ? sources.iterator().next()
                : null;
    }

    /** Whether a token is IN, or the ANY, SOME or ALL of a comparison. */
    boolean isQuantifier(int token) {
        return Stream.of("IN", "ANY", "SOME").anyMatch(word -> tokens.is(token, word))
                || (tokens.is(token, "ALL") && tokens.kind(token - 1) == TokenKind.SYMBOL);
    }

    /** Whether an average may be written as a quotient of sums; see {@link Syntax#TO_INTEGER}. */
    boolean mayDivideAverages() {
        return !has(all(), i -> Syntax.TO_INTEGER.contains(Syntax.keyword(tokens, i)));
    }

    boolean isOperandOfExists(Block block) {
        return isOperandOf(block, i -> tokens.is(i, "EXISTS"));
    }

    /** Whether a block is all that stands in the parentheses after an operator. */
    boolean isOperandOf(Block block, IntPredicate operator) {
        Span span = block.select().span();
        return tokens.is(span.from() - 1, "(") && tokens.is(span.to(), ")") && operator.test(span.from() - 2);
    }
}
