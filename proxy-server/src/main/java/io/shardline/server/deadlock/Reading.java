package io.shardline.server.deadlock;

import io.shardline.server.deadlock.WaitBoard.Notice;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;

/** What one round found on one server: the lock waits, and whose the connections are, this proxy's included. */
record Reading(String server, List<LockWait> waits, List<Notice> notices) {
    /** A wait between transactions. */
    record Edge(String server, Party waiter, Party blocker, LockWait evidence) {}

    Set<Edge> edges() {
        return edges(notices);
    }

    /**
     * The waits that an earlier reading had too, between the same statements. Servers are read at different moments,
     * so a single round can show a cycle that never existed; waits that last from one round to the next coexisted.
     */
    Set<Edge> edgesLastingSince(Reading earlier) {
        Map<String, Long> rounds = earlier.notices.stream().collect(Collectors.toMap(Notice::proxy, Notice::round));
        Set<Edge> lasting = edges(notices.stream()
                .filter(notice -> rounds.getOrDefault(notice.proxy(), notice.round()) != notice.round())
                .toList());
        lasting.retainAll(earlier.edges());
        return lasting;
    }

    private Set<Edge> edges(List<Notice> trusted) {
        Map<Long, Party> parties = new HashMap<>();
        trusted.forEach(notice -> parties.putAll(notice.threads()));
        Set<Edge> edges = new HashSet<>();
        for (LockWait wait : waits) {
            edges.add(
                    new Edge(server, party(parties, wait.waiterThread()), party(parties, wait.blockerThread()), wait));
        }
        return edges;
    }

    private Party party(Map<Long, Party> parties, long threadId) {
        return parties.getOrDefault(threadId, new Party.Local(server, threadId));
    }
}
