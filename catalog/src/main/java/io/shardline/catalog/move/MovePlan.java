package io.shardline.catalog.move;

import java.util.List;

/**
 * What never changes about a move. Both rules are texts as the operator wrote them, with {@code ${NAME}} unexpanded.
 *
 * @param generation that of its relocation; a later move has a higher one
 * @param home the server of the old rules whose copy of the record counts: see {@link MoveBook#homeFor}
 * @param rollback whether it takes back the move before it
 */
public record MovePlan(
        long generation, String home, String fromRules, String toRules, List<MovingTable> tables, boolean rollback) {
    public MovePlan {
        tables = List.copyOf(tables);
    }

    /** The rules may hold passwords. */
    @Override
    public String toString() {
        return "move " + generation;
    }
}
