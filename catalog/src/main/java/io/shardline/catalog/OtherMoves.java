package io.shardline.catalog;

import io.shardline.catalog.RelocationRecord.State;
import io.shardline.config.RulesException;
import java.sql.SQLException;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;

/** What the other stored plans mean for one. */
final class OtherMoves {
    private OtherMoves() {}

    /** The generations of the ways back from a move that have begun. */
    static List<Long> plannedReversals(RelocationPlan plan, Servers servers) throws SQLException {
        Set<Long> generations = new TreeSet<>();
        for (String server : plan.servers()) {
            RelocationRecord.inState(servers.named(server).jdbc(), State.PLANNED).stream()
                    .map(RelocationRecord::plan)
                    .filter(other -> other.reverses() == plan.generation())
                    .forEach(other -> generations.add(other.generation()));
        }
        return List.copyOf(generations);
    }

    /** A plan that nobody took up is given up; one whose cutover has begun stands in the way of all but its way back. */
    static void clearFor(RelocationPlan plan, Servers servers) throws SQLException {
        Holdings holdings = new Holdings(servers);
        for (Link link : servers.ruled()) {
            for (State state : List.of(State.RECORDED, State.PLANNED)) {
                for (RelocationRecord other : RelocationRecord.inState(link.jdbc(), state)) {
                    long number = other.plan().generation();
                    if (number == plan.generation() || (state == State.RECORDED && number == plan.reverses())) {
                        continue;
                    }
                    if (state == State.RECORDED
                            || other.plan().tables().stream().anyMatch(table -> holdings.isFenced(table.name()))) {
                        throw new RulesException(
                                "an earlier move still keeps its old tables; end it with `shardline reshard finish`");
                    }
                    Shadows.dropWithPeriods(link, other.plan().shadows());
                    RelocationRecord.setState(link.jdbc(), number, State.ENDED);
                }
            }
        }
    }
}
