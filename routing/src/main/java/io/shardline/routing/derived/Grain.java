package io.shardline.routing.derived;

import io.shardline.routing.analysis.Analysis;
import io.shardline.routing.analysis.Block;
import io.shardline.routing.analysis.Source;
import io.shardline.routing.analysis.SourceColumn;
import io.shardline.routing.analysis.TableUse;
import io.shardline.routing.lex.Tokens;
import io.shardline.routing.model.Expression;
import io.shardline.routing.model.Operator;
import io.shardline.routing.model.OrderItem;
import io.shardline.routing.model.Query;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Which rows of its tables a row of a block's result can depend on, also through the queries that it reads. In its lists of
 * terms, null stands for a value that is none.
 */
final class Grain {
    private final Block block;
    private final Analysis analysis;
    private final Tokens tokens;
    private final Map<Source, Grain> nested = new LinkedHashMap<>();
    private final List<@Nullable Term> outputs = new ArrayList<>();

    /** For each column that is a ROW_NUMBER(), its partition. */
    private final List<@Nullable List<@Nullable Term>> partitions = new ArrayList<>();

    /** For each query of whose partitions WHERE keeps one row each, those partitions. */
    private final Map<Source, List<@Nullable Term>> firsts = new HashMap<>();

    private @Nullable List<Term> shared;
    private @Nullable List<@Nullable Term> identity;

    Grain(Block block, Analysis analysis, Tokens tokens) {
        this.block = block;
        this.analysis = analysis;
        this.tokens = tokens;
        for (Source source : block.sources()) {
            if (source.use() == null) {
                nested.put(source, new Grain(Objects.requireNonNull(source.definition()), analysis, tokens));
            }
        }
        read(block.select());
    }

    Block block() {
        return block;
    }

    /** Those of the queries in its FROM clause. */
    Collection<Grain> nested() {
        return nested.values();
    }

    /** At any depth, in the order of the FROM clauses. */
    List<TableUse> tables() {
        return block.sources().stream()
                .flatMap(source -> tablesOf(source).stream())
                .toList();
    }

    private List<TableUse> tablesOf(Source source) {
        Grain below = nested.get(source);
        return below != null ? below.tables() : List.of(Objects.requireNonNull(source.use()));
    }

    /** The table itself, or the query in this block's FROM clause that reads it. */
    Source sourceOf(TableUse table) {
        return block.sources().stream()
                .filter(source -> tablesOf(source).contains(table))
                .findFirst()
                .orElseThrow();
    }

    /** Whether no outer join can put NULLs in place of a table's row. */
    boolean alwaysHas(TableUse table) {
        Source source = sourceOf(table);
        Grain below = nested.get(source);
        return !source.nullExtended() && (below == null || below.alwaysHas(table));
    }

    /** The term that each column of the result is. */
    List<@Nullable Term> outputs() {
        return outputs;
    }

    /** The terms in which all of a table's rows behind a row of the result agree; null if that is just one row. */
    @Nullable
    List<Term> shared(TableUse table) {
        List<Term> below = sharedBelow(table);
        return shared == null ? below : common(shared, below);
    }

    /** Whether each row of the FROM clause has one value of a term behind it. */
    boolean joinsOneValueOf(Term term) {
        List<Term> below = sharedBelow(term.use);
        return below == null || below.contains(term);
    }

    private @Nullable List<Term> sharedBelow(TableUse table) {
        Grain below = nested.get(sourceOf(table));
        return below == null ? null : below.shared(table);
    }

    /**
     * Terms in which no two rows of the result agree; null if none are known.
     *
     * @param joinedOnce whether no join repeats a row of this table
     */
    @Nullable
    List<@Nullable Term> identity(TableUse table, boolean joinedOnce) {
        Source source = sourceOf(table);
        Grain below = nested.get(source);
        if (identity != null || below == null || (!joinedOnce && block.sources().size() > 1)) {
            return identity;
        }
        return firsts.containsKey(source) ? firsts.get(source) : below.identity(table, joinedOnce);
    }

    boolean isWindowed() {
        return block.hasWindows() || nested().stream().anyMatch(Grain::isWindowed);
    }

