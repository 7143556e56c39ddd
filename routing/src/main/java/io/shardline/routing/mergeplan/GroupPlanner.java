package io.shardline.routing.mergeplan;

import io.shardline.routing.lex.Dialect;
import io.shardline.routing.lex.SqlMode;
import io.shardline.routing.merge.Aggregate;
import io.shardline.routing.merge.SortKey;
import io.shardline.routing.merge.Step;
import io.shardline.routing.model.Expression;
import io.shardline.routing.model.Query;
import io.shardline.routing.term.Fragment;
import io.shardline.routing.term.Refusals;
import io.shardline.routing.term.Scope;
import io.shardline.routing.term.Term;
import io.shardline.routing.term.Terms;
import java.util.ArrayList;
import java.util.List;
import java.util.OptionalInt;

/**
 * Plans a SELECT whose groups span tables. Each shard returns its partial groups in order of their keys, so the merge
 * combines them as they stream by. Only an order that the keys do not give needs memory.
 */
final class GroupPlanner {
    private final Query.Select select;
    private final Scope scope;
    private final Terms terms;
    private final ShardColumns columns;
    private final Dialect dialect;
    private final Keys keys;
    private final Aggregates aggregates;
    /** What follows the combining of groups. */
    private final List<Step> laterSteps = new ArrayList<>();

    GroupPlanner(Query.Select select, Scope scope, Terms terms, ShardColumns columns, Dialect dialect) {
        this.select = select;
        this.scope = scope;
        this.terms = terms;
        this.columns = columns;
        this.dialect = dialect;
        this.keys = new Keys(columns);
        this.aggregates = new Aggregates(scope, terms, columns);
    }

    Pushdown plan() {
        if (!select.groupBy().isEmpty()) {
            columns.groupRows();
        }
        scope.selected().forEach(aggregates::include);
        Expression having = select.having();
        if (having != null) {
            laterSteps.add(new HavingPlanner(scope, terms, columns, aggregates).plan(having));
        }
        List<Term.Key> order = scope.orderKeys();
        return select.groupBy().isEmpty() ? total() : groups(order);
    }

    private Pushdown total() {
        List<List<Term>> subgroups = aggregates.subgroups();
        if (!subgroups.isEmpty()) {
            if (aggregates.hasPlainValues()) {
                // With no matching rows, no shard returns a group to take them from.
                throw Refusals.because("it has a DISTINCT aggregate beside other values, and no GROUP BY");
            }
            columns.groupRows();
        }
        List<Aggregate> combined = aggregates.combined(keys);
        if (combined.isEmpty()) {
            throw Refusals.because("its only aggregate is in ORDER BY");
        }
        OptionalInt rowCount = aggregates.hasPlainValues()
                ? OptionalInt.of(columns.add(Fragment.text("COUNT(*)")))
                : OptionalInt.empty();
        Step total = new Step.Total(combined, rowCount);
        if (!subgroups.isEmpty()) {
            return pushdown(total, List.of(), subgroups);
        }
        // One row needs no order, but the server still checks the clause.
        return new Pushdown(
                new Pushdown.Clauses(false, List.of(), null, Keys.asWritten(select.orderBy()), false),
                List.of(),
                steps(total));
    }

    private Pushdown groups(List<Term.Key> order) {
        List<Term.Key> groupKeys = scope.groupKeys();
        if (Keys.terms(groupKeys).stream().anyMatch(terms::isVolatile)) {
            throw Refusals.because("it groups by a value that changes each time that it is evaluated");
        }
        Keys.terms(order).forEach(aggregates::include);
        boolean removesDuplicates = select.distinct()
                && !Keys.terms(groupKeys).stream().allMatch(key -> key.isConstant() || columns.isSelected(key));
        boolean streams = !removesDuplicates && keys.within(order, groupKeys);
        if (select.distinct()) {
            boolean ordersBySelected = RowPlanner.ordersBySelected(order, scope, terms, columns);
            if (removesDuplicates) {
                List<SortKey> selected = keys.comparable(
                        keys.then(ordersBySelected ? order : List.of(), Keys.ascending(scope.selected())));
                laterSteps.add(new Step.Sort(selected));
                laterSteps.add(new Step.Group(selected, List.of()));
            }
            if (!ordersBySelected || (!removesDuplicates && !streams)) {
                laterSteps.add(new Step.Sort(keys.comparable(order)));
            }
        } else if (!streams) {
            laterSteps.add(new Step.Sort(keys.comparable(order)));
        }
        List<Term.Key> groupOrder = keys.then(streams ? order : List.of(), groupKeys);
        return pushdown(
                new Step.Group(keys.comparable(groupOrder), aggregates.combined(keys)),
                groupOrder,
                aggregates.subgroups());
    }

    private Pushdown pushdown(Step combine, List<Term.Key> groupOrder, List<List<Term>> subgroups) {
        List<Fragment> groupBy = new ArrayList<>(Keys.asWritten(select.groupBy()));
        groupBy.addAll(keys.nullGuards(groupOrder));
        List<Term.Key> shardOrder = groupOrder;
        if (!subgroups.isEmpty()) {
            requireFullGroupBy();
            List<Term> arguments = subgroups.stream().flatMap(List::stream).toList();
            keys.then(Keys.ascending(arguments), List.of())
                    .forEach(key -> groupBy.add(key.term().sql()));
            shardOrder = keys.then(groupOrder, Keys.ascending(subgroups.get(0)));
        }
        // A shard may return several groups for a key that is equal only once it is rounded.
        boolean limit = laterSteps.isEmpty()
                && subgroups.isEmpty()
                && Keys.terms(groupOrder).stream().noneMatch(aggregates::mayHideDigits);
        return new Pushdown(
                new Pushdown.Clauses(false, groupBy, null, keys.byPosition(shardOrder), limit),
                keys.comparable(shardOrder),
                steps(combine));
    }

    /** The shards' longer GROUP BY would let a column pass that this mode rejects in the client's statement. */
    private void requireFullGroupBy() {
        List<Term> plain = scope.selected().stream()
                .filter(term -> !terms.hasAggregate(term))
                .toList();
        if (dialect.has(SqlMode.ONLY_FULL_GROUP_BY) && !keys.within(Keys.ascending(plain), scope.groupKeys())) {
            throw Refusals.because("it has a DISTINCT aggregate beside a value that is not in its GROUP BY");
        }
    }

    private List<Step> steps(Step combine) {
        List<Step> steps = new ArrayList<>(List.of(combine));
        steps.addAll(laterSteps);
        return steps;
    }
}
