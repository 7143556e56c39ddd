package io.shardline.routing.mergeplan;

import io.shardline.protocol.SqlException;
import io.shardline.routing.analysis.ScatterSelect;
import io.shardline.routing.lex.TokenKind;
import io.shardline.routing.lex.Tokens;
import io.shardline.routing.merge.Pipeline;
import io.shardline.routing.model.Expression;
import io.shardline.routing.model.OrderItem;
import io.shardline.routing.model.Query;
import io.shardline.routing.model.Span;
import io.shardline.routing.term.Fragment;
import io.shardline.routing.term.Refusals;
import io.shardline.routing.term.Scope;
import io.shardline.routing.term.Terms;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.OptionalInt;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Plans a SELECT whose FROM and WHERE each physical table can evaluate on its own rows. */
public final class MergePlanner {
    private MergePlanner() {}

    /** Declines by throwing {@link SqlException}: MySQL's own error, or the reason why merging would not be exact. */
    public static MergePlan plan(ScatterSelect block, Tokens tokens) {
        Query.Select select = block.select();
        Refusals.check(select, tokens);
        if (!select.distinct() && !select.aggregates() && select.orderBy().isEmpty()) {
            return concatenation(select, tokens);
        }
        return checkingLabels(plan(block, tokens, true), select, tokens);
    }

    private static MergePlan concatenation(Query.Select select, Tokens tokens) {
        Expression having = select.having();
        Pushdown.Clauses clauses = new Pushdown.Clauses(
                false, List.of(), having == null ? null : Fragment.copy(having.span()), List.of(), true);
        BoundMerge merge =
                new BoundMerge(Pipeline.CONCATENATION, ShardSelect.of(select, tokens, clauses, List.of()), true);
        return execution -> merge;
    }

    /**
     * With {@code assumesLiterals}, expressions that are written alike share a column. Another execution may give them
     * different literals, and then gets a plan that assumes nothing.
     */
    private static MergePlan plan(ScatterSelect block, Tokens tokens, boolean assumesLiterals) {
        Query.Select select = block.select();
        Terms terms = new Terms(block::resolve, tokens);
        Scope scope = new Scope(block, terms, tokens);
        ShardColumns columns = new ShardColumns(scope.selected(), terms, tokens.dialect(), assumesLiterals);
        boolean mariaDb = tokens.dialect().version().mariaDb();
        Pushdown pushdown = select.aggregates() && !scope.confinesToOneTable(Keys.terms(scope.groupKeys()))
                ? new GroupPlanner(select, scope, terms, columns, tokens.dialect()).plan()
                : new RowPlanner(select, scope, terms, columns, mariaDb).plan();
        BoundMerge merge = new BoundMerge(
                new Pipeline(
                        pushdown.mergeOrder(),
                        pushdown.steps(),
                        OptionalInt.of(columns.visibleCount()),
                        columns.hidden().size(),
                        columns.isTentative()),
                ShardSelect.of(select, tokens, pushdown.shard(), columns.hidden()),
                pushdown.shard().limit());
        MergePlan plan = checkingTextNames(execution -> merge, scope.usedTextNames());
        List<ShardColumns.Assumption> assumptions =
                columns.assumptions().stream().distinct().toList();
        if (assumptions.isEmpty()) {
            return plan;
        }
        MergePlan fallback = planOrRefusal(block, tokens);
        return execution -> assumptions.stream().allMatch(each -> execution.sameLiterals(each.first(), each.second()))
                ? plan.bind(execution)
                : fallback.bind(execution);
    }

    private static MergePlan checkingTextNames(MergePlan plan, Map<Span, String> names) {
        if (names.isEmpty()) {
            return plan;
        }
        return execution -> {
            names.forEach((planned, name) -> {
                Span item = execution.span(planned);
                if (!execution.tokens().source(item.from(), item.to()).equalsIgnoreCase(name)) {
                    throw Refusals.because("no selected item is written as " + name + "; give it an alias");
                }
            });
            return plan.bind(execution);
        };
    }

    private static MergePlan planOrRefusal(ScatterSelect block, Tokens tokens) {
        try {
            return plan(block, tokens, false);
        } catch (SqlException refusal) {
            return execution -> {
                throw refusal;
            };
        }
    }

    /** A selected string without an alias is named by its value, and may take a name away from a column. */
    private static MergePlan checkingLabels(MergePlan plan, Query.Select select, Tokens tokens) {
        int[] strings = select.items().stream()
                .filter(item -> item.alias() == null && item.expression() instanceof Expression.Constant)
                .mapToInt(item -> item.expression().span().to() - 1)
                .filter(token -> tokens.kind(token) == TokenKind.STRING)
                .toArray();
        if (strings.length == 0) {
            return plan;
        }
        Set<String> names = Stream.concat(
                        select.orderBy().stream().map(OrderItem::expression),
                        Stream.ofNullable(select.having()).flatMap(Expression::walk))
                .flatMap(node -> node instanceof Expression.Column column && column.table() == null
                        ? Stream.of(column.name().toLowerCase(Locale.ROOT))
                        : Stream.empty())
                .collect(Collectors.toUnmodifiableSet());
        return execution -> {
            Tokens current = execution.tokens();
            for (int token : strings) {
                String label = new String(
                        current.stringValue(execution.token(token)),
                        current.dialect().charset().java());
                if (names.contains(label.strip().toLowerCase(Locale.ROOT))) {
                    throw Refusals.because("the selected string '" + label + "' is also the name of a column it uses");
                }
            }
            return plan.bind(execution);
        };
    }
}
