package io.shardline.it.random;

import java.util.List;
import java.util.function.Supplier;

/**
 * Makes up values to store in one table. They fit their columns, so a duplicate key is the only way to fail, and which
 * row a server meets first cannot change the error.
 */
final class Assignments {
    private final Draft draft;
    private final Dice dice;

    Assignments(Draft draft) {
        this.draft = draft;
        this.dice = draft.dice;
    }

    String constant(Table.Column column) {
        Supplier<String> literal = () -> dice.literal(column.domain().literals());
        Family family = column.domain().family();
        return dice.either("", 24, literal)
                .orIf(column.nullable(), 3, () -> "NULL")
                .orIf(column.mayBeOmitted(), 1, () -> "DEFAULT")
                .orIf(
                        family == Family.NUMBER,
                        2,
                        () -> dice.pick("'%s'", "%s + 1", "%s * 1.1").formatted(literal.get()))
                .orIf(family.isText() || family == Family.DATE, 1, () -> "CONCAT(" + literal.get() + ")")
                .make();
    }

    /** A value from the scope's row, if it has a suitable one. */
    String computed(Table.Column column, Scope scope) {
        List<Value> same = scope.where(value -> value.domain().equals(column.domain()));
        Supplier<String> literal = () -> dice.literal(column.domain().literals());
        // An id of 0 or NULL would be generated, and the proxy's are not the server's.
        String remainder = column.domain().equals(Domain.ID) ? "ABS(%s) %% 40 + 1" : "%s %% 9";
        boolean number = column.domain().family() == Family.NUMBER;
        String value = dice.either("", 2, literal)
                .orIf(!same.isEmpty(), 5, () -> dice.pick(same).sql())
                .orIf(number, 3, () -> remainder.formatted(new Expressions(draft, scope).number()))
                .orIf(number && draft.mayGrow(), 1, () -> {
                    Value scalar = new Subqueries(draft, scope).scalar();
                    return remainder.formatted(scalar.family() == Family.NUMBER ? scalar : "(" + scalar + " IS NULL)");
                })
                .make();
        if (column.nullable() || column.domain().literals().contains(value)) {
            return value;
        }
        return column.domain().family().survivesFunctions()
                ? "COALESCE(" + value + ", " + literal.get() + ")"
                : literal.get();
    }
}
