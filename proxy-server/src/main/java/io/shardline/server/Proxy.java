package io.shardline.server;

import io.netty.channel.EventLoop;
import io.netty.channel.EventLoopGroup;
import io.netty.util.concurrent.DefaultThreadFactory;
import io.shardline.config.Access;
import io.shardline.config.RulesStore;
import io.shardline.config.UserRule;
import io.shardline.routing.lex.Dialect;
import io.shardline.routing.schema.Topology;
import io.shardline.server.access.ListenerContexts;
import io.shardline.server.access.Logins;
import io.shardline.server.access.Shares;
import io.shardline.server.admin.Console;
import io.shardline.server.admin.ProxyDirectory;
import io.shardline.server.admin.Sources;
import io.shardline.server.backend.Pools;
import io.shardline.server.backend.Transport;
import io.shardline.server.client.Entrance;
import io.shardline.server.client.Listener;
import io.shardline.server.control.ControlPlane;
import io.shardline.server.control.ControlPools;
import io.shardline.server.deadlock.DeadlockDetector;
import io.shardline.server.derived.DerivedWatch;
import io.shardline.server.execute.QueryKiller;
import io.shardline.server.execute.Services;
import io.shardline.server.execute.SessionRegistry;
import io.shardline.server.http.AdminLogin;
import io.shardline.server.http.HttpEndpoints;
import io.shardline.server.id.IdService;
import io.shardline.server.metrics.ProxyMetrics;
import io.shardline.server.move.Gatekeeper;
import io.shardline.server.quality.QualityWatch;
import io.shardline.server.replica.ReadBalancer;
import io.shardline.server.stats.Statistics;
import io.shardline.server.storage.StorageSampler;
import io.shardline.server.transaction.Decisions;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.Executor;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Supplier;

/** A running proxy. */
public final class Proxy implements AutoCloseable {
    private static final int BLOCKING_THREADS = 8;
    private static final int SHUTDOWN_SECONDS = 5;

    /** How to stop each part, the last started first. */
    private final Deque<Runnable> stops;

    private final AtomicBoolean ready = new AtomicBoolean(true);
    private final Generations generations;
    private final Listener listener;
    private final HttpEndpoints http;

