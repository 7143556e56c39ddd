package io.shardline.routing.partial;

import io.shardline.routing.analysis.Analysis;
import io.shardline.routing.analysis.Block;
import io.shardline.routing.analysis.Colocated;
import io.shardline.routing.analysis.Source;
import io.shardline.routing.analysis.SourceColumn;
import io.shardline.routing.analysis.TableUse;
import io.shardline.routing.model.Expression;
import io.shardline.routing.model.From;
import io.shardline.routing.model.Operator;
import io.shardline.routing.model.Span;
import io.shardline.routing.term.Fragment;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The tables of a FROM clause that are aggregated first, with the conditions that go with them.
 *
 * @param tables as they stand in the FROM clause of the partial aggregation
 * @param pushed the conditions that it applies
 * @param remaining the conditions of the WHERE clause around it
 */
record Portion(
        Place place, List<Source> sources, List<Span> tables, List<Expression> pushed, List<Expression> remaining) {
    /** Where the partial aggregation stands in the query. */
    sealed interface Place {
        /** It is the whole FROM clause. */
        record Alone() implements Place {}

        /** In place of one table. */
        record Joined(Span from) implements Place {}

        /** In a list with the other tables, whose joins become conditions. */
        record Listed(List<Span> others) implements Place {}
    }

    /** Whether an outer join can put NULLs in place of a partial group. */
    boolean nullExtended() {
        return place instanceof Place.Joined && sources.get(0).nullExtended();
    }

    boolean has(@Nullable SourceColumn column) {
        return column != null && sources.contains(column.source());
    }

    /** The query's FROM clause, without its keyword. */
    Fragment from(Fragment partial, Splices splices) {
        if (place instanceof Place.Joined joined) {
            splices.replace(tables.get(0), partial);
            pushed.forEach(condition -> splices.replace(condition.span(), Fragment.text("TRUE")));
            return splices.copy(joined.from());
        }
        List<Fragment> all = new ArrayList<>(List.of(partial));
        if (place instanceof Place.Listed listed) {
            listed.others().forEach(table -> all.add(Fragment.copy(table)));
        }
        return Fragment.join(", ", all);
    }

    /** Lists the portions of one query. */
    record Finder(Analysis analysis, Block block, Span from) {
        List<Portion> all() {
            Colocated colocated = new Colocated(analysis);
            if (colocated.driver() != null && isLocal(from, colocated)) {
                return List.of(portion(
                        new Place.Alone(),
                        block.sources(),
                        List.of(from),
                        where(),
                        where().stream()
                                .filter(each -> isLocal(each.span(), colocated))
                                .toList()));
            }
            List<Portion> portions = new ArrayList<>();
            for (List<TableUse> group : colocated.groups()) {
                if (group.size() == 1) {
                    portions.add(joined(group.get(0)));
                } else if (isPlainJoin()) {
                    Stream.of(listed(group))
                            .filter(portion -> joinsDirectly(group, portion))
                            .forEach(portions::add);
                }
            }
            return portions;
        }

        /** A common table may read any other that stands before the query. */
        private boolean isLocal(Span span, Colocated colocated) {
            boolean readsCommon =
                    analysis.commonReads().keySet().stream().anyMatch(table -> span.contains(table.span()));
            return analysis.uses().stream()
                    .filter(use -> span.contains(use.syntax().span())
                            || (readsCommon
                                    && block.select()
                                            .head()
                                            .contains(use.syntax().span())))
                    .allMatch(colocated::withDriver);
        }

        private Portion joined(TableUse use) {
            List<Source> sources = List.of(use.source());
            List<Expression> candidates = new ArrayList<>(use.source().nullExtended() ? List.of() : where());
            joins().filter(join -> (join.kind() != From.Kind.RIGHT
                                    && join.right().equals(use.syntax()))
                            || (join.kind() != From.Kind.LEFT && join.left().equals(use.syntax())))
                    .forEach(join -> candidates.addAll(conjuncts(join.on())));
            return portion(new Place.Joined(from), sources, List.of(span(use)), where(), within(sources, candidates));
        }

        private Portion listed(List<TableUse> group) {
            List<Source> sources = group.stream().map(TableUse::source).toList();
            List<Span> others = block.sources().stream()
                    .filter(source -> !sources.contains(source))
                    .map(source -> span(Objects.requireNonNull(source.use())))
                    .toList();
            List<Expression> conditions =
                    Stream.concat(onConditions(), where().stream()).toList();
            return portion(
                    new Place.Listed(others),
                    sources,
                    group.stream().map(Finder::span).toList(),
                    conditions,
                    within(sources, conditions));
        }

        private static Portion portion(
                Place place,
                List<Source> sources,
                List<Span> tables,
                List<Expression> conditions,
                List<Expression> pushed) {
            Set<Span> taken = pushed.stream().map(Expression::span).collect(Collectors.toSet());
            return new Portion(
                    place,
                    sources,
                    tables,
                    pushed,
                    conditions.stream()
                            .filter(each -> !taken.contains(each.span()))
                            .toList());
        }

        /** Keys that are equal only by way of another table would be a product without it. */
        private boolean joinsDirectly(List<TableUse> group, Portion portion) {
            Set<Set<SourceColumn>> equalities = portion.pushed().stream()
                    .filter(each -> each instanceof Expression.Binary binary && binary.operator() == Operator.EQUAL)
                    .map(each -> each.children().stream()
                            .filter(Expression.Column.class::isInstance)
                            .flatMap(name -> Stream.ofNullable(
                                    analysis.columnAt(name.span().from())))
                            .collect(Collectors.toSet()))
                    .collect(Collectors.toSet());
            List<TableUse> reached = new ArrayList<>(group.subList(0, 1));
            for (int next = 0; next < reached.size(); next++) {
                List<SourceColumn> keys = reached.get(next).keyColumns();
                for (TableUse other : group) {
                    if (!reached.contains(other)
                            && IntStream.range(0, keys.size())
                                    .allMatch(i -> equalities.contains(Set.of(
                                            keys.get(i), other.keyColumns().get(i))))) {
                        reached.add(other);
                    }
                }
            }
            return reached.size() == group.size();
        }

        /** Whether the FROM clause means the same as a list of its tables, with its ON clauses in WHERE. */
        private boolean isPlainJoin() {
            return block.sources().stream().allMatch(source -> source.use() != null)
                    && joins().allMatch(join ->
                            join.kind() == From.Kind.INNER && join.using().isEmpty())
                    && onConditions().flatMap(Expression::walk).allMatch(this::meansTheSameInWhere);
        }

        private boolean meansTheSameInWhere(Expression node) {
            if (!(node instanceof Expression.Column name)) {
                return !(node instanceof Expression.Subquery);
            }
            return analysis.columnAt(name.span().from()) != null
                    && (name.table() != null
                            || PartialTable.named(block.sources(), name.name()).size() == 1);
        }

        private List<Expression> within(List<Source> sources, List<Expression> conditions) {
            return conditions.stream()
                    .filter(condition -> condition
                            .walk()
                            .allMatch(node -> node instanceof Expression.Subquery
                                    ? isBeside(node.span(), sources)
                                    : !(node instanceof Expression.Column name) || belongs(name, sources::contains)))
                    .toList();
        }

        private boolean belongs(Expression.Column name, Predicate<Source> source) {
            SourceColumn column = analysis.columnAt(name.span().from());
            return column != null && source.test(column.source());
        }

        /** Whether a subquery needs no other row than theirs, and only tables that their shard has. */
        private boolean isBeside(Span subquery, List<Source> sources) {
            Colocated colocated = new Colocated(analysis);
            return analysis.commonReads().keySet().stream().noneMatch(read -> subquery.contains(read.span()))
                    && analysis.uses().stream()
                            .filter(inner -> subquery.contains(inner.syntax().span()))
                            .allMatch(inner -> sources.stream()
                                    .anyMatch(source ->
                                            colocated.liesBeside(inner, Objects.requireNonNull(source.use()))))
                    && analysis.columns().stream()
                            .filter(name -> subquery.contains(name.span()))
                            .allMatch(name -> belongs(
                                    name,
                                    source -> sources.contains(source)
                                            || subquery.contains(
                                                    source.block().select().span())));
        }

        private List<Expression> where() {
            return conjuncts(block.select().where());
        }

        private Stream<Expression> onConditions() {
            return joins().flatMap(join -> conjuncts(join.on()).stream());
        }

        Stream<From.Join> joins() {
            return joins(block.select().from());
        }

        private static Stream<From.Join> joins(@Nullable From from) {
            return from instanceof From.Join join
                    ? Stream.concat(Stream.concat(joins(join.left()), joins(join.right())), Stream.of(join))
                    : Stream.empty();
        }

        private static List<Expression> conjuncts(@Nullable Expression clause) {
            return clause == null ? List.of() : clause.conjuncts();
        }

        private static Span span(TableUse use) {
            return new Span(use.syntax().span().from(), use.syntax().end());
        }
    }
}
