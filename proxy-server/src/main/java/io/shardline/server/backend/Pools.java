package io.shardline.server.backend;

import io.netty.channel.EventLoop;
import io.shardline.config.Address;
import io.shardline.config.ReplicaRule;
import io.shardline.config.Rules;
import io.shardline.config.ServerRule;
import io.shardline.server.metrics.PoolStatus;
import io.shardline.server.metrics.Role;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;

/** Every pool of a proxy. A pool, with its connections, outlives any rules edit that leaves its endpoint as it was. */
public final class Pools {
    /** Short enough to retire a connection within a wait_timeout of one second. */
    private static final long SWEEP_MILLIS = 250;

    private final List<EventLoop> loops;
    private final Executor workers;
    /** The current pools, and retired ones that still had connections at the last edit. */
    private final List<Pool> swept = new CopyOnWriteArrayList<>();

    private volatile Map<Endpoint, Pool> current = Map.of();

    @SuppressWarnings("FutureReturnValueIgnored") // The sweeps end with their loops.
    public Pools(List<EventLoop> loops, Executor workers) {
        this.loops = loops;
        this.workers = workers;
        for (EventLoop loop : loops) {
            loop.scheduleWithFixedDelay(
                    () -> swept.forEach(pool -> pool.sweep(loop)), SWEEP_MILLIS, SWEEP_MILLIS, TimeUnit.MILLISECONDS);
        }
    }

    /** Returns the pools for these rules by server name, and retires all others. */
    public synchronized Map<String, ServerPools> reconfigure(Rules rules) {
        Map<Endpoint, Pool> next = new HashMap<>();
        Map<String, ServerPools> servers = new HashMap<>();
        for (ServerRule server : rules.servers().values()) {
            Map<Address, Pool> replicas = new HashMap<>();
            for (ReplicaRule replica : server.replicas()) {
                replicas.put(replica.address(), pool(server, Role.REPLICA, replica.address(), next));
            }
            servers.put(
                    server.name(),
                    new ServerPools(server, pool(server, Role.PRIMARY, server.primary(), next), replicas));
        }
        current = next;
        List<Pool> unused =
                swept.stream().filter(pool -> !next.containsValue(pool)).toList();
        unused.forEach(Pool::retire);
        swept.removeAll(unused.stream().filter(Pool::isDrained).toList());
        return servers;
    }

    private Pool pool(ServerRule server, Role role, Address address, Map<Endpoint, Pool> next) {
        Endpoint endpoint = Endpoint.of(server, role, address);
        Pool pool = current.get(endpoint);
        if (pool == null) {
            pool = new Pool(endpoint, server.pool(), loops, workers);
            swept.add(pool);
        }
        pool.setRule(server.pool());
        next.put(endpoint, pool);
        return pool;
    }

    /** Fails all connections to a node, with the statements that they carry. */
    public void abort(Address address) {
        swept.stream().filter(pool -> pool.endpoint().address().equals(address)).forEach(Pool::abort);
    }

    public List<PoolStatus> statuses() {
        return current.values().stream().map(Pool::status).toList();
    }
}
