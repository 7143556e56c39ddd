package io.shardline.routing.derived;

import io.shardline.routing.analysis.TableUse;
import io.shardline.routing.placement.KeyColumn;
import io.shardline.routing.schema.ColumnSchema;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Predicate;

/**
 * The table of the join whose rows tell the units by themselves. Units made of several tables' values would not do: when
 * two of them change, neither change shows the pair that was.
 *
 * @param terms the values that make up a unit; none if the whole result is one
 * @param ways the next link toward it, from each other table
 */
record Anchor(TableUse table, List<Term> terms, Map<TableUse, Joins.Link> ways) {
    /** @param available whether the derived table can hold a term */
    static Anchor choose(Joins joins, Grain grain, Predicate<Term> available) {
        List<Term> shared = grain.shared();
        List<Anchor> kept = joins.tables().stream()
                .filter(table -> !table.source().nullExtended())
                .map(table -> new Anchor(
                        table,
                        shared == null ? rowKey(table, available) : sharedBy(table, shared, available),
                        joins.toward(table)))
                .toList();
        List<Anchor> joined = kept.stream()
                .filter(anchor -> anchor.ways.size() == joins.tables().size() - 1)
                .toList();
        if (joined.isEmpty()) {
            TableUse apart = joins.tables().stream()
                    .filter(table -> !table.equals(kept.get(0).table)
                            && !kept.get(0).ways.containsKey(table))
                    .findFirst()
                    .orElseThrow();
            throw Nesting.refusal(
                    "'" + apart.source().name() + "' is not joined by an equality of exact values in one collation");
        }
        Comparator<Anchor> finer = shared == null
                ? Comparator.comparing(Anchor::isFact)
                : Comparator.comparingInt(Anchor::fineness).thenComparing(Anchor::isFact);
        return joined.stream()
                .filter(anchor -> !anchor.terms.isEmpty())
                .max(finer)
                .orElseGet(() -> whole(joined.get(0).table, grain));
    }

    private static Anchor whole(TableUse table, Grain grain) {
        if (grain.isWindowed()) {
            throw Nesting.refusal(
                    "its windows and groups share no column that it selects",
                    "select the columns of PARTITION BY, make the inner query a derived table of its own, or use 'refresh: full'");
        }
        if (grain.shared() == null) {
            throw Nesting.refusal(
                    "nothing tells the rows of '" + table.table().name() + "' apart",
                    "give that table a primary key and select it, or use 'refresh: full'");
        }
        return new Anchor(table, List.of(), Map.of());
    }

    private static List<Term> rowKey(TableUse table, Predicate<Term> available) {
        for (List<String> key : table.schema().uniqueKeys()) {
            if (key.stream().map(table.schema()::column).allMatch(column -> column != null && !column.nullable())) {
                List<Term> terms = table.columns(key).stream()
                        .map(column -> Objects.requireNonNull(Term.of(column)))
                        .toList();
                if (terms.stream().allMatch(available.and(Term::isExact))) {
                    return terms;
                }
            }
        }
        return List.of();
    }

    private static List<Term> sharedBy(TableUse table, List<Term> shared, Predicate<Term> available) {
        return shared.stream()
                .filter(term -> term.use.equals(table) && term.isExact() && available.test(term))
                .sorted(Comparator.comparingInt(Anchor::weight).reversed())
                .toList();
    }

    /** Whether each of its rows is joined at most once. */
    boolean isFact() {
        return ways.values().stream().allMatch(Joins.Link::isToOne);
    }

    private int fineness() {
        return terms.stream().mapToInt(Anchor::weight).sum();
    }

    /** A guess at how small a part of the join one of its values stands for, and how cheaply that is found. */
    private static int weight(Term term) {
        ColumnSchema column = term.column();
        boolean leadsKey = term.use.schema().uniqueKeys().stream()
                .anyMatch(key -> key.get(0).equalsIgnoreCase(column.name()));
        boolean places = term.use.table().placement() != null
                && term.use.placement().columns().stream()
                        .map(KeyColumn::name)
                        .anyMatch(column.name()::equalsIgnoreCase);
        if (term.isColumn() && (leadsKey || places)) {
            return 16;
        }
        return term.period() != null || (term.isColumn() && column.isTemporal())
                ? 8
                : term.isColumn() && term.isOrdered() ? 2 : 1;
    }

    /** The terms that a changed row of a table gives first. */
    List<Term> start(TableUse changed) {
        Joins.Link link = ways.get(changed);
        return link == null ? terms : link.own();
    }

    /** What leads from those to the units. */
    List<Input.Hop> hops(TableUse changed) {
        List<Input.Hop> hops = new ArrayList<>();
        for (Joins.Link link = ways.get(changed); link != null; link = ways.get(link.target())) {
            List<Term> wanted = start(link.target());
            if (!wanted.equals(link.other()) || !isSameType(link)) {
                hops.add(new Input.Hop(link.other(), wanted));
            }
        }
        return hops;
    }

    private static boolean isSameType(Joins.Link link) {
        for (int i = 0; i < link.own().size(); i++) {
            Term own = link.own().get(i);
            Term other = link.other().get(i);
            if (!own.isColumn()
                    || !other.isColumn()
                    || !own.column().dataType().equals(other.column().dataType())
                    || !Objects.equals(own.column().collation(), other.column().collation())) {
                return false;
            }
        }
        return true;
    }
}