    private Proxy(RulesStore store, ProxyOptions options, Deque<Runnable> stops) {
        this.stops = stops;
        int cores = Runtime.getRuntime().availableProcessors();
        stops.push(store::close);
        ProxyMetrics metrics = new ProxyMetrics();
        ControlPools controlPools = new ControlPools();
        stops.push(controlPools::close);
        ReadBalancer balancer = new ReadBalancer(controlPools, metrics);
        stops.push(balancer::close);
        IdService ids = new IdService(controlPools);
        stops.push(ids::close);
        Decisions decisions = new Decisions(controlPools, balancer, metrics);
        stops.push(decisions::close);
        // A session has at most a few tasks queued on these, so the clients bound their queues.
        Executor planners = workers("planner", cores, stops);
        Executor limitedPlanners = workers("limited-planner", Math.max(1, cores / 2), stops);
        Executor hashers = workers("login", 1, stops);
        Executor files = workers("file", BLOCKING_THREADS, stops);
        Executor killers = workers("kill", BLOCKING_THREADS, stops);
        Executor resolvers = workers("resolver", BLOCKING_THREADS, stops);

        // Fewer loops do more per wake-up, and wake-ups are most of a query's cost.
        EventLoopGroup group =
                Transport.newLoops(options.eventLoops() > 0 ? options.eventLoops() : Math.max(1, cores / 2));
        stops.push(() ->
                group.shutdownGracefully(0, SHUTDOWN_SECONDS, TimeUnit.SECONDS).awaitUninterruptibly());
        List<EventLoop> loops = new ArrayList<>();
        group.forEach(loop -> loops.add((EventLoop) loop));
        Pools pools = new Pools(loops, resolvers);
        metrics.watchPools(pools::statuses);
        metrics.watchReservedPools(pools::reservedStatuses);

        Statistics statistics = new Statistics(loops, metrics, planners);
        stops.push(statistics::close);
        ListenerContexts tls = new ListenerContexts();
        stops.push(tls::close);
        this.generations = new Generations(pools, loops, metrics, statistics, balancer, ids, decisions, tls);
        Gatekeeper gatekeeper = new Gatekeeper(generations::newest, generations::preview, balancer, metrics);
        stops.push(gatekeeper::close);
        ControlPlane control =
                ControlPlane.start(store, options.environment(), controlPools, metrics, generations, gatekeeper);
        stops.push(control::close);
        gatekeeper.follow(control);
        control.onUnresponsive(pools::abort);
        ids.follow(control);
        decisions.follow(control);
        SessionRegistry sessions = new SessionRegistry();
        DeadlockDetector deadlocks =
                new DeadlockDetector(() -> generations.newest().rules(), sessions::blockedFor, controlPools, metrics);
        stops.push(deadlocks::close);
        Supplier<Topology> topology = () -> generations.newest().topology();
        StorageSampler storage = new StorageSampler(topology, controlPools, metrics);
        stops.push(storage::close);
        ProxyDirectory proxies = new ProxyDirectory(topology, controlPools, metrics);
        stops.push(proxies::close);
        DerivedWatch derived = new DerivedWatch(generations::newest, controlPools, metrics);
        stops.push(derived::close);
        QualityWatch quality = new QualityWatch(() -> generations.newest().rules(), controlPools, metrics);
        stops.push(quality::close);
        Console console = new Console(new Sources(
                topology,
                metrics,
                statistics,
                storage,
                derived,
                quality,
                proxies,
                sessions::statuses,
                control::move,
                planners));
        Services services = new Services(
                generations::newest,
                control,
                gatekeeper,
                balancer,
                ids,
                decisions,
                new QueryKiller(controlPools, killers),
                sessions,
                metrics,
                statistics,
                console,
                planners,
                limitedPlanners,
                files);
        Logins logins = new Logins(() -> generations.newest().rules(), hashers);
        this.listener = new Listener(options.listen(), group, services, new Entrance(tls, logins, new Shares()));
        stops.push(listener::close);

        AdminLogin admins = (name, password, from) -> {
            UserRule user = generations.newest().rules().users().get(name);
            return logins.admits(name, password, from) && user != null && user.access() == Access.ADMIN;
        };
        this.http = HttpEndpoints.start(options.http(), metrics, ready::get, console::status, admins);
        stops.push(http::close);
        proxies.announce(store.proxyName(), listener.address(), http.address());
        stops.push(() -> ready.set(false));
    }

    /**
     * Returns once clients can connect. Takes the store, also when it fails.
     *
     * @throws io.shardline.config.RulesException if there are no rules that can be served
     * @throws java.io.UncheckedIOException if an address cannot be bound
     */
    public static Proxy start(RulesStore store, ProxyOptions options) {
        Deque<Runnable> stops = new ArrayDeque<>();
        try {
            return new Proxy(store, options, stops);
        } catch (RuntimeException e) {
            stops.forEach(Runnable::run);
            throw e;
        }
    }

    private static Executor workers(String name, int threads, Deque<Runnable> stops) {
        ExecutorService workers =
                Executors.newFixedThreadPool(threads, new DefaultThreadFactory("shardline-" + name, true));
        stops.push(workers::shutdown);
        return workers;
    }

    public InetSocketAddress address() {
        return listener.address();
    }

    /** The rules and tables that new statements run under. It is the same object until either changes. */
    public Topology topology() {
        return generations.newest().topology();
    }

    /** How a new session reads SQL. */
    public Dialect dialect() {
        return generations.newest().profile().dialect();
    }

    public InetSocketAddress httpAddress() {
        return http.address();
    }

    /**
     * Reports itself not ready, takes no new clients, and closes each present one between its transactions. Returns when
     * none is left, or after {@code limit}. {@link #close} is still to be called.
     */
    public synchronized void drain(Duration limit) {
        if (ready.getAndSet(false)) {
            listener.drain(limit);
        }
    }

    @Override
    public synchronized void close() {
        while (!stops.isEmpty()) {
            stops.pop().run();
        }
    }
}
