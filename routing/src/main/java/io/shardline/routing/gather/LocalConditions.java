package io.shardline.routing.gather;

import com.google.common.collect.LinkedHashMultimap;
import com.google.common.collect.Multimap;
import io.shardline.routing.analysis.Colocated;
import io.shardline.routing.analysis.Source;
import io.shardline.routing.analysis.SourceColumn;
import io.shardline.routing.analysis.TableUse;
import io.shardline.routing.model.Expression;
import io.shardline.routing.model.Span;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/**
 * Finds the conditions with subqueries that a row's own shard can decide, because they read only broadcast tables and
 * tables that are tied to the row by its key. Those tables then need not be gathered.
 */
final class LocalConditions {
    private final Subject subject;
    private final Multimap<Source, Span> bySource = LinkedHashMultimap.create();
    private final BitSet covered = new BitSet();

    LocalConditions(Subject subject) {
        this.subject = subject;
        // A locking read would see the latest rows of its table, and older ones of the subquery's.
        if (!subject.seesThroughBlocks() || subject.analysis.traits().locking()) {
            return;
        }
        List<TableUse> outermostFirst = new ArrayList<>(subject.analysis.uses());
        outermostFirst.sort(Comparator.comparingInt(
                use -> -use.source().block().select().span().length()));
        for (TableUse use : outermostFirst) {
            use.source().clauses().stream()
                    .filter(clause -> !clause.seesNulls())
                    .flatMap(clause -> clause.expression().conjuncts().stream())
                    .filter(conjunct -> !covers(conjunct.span().from()) && isLocal(conjunct, use))
                    .forEach(conjunct -> {
                        bySource.put(use.source(), conjunct.span());
                        covered.set(conjunct.span().from(), conjunct.span().to());
                    });
        }
    }

    boolean covers(int token) {
        return covered.get(token);
    }

    Collection<Span> all() {
        return bySource.values();
    }

    Stream<Filter> filtersOf(Source source) {
        return bySource.get(source).stream().map(span -> new Filter(Sql.copy(span), span, true, Set.of()));
    }

    private boolean isLocal(Expression conjunct, TableUse use) {
        Span span = conjunct.span();
        Collection<TableUse> inner = subject.usesIn(span);
        return use.table().isSharded()
                && !inner.isEmpty()
                && subject.isPure(span)
                && subject.commonReadsIn(span).isEmpty()
                && !subject.hasWord(span, "AGAINST", "WINDOW")
                && namesOnly(use.source(), span)
                && inner.stream().allMatch(other -> new Colocated(subject.analysis).liesBeside(other, use))
                && (inner.stream().noneMatch(other -> other.table().isSharded()) || isCorrelated(conjunct));
    }

    /** The value of an uncorrelated subquery is found once, and may prune. */
    private boolean isCorrelated(Expression conjunct) {
        return conjunct.walk()
                .anyMatch(node -> node instanceof Expression.Subquery && Excerpt.of(node.span(), subject) == null);
    }

    private boolean namesOnly(Source source, Span span) {
        boolean any = false;
        for (Expression.Column name : subject.columnsIn(span)) {
            SourceColumn column = subject.column(name);
            if (column == null
                    || !(column.source().equals(source)
                            || span.contains(column.source().block().select().span()))) {
                return false;
            }
            any |= column.source().equals(source);
        }
        return any;
    }
}
