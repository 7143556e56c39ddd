package io.shardline.server;

import io.netty.handler.ssl.SslContext;
import io.netty.handler.ssl.SslContextBuilder;
import io.shardline.config.ListenerTls;
import io.shardline.config.RulesException;
import io.shardline.routing.Router;
import io.shardline.routing.schema.Topology;
import io.shardline.server.backend.Pools;
import io.shardline.server.control.Snapshot;
import io.shardline.server.flavor.Flavor;
import io.shardline.server.id.IdService;
import io.shardline.server.metrics.ProxyMetrics;
import io.shardline.server.replica.ReadBalancer;
import io.shardline.server.session.Generation;
import java.util.Objects;
import javax.net.ssl.SSLException;
import org.jspecify.annotations.Nullable;

/** Turns each snapshot of the rules into the {@link Generation} that new statements run under. */
final class Generations {
    private final Pools pools;
    private final ProxyMetrics metrics;
    private final ReadBalancer balancer;
    private final IdService ids;
    private volatile @Nullable Generation newest;

    Generations(Pools pools, ProxyMetrics metrics, ReadBalancer balancer, IdService ids) {
        this.pools = pools;
        this.metrics = metrics;
        this.balancer = balancer;
        this.ids = ids;
    }

    /** @throws RulesException before anything has changed, if the rules cannot be served */
    void publish(Snapshot snapshot) {
        Topology topology = snapshot.topology();
        SslContext tls = tlsFor(topology.rules().proxy().tls());
        metrics.reconfigure(topology);
        balancer.reconfigure(topology);
        ids.reconfigure(topology);
        newest = new Generation(
                topology,
                snapshot.profile(),
                Flavor.of(snapshot.profile().version()),
                new Router(topology),
                pools.reconfigure(topology.rules()),
                tls);
    }

    Generation newest() {
        return Objects.requireNonNull(newest);
    }

    private @Nullable SslContext tlsFor(@Nullable ListenerTls files) {
        Generation previous = newest;
        if (files == null) {
            return null;
        }
        if (previous != null && files.equals(previous.rules().proxy().tls())) {
            return previous.tls();
        }
        try {
            return SslContextBuilder.forServer(
                            files.certificate().toFile(), files.key().toFile())
                    .build();
        } catch (SSLException | IllegalArgumentException e) {
            throw new RulesException(
                    "proxy.tls: " + e.getMessage() + "; give a PEM certificate chain and an unencrypted PKCS#8 key", e);
        }
    }
}
