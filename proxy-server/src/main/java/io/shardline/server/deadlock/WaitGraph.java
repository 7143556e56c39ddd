package io.shardline.server.deadlock;

import com.google.common.collect.HashMultimap;
import com.google.common.collect.SetMultimap;
import io.shardline.server.deadlock.Party.Spanning;
import io.shardline.server.deadlock.Reading.Edge;
import java.util.ArrayDeque;
import java.util.Collection;
import java.util.Deque;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/**
 * Who waits for whom, on all servers together. A cycle <em>crosses</em> at a transaction that is waited for on one
 * server and waits on another.
 */
final class WaitGraph {
    private final SetMultimap<Party, Edge> waits = HashMultimap.create();

    WaitGraph(Collection<Edge> edges) {
        edges.forEach(edge -> waits.put(edge.waiter(), edge));
    }

    /**
     * The transactions whose end breaks every cycle across servers. Each is the youngest at which a cycle crosses that
     * no earlier victim is on, so the oldest always goes on, and those that merely queue inside a deadlock are spared.
     *
     * <p>A proxy cannot see a cycle without knowing all at which it crosses, whereas it may take any other for a local
     * one. So all proxies that see a cycle pick the same victim.
     */
    List<Spanning> victims() {
        List<Spanning> candidates = waits.keySet().stream()
                .filter(Spanning.class::isInstance)
                .map(Spanning.class::cast)
                .sorted(Spanning.OLDEST_FIRST)
                .toList();
        Set<Party> younger = new HashSet<>(candidates);
        Set<Spanning> victims = new LinkedHashSet<>();
        for (Spanning candidate : candidates) {
            younger.remove(candidate);
            if (waits.get(candidate).stream().anyMatch(first -> leadsBackElsewhere(first, younger, victims))) {
                victims.add(candidate);
            }
        }
        return List.copyOf(victims);
    }

    private boolean leadsBackElsewhere(Edge first, Set<Party> younger, Set<Spanning> victims) {
        Set<Edge> visited = new HashSet<>();
        Deque<Edge> pending = new ArrayDeque<>(List.of(first));
        while (!pending.isEmpty()) {
            Edge last = pending.pop();
            Party reached = last.blocker();
            if (reached.equals(first.waiter())) {
                if (!last.server().equals(first.server())) {
                    return true;
                }
            } else if (!victims.contains(reached)) {
                for (Edge next : waits.get(reached)) {
                    if ((next.server().equals(last.server()) || !younger.contains(reached)) && visited.add(next)) {
                        pending.push(next);
                    }
                }
            }
        }
        return false;
    }
}
