package io.shardline.routing.analysis;

import io.shardline.routing.model.Expression;
import io.shardline.routing.model.From;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/**
 * A FROM clause, or an operand of a join in it.
 *
 * @param guaranteed the conditions that hold for each of its rows
 * @param clauses the ON and WHERE clauses that are true of each of its rows
 */
record Relation(List<Source> sources, Columns columns, List<Condition> guaranteed, List<Expression> clauses) {
    static final Relation EMPTY = new Relation(List.of(), Columns.NONE, List.of(), List.of());
    static final Relation UNKNOWN = new Relation(List.of(), Columns.UNKNOWN, List.of(), List.of());

    static Relation of(Source source) {
        return new Relation(List.of(source), source.columns(), List.of(new Condition.RowOf(source)), List.of());
    }

    /** Both sides' columns, as a join's ON clause sees them. */
    static Relation sideBySide(Relation left, Relation right) {
        return new Relation(
                concat(left.sources, right.sources),
                new Columns(
                        concat(left.columns.all(), right.columns.all()),
                        left.columns.complete() && right.columns.complete()),
                List.of(),
                List.of());
    }

    /** Joins two relations, and tells their sources which conditions filter them. */
    static Relation join(From.Join join, Relation left, Relation right, List<Condition> on) {
        // MySQL turns a right join around, which also decides whose column USING keeps and the order of *.
        Relation kept = join.kind() == From.Kind.RIGHT ? right : left;
        Relation other = join.kind() == From.Kind.RIGHT ? left : right;
        List<Condition> conditions = new ArrayList<>(on);
        Columns columns = join.natural() || !join.using().isEmpty()
                ? coalesce(join, kept.columns, other.columns, conditions)
                : sideBySide(left, right).columns;
        List<Expression> own = Stream.ofNullable(join.on()).toList();
        other.filter(concat(conditions, kept.guaranteed), concat(own, kept.clauses));
        List<Source> sources = concat(left.sources, right.sources);
        if (join.kind() != From.Kind.INNER) {
            other.sources.forEach(Source::extendWithNulls);
            return new Relation(sources, columns, kept.guaranteed, kept.clauses);
        }
        kept.filter(concat(conditions, other.guaranteed), concat(own, other.clauses));
        return new Relation(
                sources,
                columns,
                concat(conditions, concat(kept.guaranteed, other.guaranteed)),
                concat(own, concat(kept.clauses, other.clauses)));
    }

    /** The columns of a join by USING or NATURAL. Adds the equalities that it stands for to a list. */
    private static Columns coalesce(From.Join join, Columns kept, Columns other, List<Condition> equalities) {
        List<SourceColumn> common = new ArrayList<>();
        List<SourceColumn> rest = concat(kept.all(), other.all());
        for (SourceColumn column : kept.all()) {
            SourceColumn partner = other.only(column.name());
            if (partner != null
                    && (join.natural()
                            ? column.visible() && partner.visible()
                            : join.using().stream().anyMatch(column.name()::equalsIgnoreCase))) {
                equalities.add(new Condition.Equal(column, partner));
                common.add(column);
                rest.remove(column);
                rest.remove(partner);
            }
        }
        boolean complete = kept.complete() && other.complete();
        boolean allMatched = !join.natural() && common.size() == join.using().size();
        return complete || allMatched ? new Columns(concat(common, rest), complete) : Columns.UNKNOWN;
    }

    /** Applies a WHERE clause. */
    Relation where(Expression clause, List<Condition> conditions) {
        filter(conditions, List.of(clause));
        return new Relation(sources, columns, concat(guaranteed, conditions), concat(clauses, List.of(clause)));
    }

    private void filter(List<Condition> conditions, List<Expression> written) {
        sources.forEach(source -> source.filter(conditions, written));
    }

    private static <T> List<T> concat(List<T> first, List<T> second) {
        return new ArrayList<>(Stream.concat(first.stream(), second.stream()).toList());
    }
}
