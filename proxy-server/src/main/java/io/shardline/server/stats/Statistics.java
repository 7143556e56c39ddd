package io.shardline.server.stats;

import io.netty.channel.EventLoop;
import io.shardline.config.ProxyRule;
import io.shardline.config.Rules;
import io.shardline.server.metrics.ProxyMetrics;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.function.BinaryOperator;
import java.util.function.Function;
import java.util.function.ToLongFunction;

/** The statistics of one proxy's statements. Thread-safe. */
public final class Statistics implements AutoCloseable {
    private final IdentityHashMap<EventLoop, LoopCounts> loops = new IdentityHashMap<>();
    private final SlowLog slowLog = new SlowLog();
    private final SlowQueries slowQueries = new SlowQueries(slowLog);
    private final Executor workers;

    /** @param workers add up the loops' copies */
    public Statistics(List<EventLoop> loops, ProxyMetrics metrics, Executor workers) {
        this.workers = workers;
        loops.forEach(loop -> this.loops.put(loop, new LoopCounts()));
        metrics.register(new StatementCollector(List.copyOf(this.loops.values()), slowLog));
    }

    /** Throws {@link RulesException} if the slow log that these rules name could not be written. */
    public static void check(Rules rules) {
        Path file = rules.proxy().slowLog().file();
        if (file != null) {
            SlowLog.check(file);
        }
    }

    /** The servers' product decides the slow log's header lines, since each has its own mysqldumpslow. */
    public void reconfigure(ProxyRule rule, boolean mariaDb) {
        slowQueries.reconfigure(rule, mariaDb);
    }

    /** For a session that runs on this loop. */
    public Trace trace(EventLoop loop, Trace.Origin origin) {
        return new Trace(slowQueries, Objects.requireNonNull(loops.get(loop)), origin);
    }

    /** The shapes that have taken the most time since the start, most first. */
    public CompletableFuture<List<ShapeCounts>> shapes() {
        return merged(LoopCounts::shapes, ShapeCounts::digest, ShapeCounts::absorb, ShapeCounts::nanos);
    }

    /** The most used first. */
    public CompletableFuture<List<KeyCounts>> keys() {
        return merged(
                loop -> loop.keys().list(System.nanoTime()), KeyCounts::identity, KeyCounts::plus, KeyCounts::total);
    }

    /** The latest first. */
    public List<SlowQuery> slowQueries() {
        return slowQueries.latest();
    }

    private <T> CompletableFuture<List<T>> merged(
            Function<LoopCounts, List<T>> copy,
            Function<T, ?> identity,
            BinaryOperator<T> sum,
            ToLongFunction<T> weight) {
        List<CompletableFuture<List<T>>> copies = new ArrayList<>();
        loops.forEach((loop, counts) -> copies.add(CompletableFuture.supplyAsync(() -> copy.apply(counts), loop)));
        return CompletableFuture.allOf(copies.toArray(CompletableFuture<?>[]::new))
                .thenApplyAsync(
                        copied -> {
                            Map<Object, T> all = new HashMap<>();
                            copies.forEach(
                                    part -> part.join().forEach(each -> all.merge(identity.apply(each), each, sum)));
                            return all.values().stream()
                                    .sorted(Comparator.comparingLong(weight).reversed())
                                    .toList();
                        },
                        workers);
    }

    /** Writes out what waits for the slow log. */
    @Override
    public void close() {
        slowLog.close();
    }
}
