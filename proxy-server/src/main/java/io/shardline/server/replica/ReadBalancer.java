package io.shardline.server.replica;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import io.shardline.config.Address;
import io.shardline.config.ReadMode;
import io.shardline.config.ServerRule;
import io.shardline.routing.plan.ShardStatement;
import io.shardline.routing.schema.Shard;
import io.shardline.routing.schema.Topology;
import io.shardline.server.control.ControlPools;
import io.shardline.server.metrics.ProxyMetrics;
import io.shardline.server.metrics.ReplicaStatus;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Chooses the node for each read outside a transaction, so that it sees the writes that its read mode promises. */
public final class ReadBalancer implements AutoCloseable {
    /** A replica that has been behind for this long will not catch up during a position check. */
    private static final long HOPELESS_LAG = MILLISECONDS.toNanos(100);

    /** The monitor is null if the server has no replicas. */
    private record Server(
            Address primary,
            Membership membership,
            @Nullable ReplicationMonitor monitor) {}

    private final ControlPools pools;
    private final ProxyMetrics metrics;
    private volatile Map<String, Server> servers = Map.of();
    private volatile long distrustedThrough = WriteClocks.NEVER;
    private boolean closed;

    public ReadBalancer(ControlPools pools, ProxyMetrics metrics) {
        this.pools = pools;
        this.metrics = metrics;
        metrics.watchReplicas(this::statuses);
    }

    /**
     * Call before statements run under the topology. Does not wait for any server.
     *
     * @param coming that of a move, whose new servers are followed ahead
     */
    public synchronized void reconfigure(Topology topology, @Nullable Topology coming) {
        if (closed) {
            return;
        }
        Map<String, Server> old = servers;
        Map<String, Server> next = new HashMap<>();
        List<Runnable> starts = new ArrayList<>();
        for (Topology each : coming == null ? List.of(topology) : List.of(topology, coming)) {
            schemasByServer(each)
                    .forEach((name, schemas) -> next.computeIfAbsent(name, absent -> {
                        Server server = updated(old.get(name), each.rules().server(name), schemas, starts);
                        if (server.monitor() != null) {
                            server.monitor().clocks().reconfigure(each, name);
                        }
                        return server;
                    }));
        }
        servers = next;
        // Only now do writes reach new clocks, so only now may sampling begin.
        starts.forEach(Runnable::run);
        CompletableFuture<Void> unused = stopUnused(old, next);
    }

    private static Map<String, Set<String>> schemasByServer(Topology topology) {
        return topology.databases().stream()
                .flatMap(database -> database.shards().stream())
                .collect(Collectors.groupingBy(Shard::server, Collectors.mapping(Shard::schema, Collectors.toSet())));
    }

    private Server updated(@Nullable Server old, ServerRule rule, Set<String> schemas, List<Runnable> starts) {
        Membership membership;
        ReplicationMonitor monitor = null;
        if (old != null && old.primary().equals(rule.primary())) {
            membership = old.membership();
            membership.reconfigure(rule);
            monitor = old.monitor();
        } else {
            membership = new Membership(rule, pools);
            starts.add(membership::start);
        }
        if (rule.replicas().isEmpty()) {
            return new Server(rule.primary(), membership, null);
        }
        if (monitor == null) {
            WriteClocks clocks = new WriteClocks(System::nanoTime);
            monitor = new ReplicationMonitor(rule, schemas, pools, membership, clocks);
            starts.add(clocks::wroteAnywhere);
            starts.add(monitor::start);
        } else {
            monitor.reconfigure(rule, schemas);
        }
        return new Server(rule.primary(), membership, monitor);
    }

    private static CompletableFuture<Void> stopUnused(Map<String, Server> old, Map<String, Server> next) {
        return CompletableFuture.allOf(old.entrySet().stream()
                .map(server -> stopUnused(server.getValue(), next.get(server.getKey())))
                .toArray(CompletableFuture[]::new));
    }

    private static CompletableFuture<Void> stopUnused(Server old, @Nullable Server successor) {
        List<CompletableFuture<Void>> stops = new ArrayList<>();
        if (successor == null || !old.membership().equals(successor.membership())) {
            stops.add(old.membership().stop());
        }
        if (old.monitor() != null && (successor == null || !old.monitor().equals(successor.monitor()))) {
            stops.add(old.monitor().stop());
        }
        return CompletableFuture.allOf(stops.toArray(CompletableFuture[]::new));
    }

