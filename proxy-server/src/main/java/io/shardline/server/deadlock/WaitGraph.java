package io.shardline.server.deadlock;

import com.google.common.collect.HashMultimap;
import com.google.common.collect.SetMultimap;
import io.shardline.server.deadlock.Party.Spanning;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** Who waits for whom, on all servers together. */
final class WaitGraph {
    private final SetMultimap<Party, Party> blockers = HashMultimap.create();

    WaitGraph(Collection<Reading.Edge> edges) {
        edges.forEach(edge -> blockers.put(edge.waiter(), edge.blocker()));
    }

    /**
     * The transactions whose end breaks every cycle. Each is the youngest of a cycle that no earlier victim is on, so
     * the oldest always goes on, and those that merely queue inside a deadlock are spared.
     */
    List<Spanning> victims() {
        List<Spanning> candidates = blockers.keySet().stream()
                .filter(Spanning.class::isInstance)
                .map(Spanning.class::cast)
                .sorted(Spanning.OLDEST_FIRST)
                .toList();
        Set<Party> excluded = new HashSet<>(candidates);
        List<Spanning> victims = new ArrayList<>();
        for (Spanning candidate : candidates) {
            if (waitsForItself(candidate, excluded)) {
                victims.add(candidate);
            } else {
                excluded.remove(candidate);
            }
        }
        return victims;
    }

    private boolean waitsForItself(Party start, Set<Party> excluded) {
        Set<Party> visited = new HashSet<>();
        Deque<Party> pending = new ArrayDeque<>(List.of(start));
        while (!pending.isEmpty()) {
            for (Party blocker : blockers.get(pending.pop())) {
                if (blocker.equals(start)) {
                    return true;
                }
                if (!excluded.contains(blocker) && visited.add(blocker)) {
                    pending.push(blocker);
                }
            }
        }
        return false;
    }
}
