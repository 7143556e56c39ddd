package io.shardline.server.metrics;

import io.prometheus.client.CollectorRegistry;
import io.prometheus.client.Counter;
import io.prometheus.client.Gauge;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;

/** What goes wrong on each server, and is put right: at zero from when the rules name it, until they no longer do. */
final class FaultSeries {
    private static final String COMMIT = "commit";
    private static final String ROLLBACK = "rollback";

    private final Counter promotions;
    private final Counter recoveredBranches;
    private final Gauge unresolvedBranches;
    private final Map<String, List<UnresolvedBranch>> unresolved = new TreeMap<>();
    private Set<String> servers = Set.of();

    FaultSeries(CollectorRegistry registry) {
        promotions = Counter.build(
                        "shardline_promotions_total", "Changes of a server's primary that the proxy followed.")
                .labelNames("server")
                .register(registry);
        recoveredBranches = Counter.build(
                        "shardline_recovered_branches_total",
                        "Prepared branches of interrupted commits that were resolved.")
                .labelNames("server", "outcome")
                .register(registry);
        unresolvedBranches = Gauge.build(
                        "shardline_unresolved_branches", "Prepared branches that have outlived a round of recovery.")
                .labelNames("server")
                .register(registry);
    }

    synchronized void reconfigure(Set<String> named) {
        for (String server : servers) {
            if (!named.contains(server)) {
                promotions.remove(server);
                recoveredBranches.remove(server, COMMIT);
                recoveredBranches.remove(server, ROLLBACK);
                unresolvedBranches.remove(server);
                unresolved.remove(server);
            }
        }
        for (String server : named) {
            promotions.labels(server);
            recoveredBranches.labels(server, COMMIT);
            recoveredBranches.labels(server, ROLLBACK);
            unresolvedBranches.labels(server);
        }
        servers = Set.copyOf(named);
    }

    synchronized void promoted(String server) {
        if (servers.contains(server)) {
            promotions.labels(server).inc();
        }
    }

    synchronized void recoveredBranch(String server, boolean committed) {
        if (servers.contains(server)) {
            recoveredBranches.labels(server, committed ? COMMIT : ROLLBACK).inc();
        }
    }

    synchronized void unresolvedBranches(String server, List<UnresolvedBranch> branches) {
        if (servers.contains(server)) {
            unresolvedBranches.labels(server).set(branches.size());
            unresolved.put(server, branches);
        }
    }

    synchronized List<UnresolvedBranch> unresolvedBranches() {
        return unresolved.values().stream().flatMap(List::stream).toList();
    }
}
