package io.shardline.routing.mergeplan;

import io.shardline.routing.analysis.SourceColumn;
import io.shardline.routing.merge.SortKey;
import io.shardline.routing.merge.Step;
import io.shardline.routing.model.Expression;
import io.shardline.routing.model.Query;
import io.shardline.routing.term.Fragment;
import io.shardline.routing.term.Refusals;
import io.shardline.routing.term.Scope;
import io.shardline.routing.term.Term;
import io.shardline.routing.term.Terms;
import io.shardline.routing.term.ValueKind;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Plans a SELECT whose result rows each come whole from one shard: it has no groups, or none that spans tables. */
final class RowPlanner {
    private final Query.Select select;
    private final Scope scope;
    private final Terms terms;
    private final ShardColumns columns;
    private final Keys keys;
    private final boolean sortsGroups;

    /** {@code sortsGroups} says that GROUP BY without ORDER BY sorts, as it does on MariaDB. */
    RowPlanner(Query.Select select, Scope scope, Terms terms, ShardColumns columns, boolean sortsGroups) {
        this.select = select;
        this.scope = scope;
        this.terms = terms;
        this.columns = columns;
        this.keys = new Keys(columns);
        this.sortsGroups = sortsGroups;
    }

    Pushdown plan() {
        if (!select.groupBy().isEmpty()) {
            columns.groupRows();
        }
        boolean implicitOrder = select.orderBy().isEmpty() && sortsGroups && !select.distinct();
        List<Term.Key> order = implicitOrder ? scope.groupKeys() : scope.orderKeys();
        Pushdown pushdown = select.distinct() ? distinct(order) : sorted(keys.then(order, List.of()));
        if (select.having() != null && !columns.hidden().isEmpty()) {
            // A hidden column must not give meaning to a name that HAVING could not have used.
            scope.havingTerm(select.having());
        }
        return pushdown;
    }

    private Pushdown sorted(List<Term.Key> order) {
        return new Pushdown(clauses(order, true), keys.comparable(scope.decisive(order)), List.of());
    }

    /** Whether DISTINCT can be written as GROUP BY. */
    private boolean regroupable() {
        return !select.aggregates()
                && select.having() == null
                && select.outputExpressions().flatMap(Expression::walk).noneMatch(Expression.Window.class::isInstance)
                && scope.selected().stream().noneMatch(terms::isVolatile);
    }

    /**
     * Hidden columns can keep duplicates apart under DISTINCT. The shards then group by the visible columns instead if
     * they can, and otherwise return duplicates, which must not count towards a limit.
     */
    private Pushdown distinct(List<Term.Key> order) {
        if (scope.selected().stream().anyMatch(term -> ValueKind.of(term, terms) == ValueKind.BIT)) {
            throw Refusals.because("MariaDB gives DISTINCT bits as digits once they are sorted");
        }
        boolean regroupable = regroupable();
        List<Term.Key> selected = Keys.ascending(scope.selected());
        boolean ordersBySelected = ordersBySelected(order, scope, terms, columns);
        boolean local = regroupable && ordersBySelected && scope.confinesToOneTable(scope.selected());
        List<Term.Key> shardOrder = keys.then(ordersBySelected ? order : List.of(), local ? List.of() : selected);
        List<Term.Key> compared = local ? scope.decisive(shardOrder) : shardOrder;
        boolean finer = !ordersBySelected
                || compared.stream()
                        .anyMatch(key -> ValueKind.of(key.term(), terms).hasFinerHelpers());
        if (finer && regroupable) {
            columns.groupRows();
        }
        List<SortKey> mergeOrder = keys.comparable(compared);
        List<Step> steps = new ArrayList<>();
        if (!local) {
            steps.add(new Step.Group(mergeOrder, List.of()));
        }
        if (!ordersBySelected) {
            steps.add(new Step.Sort(keys.comparable(order)));
        }
        Pushdown.Clauses clauses = finer && regroupable
                ? new Pushdown.Clauses(
                        false,
                        Stream.concat(keys.byPosition(selected).stream(), keys.nullGuards(shardOrder).stream())
                                .toList(),
                        null,
                        keys.byPosition(shardOrder),
                        ordersBySelected)
                : clauses(shardOrder, !finer);
        return new Pushdown(clauses, mergeOrder, steps);
    }

    /**
     * Whether a DISTINCT block is ordered by its own columns. If not, it must at least be ordered by functions of them:
     * otherwise the order depends on which duplicate the server happened to keep.
     */
    static boolean ordersBySelected(List<Term.Key> order, Scope scope, Terms terms, ShardColumns columns) {
        Set<SourceColumn> selected = scope.selected().stream()
                .map(Term::column)
                .filter(Objects::nonNull)
                .collect(Collectors.toSet());
        List<Term> others = Keys.terms(order).stream()
                .filter(term -> !columns.isSelected(term))
                .toList();
        for (Term other : others) {
            if (!terms.parts(other).allMatch(part -> dependsOnlyOn(selected, part))) {
                throw Refusals.because(
                        "it has DISTINCT and is ordered by " + other.label() + ", which is not selected");
            }
        }
        return others.isEmpty();
    }

    private static boolean dependsOnlyOn(Set<SourceColumn> selected, Terms.Part part) {
        Expression node = part.node();
        if (node == null || node instanceof Expression.Column) {
            return selected.contains(part.column());
        }
        return !(node instanceof Expression.Aggregate
                || node instanceof Expression.Window
                || node instanceof Expression.Subquery);
    }

    private Pushdown.Clauses clauses(List<Term.Key> order, boolean limit) {
        Expression having = select.having();
        return new Pushdown.Clauses(
                select.distinct(),
                Keys.asWritten(select.groupBy()),
                having == null ? null : Fragment.copy(having.span()),
                keys.byPosition(order),
                limit);
    }
}
