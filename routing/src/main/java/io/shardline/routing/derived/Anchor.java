package io.shardline.routing.derived;

import io.shardline.config.RulesException;
import io.shardline.routing.analysis.Source;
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
 * @param kind what a unit is to the table
 * @param ways the next link toward it, from each other table
 */
record Anchor(TableUse table, List<Term> terms, Kind kind, Map<TableUse, Joins.Link> ways) {
    enum Kind {
        /** One row. */
        ROW,
        /** Rows that look alike, for want of a key. Each gives rows of its own. */
        ALIKE,
        /** The rows of groups or partitions. */
        GROUP
    }

    /** Enough columns to make a unit small, and few enough for an index. */
    private static final int TERMS_WITHOUT_KEY = 3;

    /** @param available whether the derived table can hold a term */
    static Anchor choose(Grain grain, Predicate<Term> available) {
        Joins joins = new Joins(grain);
        List<TableUse> tables = grain.tables();
        List<Anchor> kept = tables.stream()
                .filter(grain::alwaysHas)
                .map(table -> {
                    List<Term> shared = grain.shared(table);
                    return shared == null
                            ? new Anchor(table, rowKey(table, available), Kind.ROW, joins.toward(table))
                            : new Anchor(table, best(table, shared, available), Kind.GROUP, joins.toward(table));
                })
                .toList();
        List<Anchor> joined = kept.stream()
                .filter(anchor -> anchor.ways.size() == tables.size() - 1)
                .toList();
        if (joined.isEmpty()) {
            throw kept.get(0).apart(grain);
        }
        Comparator<Anchor> finer = joined.stream().allMatch(anchor -> anchor.kind == Kind.GROUP)
                ? Comparator.comparingInt(Anchor::fineness).thenComparing(Anchor::isFact)
                : Comparator.comparing(anchor -> anchor.kind == Kind.ROW && anchor.isFact());
        return joined.stream()
                .filter(anchor -> !anchor.terms.isEmpty())
                .max(finer)
                .orElseGet(() -> joined.get(0).withoutTerms(grain));
    }

    private RulesException apart(Grain grain) {
        TableUse apart = grain.tables().stream()
                .filter(other -> !other.equals(table) && !ways.containsKey(other))
                .findFirst()
                .orElseThrow();
        Source source = grain.sourceOf(apart);
        return source.use() != null || source.equals(grain.sourceOf(table))
                ? Nesting.refusal(
                        "'" + apart.source().name() + "' is not joined by an equality of exact values in one collation")
                : Nesting.refusal(
                        "'" + source.name()
                                + "' is not joined by an equality on a column of its GROUP BY or PARTITION BY",
                        Nesting.LAYER);
    }

    private Anchor withoutTerms(Grain grain) {
        if (kind == Kind.ROW) {
            List<Term> selected = grain.outputs().stream()
                    .filter(Objects::nonNull)
                    .filter(term -> term.isColumn() && term.isOrdered())
                    .distinct()
                    .toList();
            List<Term> alike = best(table, selected, term -> true);
            if (alike.isEmpty()) {
                throw Nesting.refusal(
                        "nothing tells the rows of '" + table.table().name() + "' apart",
                        "give that table a primary key and select it, or use 'refresh: full'");
            }
            return new Anchor(table, alike.stream().limit(TERMS_WITHOUT_KEY).toList(), Kind.ALIKE, ways);
        }
        if (grain.isWindowed()) {
            throw Nesting.refusal(
                    "its windows and groups share no column that it selects",
                    "select the columns of PARTITION BY, " + Nesting.LAYER);
        }
        return new Anchor(table, List.of(), kind, Map.of());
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

    /** Those of the terms that can make up units of a table, the most telling first. */
    private static List<Term> best(TableUse table, List<Term> terms, Predicate<Term> available) {
        return terms.stream()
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
