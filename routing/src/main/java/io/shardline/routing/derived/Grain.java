package io.shardline.routing.derived;

import io.shardline.routing.analysis.Analysis;
import io.shardline.routing.analysis.Block;
import io.shardline.routing.analysis.SourceColumn;
import io.shardline.routing.lex.Tokens;
import io.shardline.routing.model.Expression;
import io.shardline.routing.model.Operator;
import io.shardline.routing.model.OrderItem;
import io.shardline.routing.model.Query;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Which rows of the join a row of the result can depend on, followed through the blocks from the innermost. In its lists
 * of terms, null stands for a value that is none.
 */
final class Grain {
    private final Analysis analysis;
    private final Tokens tokens;

    /** For each column of the block below that is a ROW_NUMBER(), its partition. */
    private final List<@Nullable List<@Nullable Term>> partitions = new ArrayList<>();

    private List<Block.Output> columns = List.of();
    private List<@Nullable Term> outputs = List.of();
    private @Nullable List<Term> shared;
    private @Nullable List<@Nullable Term> identity;
    private boolean windowed;

    Grain(List<Query.Select> blocks, Analysis analysis, Tokens tokens) {
        this.analysis = analysis;
        this.tokens = tokens;
        blocks.forEach(select -> add(analysis.block(select)));
    }

    /** The term that each column of the result is. */
    List<@Nullable Term> outputs() {
        return outputs;
    }

    /** The terms in which all rows behind a row of the result agree; null if each has just one row behind it. */
    @Nullable
    List<Term> shared() {
        return shared;
    }

    /** Terms in which no two rows of the result agree; null if none are known. */
    @Nullable
    List<@Nullable Term> identity() {
        return identity;
    }

    boolean isWindowed() {
        return windowed;
    }

    private void add(Block block) {
        Query.Select select = block.select();
        List<Block.Output> own = block.outputs();
        if (own == null) {
            throw Nesting.refusal("its * stands for a column without a name", "give each expression an alias");
        }
        List<@Nullable Term> terms = new ArrayList<>();
        own.forEach(output -> terms.add(termOf(output)));
        keepFirstOfPartitions(select);
        if (select.aggregates()) {
            List<@Nullable Term> groups = new ArrayList<>();
            select.groupBy().forEach(item -> groups.add(grouped(item, own)));
            share(groups);
            identity = groups;
        }
        select.outputExpressions().flatMap(Expression::walk).forEach(expression -> {
            if (expression instanceof Expression.Window window) {
                windowed = true;
                share(partition(window, own));
            }
        });
        if (select.distinct()) {
            share(terms);
            identity = terms;
        }
        partitions.clear();
        own.forEach(output -> partitions.add(
                output.expression() instanceof Expression.Window window
                                && tokens.is(window.span().from(), "ROW_NUMBER")
                        ? partition(window, own)
                        : null));
        columns = own;
        outputs = terms;
    }

    private void keepFirstOfPartitions(Query.Select select) {
        Expression where = select.where();
        for (Expression conjunct : where == null ? List.<Expression>of() : where.conjuncts()) {
            if (conjunct instanceof Expression.Binary equal
                    && equal.operator() == Operator.EQUAL
                    && equal.left() instanceof Expression.Column number
                    && equal.right() instanceof Expression.Constant) {
                int position = positionBelow(analysis.columnAt(number.span().from()));
                if (position >= 0 && partitions.get(position) != null) {
                    identity = partitions.get(position);
                }
            }
        }
    }

    private void share(List<@Nullable Term> terms) {
        List<Term> earlier = shared;
        List<Term> kept = new ArrayList<>();
        for (Term term : terms) {
            if (term != null && !kept.contains(term) && (earlier == null || earlier.contains(term))) {
                kept.add(term);
            }
        }
        shared = kept;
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

    private @Nullable Term termOf(Expression expression) {
        return expression instanceof Expression.Column
                ? termOf(analysis.columnAt(expression.span().from()))
                : Term.of(expression, analysis, tokens);
    }

    private @Nullable Term termOf(@Nullable SourceColumn column) {
        int position = positionBelow(column);
        return position >= 0 ? outputs.get(position) : column == null ? null : Term.of(column);
    }

    /** -1 unless it is a column of the block below. */
    private int positionBelow(@Nullable SourceColumn column) {
        if (column == null || column.source().use() != null) {
            return -1;
        }
        List<SourceColumn> all = column.source().allColumns();
        return all != null && all.size() == columns.size() ? all.indexOf(column) : -1;
    }
}
