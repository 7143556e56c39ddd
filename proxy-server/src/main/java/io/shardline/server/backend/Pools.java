package io.shardline.server.backend;

import io.netty.channel.EventLoop;
import io.shardline.config.Address;
import io.shardline.config.PoolRule;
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

    private record Use(Endpoint endpoint, boolean reserved) {}

    private final List<EventLoop> loops;
    private final Executor workers;
    /** The current pools, and retired ones that still had connections at the last edit. */
    private final List<Pool> swept = new CopyOnWriteArrayList<>();

    private volatile Map<Use, Pool> current = Map.of();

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
        Map<Use, Pool> next = new HashMap<>();
        Map<String, ServerPools> servers = new HashMap<>();
        for (ServerRule server : rules.servers().values()) {
            PoolRule rule = server.pool();
            PoolRule reservedRule =
                    new PoolRule(rules.proxy().gather().connections(), rule.waitTimeout(), rule.idleTimeout());
            Endpoint primary = Endpoint.of(server, Role.PRIMARY, server.primary());
            Map<Address, Pool> replicas = new HashMap<>();
            Map<Address, Pool> reserved = new HashMap<>();
            reserved.put(primary.address(), pool(new Use(primary, true), reservedRule, next));
            for (ReplicaRule replica : server.replicas()) {
                Endpoint endpoint = Endpoint.of(server, Role.REPLICA, replica.address());
                replicas.put(replica.address(), pool(new Use(endpoint, false), rule, next));
                reserved.put(replica.address(), pool(new Use(endpoint, true), reservedRule, next));
            }
            servers.put(
                    server.name(),
                    new ServerPools(server, pool(new Use(primary, false), rule, next), replicas, reserved));
        }
        current = next;
        List<Pool> unused =
                swept.stream().filter(pool -> !next.containsValue(pool)).toList();
        unused.forEach(Pool::retire);
        swept.removeAll(unused.stream().filter(Pool::isDrained).toList());
        return servers;
    }

    private Pool pool(Use use, PoolRule rule, Map<Use, Pool> next) {
        Pool pool = current.get(use);
        if (pool == null) {
            pool = new Pool(use.endpoint(), rule, loops, workers);
            swept.add(pool);
        }
        pool.setRule(rule);
        next.put(use, pool);
        return pool;
    }

    /** Fails all connections to a node, with the statements that they carry. */
    public void abort(Address address) {
        swept.stream().filter(pool -> pool.endpoint().address().equals(address)).forEach(Pool::abort);
    }

    public List<PoolStatus> statuses() {
        return statuses(false);
    }

    /** Those of the pools for evaluating gathered rows. */
    public List<PoolStatus> reservedStatuses() {
        return statuses(true);
    }

    private List<PoolStatus> statuses(boolean reserved) {
        return current.entrySet().stream()
                .filter(pool -> pool.getKey().reserved() == reserved)
                .map(pool -> pool.getValue().status())
                .toList();
    }
}