    private void read(Query.Select select) {
        List<Block.Output> own = block.outputs();
        if (own == null) {
            throw Nesting.refusal("its * stands for a column without a name", "give each expression an alias");
        }
        own.forEach(output -> outputs.add(termOf(output)));
        keepFirstOfPartitions(select);
        if (select.aggregates()) {
            List<@Nullable Term> groups = new ArrayList<>();
            select.groupBy().forEach(item -> groups.add(grouped(item, own)));
            shared = common(groups, shared);
            identity = groups;
        }
        select.outputExpressions().flatMap(Expression::walk).forEach(expression -> {
            if (expression instanceof Expression.Window window) {
                shared = common(partition(window, own), shared);
            }
        });
        if (select.distinct()) {
            shared = common(outputs, shared);
            identity = outputs;
        }
        own.forEach(output -> partitions.add(
                output.expression() instanceof Expression.Window window
                                && tokens.is(window.span().from(), "ROW_NUMBER")
                        ? partition(window, own)
                        : null));
    }

    private void keepFirstOfPartitions(Query.Select select) {
        Expression where = select.where();
        for (Expression conjunct : where == null ? List.<Expression>of() : where.conjuncts()) {
            if (conjunct instanceof Expression.Binary equal
                    && equal.operator() == Operator.EQUAL
                    && equal.left() instanceof Expression.Column name
                    && equal.right() instanceof Expression.Constant) {
                SourceColumn number = analysis.columnAt(name.span().from());
                List<@Nullable Term> partition = number == null ? null : below(number, grain -> grain.partitions);
                if (number != null && partition != null) {
                    firsts.put(number.source(), partition);
                }
            }
        }
    }

    /** @param others null for all terms */
    private static List<Term> common(List<? extends @Nullable Term> terms, @Nullable List<Term> others) {
        List<Term> kept = new ArrayList<>();
        for (Term term : terms) {
            if (term != null && !kept.contains(term) && (others == null || others.contains(term))) {
                kept.add(term);
            }
        }
        return kept;
    }

    /** In GROUP BY, a column wins over an alias. */
    private @Nullable Term grouped(OrderItem item, List<Block.Output> own) {
        if (item.isOrdinal()) {
            return item.ordinal() >= 1 && item.ordinal() <= own.size() ? termOf(own.get(item.ordinal() - 1)) : null;
        }
        Block.Output aliased = aliased(item.expression(), own);
        return aliased != null && analysis.columnAt(item.expression().span().from()) == null
                ? termOf(aliased)
                : termOf(item.expression());
    }

    /** The servers differ in whether an alias or a column wins here, so a name that could be either is no term. */
    private List<@Nullable Term> partition(Expression.Window window, List<Block.Output> own) {
        List<@Nullable Term> terms = new ArrayList<>();
        for (Expression expression : window.partitionBy()) {
            Block.Output aliased = aliased(expression, own);
            Term term = termOf(expression);
            Term other = aliased == null ? term : termOf(aliased);
            boolean onlyAlias =
                    aliased != null && analysis.columnAt(expression.span().from()) == null;
            terms.add(onlyAlias || Objects.equals(term, other) ? other : null);
        }
        return terms;
    }

    private static Block.@Nullable Output aliased(Expression expression, List<Block.Output> own) {
        return expression instanceof Expression.Column name && name.table() == null
                ? own.stream()
                        .filter(output -> name.name().equalsIgnoreCase(output.name()))
                        .findFirst()
                        .orElse(null)
                : null;
    }

    private @Nullable Term termOf(Block.Output output) {
        Expression expression = output.expression();
        return expression != null ? termOf(expression) : termOf(output.column());
    }

    /** For an expression of this block. */
    @Nullable
    Term termOf(Expression expression) {
        return expression instanceof Expression.Column
                ? termOf(analysis.columnAt(expression.span().from()))
                : Term.of(expression, analysis, tokens);
    }

    @Nullable
    Term termOf(@Nullable SourceColumn column) {
        if (column == null) {
            return null;
        }
        return column.source().use() != null ? Term.of(column) : below(column, Grain::outputs);
    }

    /** What is known of a column of a nested query; null for any other column. */
    private <T> @Nullable T below(SourceColumn column, Function<Grain, List<@Nullable T>> byColumn) {
        Grain grain = nested.get(column.source());
        List<SourceColumn> all = column.source().allColumns();
        return grain == null || all == null || all.size() != grain.outputs.size()
                ? null
                : byColumn.apply(grain).get(all.indexOf(column));
    }
}