    /**
     * What a read should wait for before {@link #choose}, so that a replica can be shown to have the writes of other
     * proxies. Null if waiting is needless or useless. The future is bounded in time and never fails.
     */
    public @Nullable CompletableFuture<Void> positionCheck(ServerRule server, ReadMode mode, long arrivedNanos) {
        Server known = mode == ReadMode.FRESH ? servers.get(server.name()) : null;
        if (known == null || known.monitor() == null) {
            return null;
        }
        if (known.membership().lastForeignWrite(arrivedNanos) != arrivedNanos) {
            return null;
        }
        ReplicaSet replicas = known.monitor().replicas();
        for (ReplicaSet.Member member : replicas.members()) {
            if (replicas.takesReads(member, arrivedNanos)
                    && member.replica().standing().behindSince() > arrivedNanos - HOPELESS_LAG) {
                CompletableFuture<Void> round = known.monitor().nextRound();
                return round.isDone() ? null : round;
            }
        }
        return null;
    }

    /** The node for the statements that one read sends to one server. Always one that {@code server} names. */
    public Address choose(ServerRule server, List<ShardStatement> statements, ReadMode mode, long arrivedNanos) {
        Server known = mode == ReadMode.PRIMARY ? null : servers.get(server.name());
        if (known == null || known.monitor() == null) {
            return server.primary();
        }
        ReplicaSet replicas = known.monitor().replicas();
        if (!replicas.rule().equals(server)) {
            // The statement began under other rules, whose pools may not know today's replicas.
            return server.primary();
        }
        long required = replicas.required(
                mode,
                known.monitor().clocks().lastWriteSeenBy(statements),
                known.membership().lastForeignWrite(arrivedNanos),
                arrivedNanos);
        Address chosen = replicas.draw(Math.max(required, distrustedThrough), arrivedNanos);
        if (chosen != null) {
            return chosen;
        }
        if (replicas.anyTakesReads(arrivedNanos)) {
            statements.forEach(statement -> metrics.pinnedRead(statement.shard()));
        }
        return server.primary();
    }

    /** Call after the write's last acknowledgement, or when its outcome is unknown, and before the client's reply. */
    public void wrote(ShardStatement statement) {
        ReplicationMonitor monitor = monitor(statement.shard().server());
        if (monitor != null) {
            monitor.clocks().wrote(statement);
            monitor.noteWrite();
        }
    }

    /** Like {@link #wrote}, for DDL and for writes whose reach is unknown. */
    public void wroteAnywhere(String server) {
        ReplicationMonitor monitor = monitor(server);
        if (monitor != null) {
            monitor.clocks().wroteAnywhere();
            monitor.noteWrite();
        }
    }

    /**
     * What the reply to a write must wait for, with or without replicas. Null unless another proxy may still believe
     * itself alone on that server. The future is bounded in time, and fails with a {@code SqlException}.
     */
    public @Nullable CompletableFuture<Void> writeBarrier(String server) {
        Server known = servers.get(server);
        return known == null ? null : known.membership().barrier();
    }

    /** Keeps reads of every mode off each replica until it has all that its primary has now. */
    public void distrustReplicas() {
        distrustedThrough = System.nanoTime();
        servers.keySet().forEach(this::wroteAnywhere);
    }

    /** Takes a replica out of rotation until it has passed a new health check. */
    public void failed(ServerRule server, Address replica) {
        ReplicationMonitor monitor = monitor(server.name());
        if (monitor != null) {
            monitor.replicas().members().stream()
                    .filter(member -> member.replica().address().equals(replica))
                    .forEach(member -> member.replica().lostConnection(System.nanoTime()));
        }
    }

    private @Nullable ReplicationMonitor monitor(String server) {
        Server known = servers.get(server);
        return known == null ? null : known.monitor();
    }

    private List<ReplicaStatus> statuses() {
        long now = System.nanoTime();
        List<ReplicaStatus> statuses = new ArrayList<>();
        servers.forEach((name, server) -> {
            if (server.monitor() != null) {
                ReplicaSet replicas = server.monitor().replicas();
                for (ReplicaSet.Member member : replicas.members()) {
                    Replica replica = member.replica();
                    statuses.add(new ReplicaStatus(
                            name, replica.address(), replicas.takesReads(member, now), replica.lag(now)));
                }
            }
        });
        return statuses;
    }

    /** Leaves the rosters, so that a remaining proxy soon knows that it is alone. Call once no write can be answered. */
    @Override
    public synchronized void close() {
        closed = true;
        Map<String, Server> old = servers;
        servers = Map.of();
        stopUnused(old, servers).completeOnTimeout(null, 2, SECONDS).join();
    }
}
