package io.shardline.routing.merge;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** A HAVING condition that needs no arithmetic or conversion: comparisons of numbers, under three-valued logic. */
public sealed interface Condition {
    record And(List<Condition> parts) implements Condition {}

    record Or(List<Condition> parts) implements Condition {}

    record Not(Condition condition) implements Condition {}

    record IsNull(int column) implements Condition {}

    /** A part without aggregates, which the shards evaluated to 0, 1 or NULL. */
    record Evaluated(int column) implements Condition {}

    record Comparison(Side left, Relation relation, Side right) implements Condition {}

    /**
     * One side of a comparison.
     *
     * @param average set where it is an AVG, whose text is rounded
     * @param quoted whether it is a string literal, as some drivers make of every parameter
     */
    record Side(Operand operand, Aggregate.@Nullable Average average, boolean quoted) {}

    enum Relation {
        EQUAL,
        NOT_EQUAL,
        LESS,
        LESS_OR_EQUAL,
        GREATER,
        GREATER_OR_EQUAL;

        boolean holds(int order) {
            return switch (this) {
                case EQUAL -> order == 0;
                case NOT_EQUAL -> order != 0;
                case LESS -> order < 0;
                case LESS_OR_EQUAL -> order <= 0;
                case GREATER -> order > 0;
                case GREATER_OR_EQUAL -> order >= 0;
            };
        }
    }
}
