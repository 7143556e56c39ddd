package io.shardline.server;

import com.google.common.collect.Maps;
import io.netty.channel.EventLoop;
import io.shardline.catalog.flavor.Flavor;
import io.shardline.config.Rules;
import io.shardline.config.Secret;
import io.shardline.config.ServerRule;
import io.shardline.routing.Router;
import io.shardline.routing.schema.Topology;
import io.shardline.server.access.ListenerContexts;
import io.shardline.server.backend.Failures;
import io.shardline.server.backend.Pools;
import io.shardline.server.backend.ServerPools;
import io.shardline.server.control.ServerProfile;
import io.shardline.server.control.Snapshot;
import io.shardline.server.control.SnapshotListener;
import io.shardline.server.id.IdService;
import io.shardline.server.metrics.ProxyMetrics;
import io.shardline.server.replica.ReadBalancer;
import io.shardline.server.session.Generation;
import io.shardline.server.stats.Statistics;
import io.shardline.server.transaction.Decisions;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CompletionException;
import org.jspecify.annotations.Nullable;

/** Turns each snapshot of the rules into the {@link Generation} that new statements run under. */
final class Generations implements SnapshotListener {
    private final Pools pools;
    private final List<EventLoop> loops;
    private final ProxyMetrics metrics;
    private final Statistics statistics;
    private final ReadBalancer balancer;
    private final IdService ids;
    private final Decisions decisions;
    private final ListenerContexts tls;
    private volatile @Nullable Generation newest;
    private @Nullable Topology coming;
    private Map<String, ServerPools> servers = Map.of();
    private List<ServerRule> givenUp = List.of();
    private boolean switching;

    Generations(
            Pools pools,
            List<EventLoop> loops,
            ProxyMetrics metrics,
            Statistics statistics,
            ReadBalancer balancer,
            IdService ids,
            Decisions decisions,
            ListenerContexts tls) {
        this.tls = tls;
        this.decisions = decisions;
        this.pools = pools;
        this.loops = loops;
        this.metrics = metrics;
        this.statistics = statistics;
        this.balancer = balancer;
        this.ids = ids;
    }

    @Override
    public void check(Rules rules) {
        ListenerContexts.check(rules.proxy().tls());
        Statistics.check(rules);
    }

    @Override
    public void accept(Snapshot snapshot) {
        Topology topology = snapshot.topology();
        tls.use(topology.rules().proxy().tls());
        metrics.reconfigure(topology);
        statistics.reconfigure(
                topology.rules().proxy(), snapshot.profile().version().mariaDb());
        ids.reconfigure(topology, switching);
        switching = false;
        connect(topology);
        Generation before = newest;
        if (!topology.buildsServedSince(before == null ? null : before.topology())
                .isEmpty()) {
            // A replica that lacks the last rows of a backfill would give a partial answer, not just an old one.
            balancer.distrustReplicas();
        }
        newest = generation(topology, snapshot.profile(), snapshot.maskSecret());
    }

    @Override
    public void expect(@Nullable Topology topology) {
        coming = topology;
        connect(newest().topology());
        Maps.filterKeys(servers, name -> !newest().servers().containsKey(name))
                .values()
                .forEach(this::warm);
    }

    @Override
    public void consult(List<ServerRule> former) {
        givenUp = former;
        connect(newest().topology());
    }

    @Override
    public void switching() {
        switching = true;
    }

    /** A generation of the topology that is {@linkplain #expect expected}, or of one on the same servers. */
    Generation preview(Topology topology) {
        return generation(topology, newest().profile(), newest().maskSecret());
    }

    private Generation generation(Topology topology, ServerProfile profile, @Nullable Secret maskSecret) {
        return new Generation(
                topology,
                profile,
                Flavor.of(profile.version()),
                new Router(topology),
                Map.copyOf(Maps.filterKeys(servers, topology.rules().servers()::containsKey)),
                maskSecret);
    }

    /** A server that a move brings is joined ahead: its roster makes a newcomer's first writes wait. */
    private void connect(Topology topology) {
        Rules rules = topology.rules();
        Map<String, ServerRule> all = new LinkedHashMap<>(rules.servers());
        if (coming != null) {
            coming.rules().servers().forEach(all::putIfAbsent);
        }
        balancer.reconfigure(topology, coming);
        servers = pools.reconfigure(withServers(rules, all));
        givenUp.forEach(server -> all.putIfAbsent(server.name(), server));
        decisions.reconfigure(withServers(rules, all));
    }

    private static Rules withServers(Rules rules, Map<String, ServerRule> servers) {
        return new Rules(rules.users(), servers, rules.databases(), rules.proxy(), rules.redis());
    }

    /** Opens about as many connections as the busiest server has. */
    private void warm(ServerPools server) {
        int wanted = pools.statuses().stream()
                .filter(pool -> newest().servers().containsKey(pool.server()))
                .mapToInt(pool -> pool.idle() + pool.busy())
                .max()
                .orElse(0);
        try {
            Warming.open(server, loops, wanted).join();
        } catch (CompletionException e) {
            throw Failures.toError(e);
        }
    }

    Generation newest() {
        return Objects.requireNonNull(newest);
    }
}
