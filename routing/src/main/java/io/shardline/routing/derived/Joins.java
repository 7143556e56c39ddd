package io.shardline.routing.derived;

import io.shardline.routing.analysis.Source;
import io.shardline.routing.analysis.SourceColumn;
import io.shardline.routing.analysis.TableUse;
import io.shardline.routing.model.Expression;
import io.shardline.routing.model.From;
import io.shardline.routing.model.Operator;
import io.shardline.routing.model.Query;
import io.shardline.routing.schema.ColumnSchema;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The equalities by which a row of one table leads to the rows of another that it can be joined with. They lead into a nested
 * query by any of its columns, and out of it only by one that a whole group or partition has in common.
 */
final class Joins {
    /** Wherever a row of one table is in the join, so is one of the other for which these terms are equal, pair by pair. */
    record Link(List<Term> own, List<Term> other) {
        TableUse target() {
            return other.get(0).use;
        }

        /** Whether a row of the other table is joined with at most one of this one. */
        boolean isToOne() {
            return own.get(0).use.schema().uniqueKeys().stream()
                    .anyMatch(key -> key.stream()
                            .allMatch(name -> own.stream()
                                    .anyMatch(term -> term.isColumn()
                                            && term.column().name().equalsIgnoreCase(name)
                                            && keepsApart(term, other.get(own.indexOf(term))))));
        }

        /** Compared with a number, '7' and '07' are equal. */
        private static boolean keepsApart(Term key, Term value) {
            return key.column().collation() == null
                    ? !key.column().isString()
                            || (value.isColumn() && value.column().isString())
                    : value.isColumn()
                            && key.column().collation().equals(value.column().collation());
        }
    }

    private final List<TableUse> tables;
    private final Map<List<TableUse>, Link> links = new LinkedHashMap<>();

    Joins(Grain top) {
        this.tables = top.tables();
        read(top);
    }

    private void read(Grain grain) {
        grain.nested().forEach(this::read);
        Query.Select select = grain.block().select();
        equalities(grain, select.where(), read(grain, Objects.requireNonNull(select.from())));
    }

    private List<Source> read(Grain grain, From from) {
        if (!(from instanceof From.Join join)) {
            return grain.block().sources().stream()
                    .filter(source -> source.syntax().equals(from))
                    .toList();
        }
        List<Source> left = read(grain, join.left());
        List<Source> right = read(grain, join.right());
        List<Source> both = Stream.concat(left.stream(), right.stream()).toList();
        // A row on the kept side of an outer join needs no partner.
        List<Source> bound = switch (join.kind()) {
            case INNER -> both;
            case LEFT -> right;
            case RIGHT -> left;
        };
        equalities(grain, join.on(), bound);
        for (String name : join.using()) {
            equate(grain, grain.termOf(named(left, name)), grain.termOf(named(right, name)), bound);
        }
        return both;
    }

    /** Where an earlier USING has made one column of several, that of a table which is never missing stands for them. */
    private static @Nullable SourceColumn named(List<Source> side, String name) {
        return side.stream()
                .flatMap(source -> Stream.ofNullable(source.allColumns()))
                .flatMap(List::stream)
                .filter(column -> column.name().equalsIgnoreCase(name))
                .min(Comparator.comparing(column -> column.source().nullExtended()))
                .orElse(null);
    }

    private void equalities(Grain grain, @Nullable Expression condition, List<Source> bound) {
        for (Expression conjunct : condition == null ? List.<Expression>of() : condition.conjuncts()) {
            if (conjunct instanceof Expression.Binary equal && equal.operator() == Operator.EQUAL) {
                boolean rows = equal.left() instanceof Expression.Row
                        && equal.right() instanceof Expression.Row
                        && equal.left().children().size()
                                == equal.right().children().size();
                List<Expression> left = rows ? equal.left().children() : List.of(equal.left());
                List<Expression> right = rows ? equal.right().children() : List.of(equal.right());
                for (int i = 0; i < left.size(); i++) {
                    equate(grain, grain.termOf(left.get(i)), grain.termOf(right.get(i)), bound);
                }
            }
        }
    }

    private void equate(Grain grain, @Nullable Term left, @Nullable Term right, List<Source> bound) {
        if (left != null
                && right != null
                && !grain.sourceOf(left.use).equals(grain.sourceOf(right.use))
                && areComparable(left, right)) {
            link(grain, left, right, bound);
            link(grain, right, left, bound);
        }
    }

    /** An expression such as COALESCE has a value also where an outer join has put NULLs in place of a row. */
    private void link(Grain grain, Term own, Term other, List<Source> bound) {
        if (bound.contains(grain.sourceOf(own.use))
                && grain.joinsOneValueOf(own)
                && (other.isColumn() || other.isDay() || !other.use.source().nullExtended())) {
            Link link = links.computeIfAbsent(
                    List.of(own.use, other.use), pair -> new Link(new ArrayList<>(), new ArrayList<>()));
            link.own().add(own);
            link.other().add(other);
        }
    }

    /** Whether a literal of either's value finds at least the rows of the other that the value itself would. */
    private static boolean areComparable(Term left, Term right) {
        List<ColumnSchema> columns =
                Stream.concat(left.columns.stream(), right.columns.stream()).toList();
        List<ColumnSchema> texts =
                columns.stream().filter(column -> column.collation() != null).toList();
        boolean numbered = columns.stream().anyMatch(column -> column.dataType().matches("enum|set"));
        return left.isExact()
                && right.isExact()
                && !left.overridesCollation()
                && !right.overridesCollation()
                && (!numbered
                        || left.column().columnType().equals(right.column().columnType()))
                && texts.stream().map(ColumnSchema::charset).distinct().count() <= 1
                && texts.stream()
                                .map(ColumnSchema::collation)
                                .filter(name -> !String.valueOf(name).endsWith("_bin"))
                                .distinct()
                                .count()
                        <= 1;
    }

    /** For each other table that has one, the first link of a shortest way to this one. */
    Map<TableUse, Link> toward(TableUse anchor) {
        Map<TableUse, Link> ways = new HashMap<>();
        List<TableUse> reached = new ArrayList<>(List.of(anchor));
        for (int next = 0; next < reached.size(); next++) {
            for (TableUse table : tables) {
                Link link = links.get(List.of(table, reached.get(next)));
                if (link != null && !reached.contains(table)) {
                    ways.put(table, link);
                    reached.add(table);
                }
            }
        }
        return ways;
    }
}
