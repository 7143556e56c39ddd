package io.shardline.server.execute;

import io.shardline.server.admin.Console;
import io.shardline.server.control.ControlPlane;
import io.shardline.server.id.IdService;
import io.shardline.server.metrics.ProxyMetrics;
import io.shardline.server.move.Gatekeeper;
import io.shardline.server.replica.ReadBalancer;
import io.shardline.server.session.Generation;
import io.shardline.server.stats.Statistics;
import io.shardline.server.transaction.Decisions;
import java.util.concurrent.Executor;
import java.util.function.Supplier;

/**
 * What all sessions of a proxy share.
 *
 * @param planners for parsing and planning, which must not stall an event loop
 * @param limitedPlanners the same for users with a max-concurrency, so that nobody else queues behind them
 * @param files for spilling rows to disk
 */
public record Services(
        Supplier<Generation> newest,
        ControlPlane control,
        Gatekeeper gatekeeper,
        ReadBalancer balancer,
        IdService ids,
        Decisions decisions,
        QueryKiller killer,
        SessionRegistry sessions,
        ProxyMetrics metrics,
        Statistics statistics,
        Console console,
        Executor planners,
        Executor limitedPlanners,
        Executor files) {}
