package io.shardline.server;

import io.shardline.catalog.flavor.Flavor;
import io.shardline.config.Rules;
import io.shardline.routing.Router;
import io.shardline.routing.schema.Topology;
import io.shardline.server.access.ListenerContexts;
import io.shardline.server.backend.Pools;
import io.shardline.server.control.Snapshot;
import io.shardline.server.control.SnapshotListener;
import io.shardline.server.id.IdService;
import io.shardline.server.metrics.ProxyMetrics;
import io.shardline.server.replica.ReadBalancer;
import io.shardline.server.session.Generation;
import io.shardline.server.stats.Statistics;
import io.shardline.server.transaction.Decisions;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Turns each snapshot of the rules into the {@link Generation} that new statements run under. */
final class Generations implements SnapshotListener {
    private final Pools pools;
    private final ProxyMetrics metrics;
    private final Statistics statistics;
    private final ReadBalancer balancer;
    private final IdService ids;
    private final Decisions decisions;
    private final ListenerContexts tls;
    private volatile @Nullable Generation newest;

    Generations(
            Pools pools,
            ProxyMetrics metrics,
            Statistics statistics,
            ReadBalancer balancer,
            IdService ids,
            Decisions decisions,
            ListenerContexts tls) {
        this.tls = tls;
        this.decisions = decisions;
        this.pools = pools;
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
        balancer.reconfigure(topology);
        ids.reconfigure(topology);
        newest = new Generation(
                topology,
                snapshot.profile(),
                Flavor.of(snapshot.profile().version()),
                new Router(topology),
                pools.reconfigure(topology.rules()));
        decisions.reconfigure(topology.rules());
    }

    Generation newest() {
        return Objects.requireNonNull(newest);
    }
}
