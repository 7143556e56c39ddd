package io.shardline.server.admin;

import io.shardline.catalog.move.Move;
import io.shardline.routing.schema.Topology;
import io.shardline.server.derived.DerivedWatch;
import io.shardline.server.metrics.ProxyMetrics;
import io.shardline.server.quality.QualityWatch;
import io.shardline.server.stats.Statistics;
import io.shardline.server.storage.StorageSampler;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.Supplier;

/**
 * The parts of a proxy that the views read.
 *
 * @param clients gives those of the users whose names it is asked for
 * @param workers make the reports, which an event loop must not
 */
public record Sources(
        Supplier<Topology> topology,
        ProxyMetrics metrics,
        Statistics statistics,
        StorageSampler storage,
        DerivedWatch derived,
        QualityWatch quality,
        ProxyDirectory proxies,
        Function<Predicate<String>, CompletableFuture<List<ClientStatus>>> clients,
        Supplier<Optional<Move>> move,
        Executor workers) {}
