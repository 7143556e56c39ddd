package io.shardline.server.control;

import io.shardline.routing.plan.ShardStatement;
import io.shardline.routing.schema.LogicalTable;
import io.shardline.routing.schema.PhysicalTable;
import io.shardline.routing.schema.Topology;
import java.time.Duration;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Keeps every proxy from missing the rows of a period that it has not heard of. A proxy trusts its list of a table's
 * periods only for {@link #TRUST} after it last asked one of that table's servers; and it writes to a new period only
 * once all others have the news, or that time has passed. The control thread writes, and any thread reads.
 */
public final class PeriodNews {
    static final Duration TRUST = Duration.ofSeconds(2);

    /** For clocks that run at different rates. */
    private static final Duration MARGIN = Duration.ofMillis(100);

    private record News(Set<PhysicalTable> tables, CompletableFuture<Boolean> spread) {}

    private final Queue<News> spreading = new ConcurrentLinkedQueue<>();

    /** By server: when the last poll began whose findings are in the snapshot. */
    private final Map<String, Long> askedNanos = new HashMap<>();

    private List<LogicalTable> tables = List.of();
    private Set<PhysicalTable> known = Set.of();

    /** Null while the rules split no table. */
    private volatile @Nullable Long trustedUntilNanos;

    PeriodNews() {}

    /** Whether the newest snapshot, if it is taken after this call, has every period that had rows at this time. */
    public boolean isCurrent(long nanos) {
        Long until = trustedUntilNanos;
        return until == null || nanos - until < 0;
    }

    /** Whether a write may have to wait. */
    public boolean isSpreading() {
        return !spreading.isEmpty();
    }

    /** Completes, on any thread, once these may write to their tables. */
    public CompletableFuture<Void> awaitSpread(List<ShardStatement> writes) {
        return CompletableFuture.allOf(spreading.stream()
                .filter(news -> writes.stream().anyMatch(write -> !Collections.disjoint(news.tables(), write.tables())))
                .map(News::spread)
                .toArray(CompletableFuture<?>[]::new));
    }

    /** Comes before any statement can run under the topology. */
    @SuppressWarnings("FutureReturnValueIgnored") // It only tidies up.
    void learn(Topology topology) {
        tables = topology.splitTables();
        Set<PhysicalTable> all = partsOf(topology);
        News news = new News(new HashSet<>(all), new CompletableFuture<>());
        news.tables().removeAll(known);
        known = all;
        if (!news.tables().isEmpty()) {
            spreading.add(news);
            news.spread()
                    .completeOnTimeout(true, TRUST.plus(MARGIN).toMillis(), TimeUnit.MILLISECONDS)
                    .thenRun(() -> spreading.remove(news));
        }
        updateTrust();
    }

    private static Set<PhysicalTable> partsOf(Topology topology) {
        return topology.splitTables().stream()
                .filter(table -> table.schema() != null)
                .flatMap(table -> table.physicalTables().stream())
                .collect(Collectors.toSet());
    }

    /** The split tables of the snapshot. */
    List<LogicalTable> tables() {
        return tables;
    }

    void allHaveHeard() {
        spreading.forEach(news -> news.spread().complete(true));
    }

    /** For the topology of a cutover. It was read some time ago, and no proxy has its rules without its periods. */
    void switchTo(Topology prepared) {
        askedNanos.clear();
        known = partsOf(prepared);
        learn(prepared);
    }

    /** The snapshot in force has all that these servers held at that time. */
    void asked(Set<String> servers, long nanos) {
        servers.forEach(server -> askedNanos.put(server, nanos));
        updateTrust();
    }

    /** A period is recorded on all of its table's servers before it gets a row, so any one of them will do. */
    private void updateTrust() {
        long now = System.nanoTime();
        long never = now - TRUST.toNanos();
        trustedUntilNanos = tables.stream()
                .map(table -> serversOf(table).stream()
                        .mapToLong(server -> askedNanos.getOrDefault(server, never) - now)
                        .max()
                        .orElseThrow())
                .min(Long::compare)
                .map(age -> now + age + TRUST.toNanos())
                .orElse(null);
    }

    static Set<String> serversOf(LogicalTable table) {
        return table.physicalTables().stream()
                .map(part -> part.shard().server())
                .collect(Collectors.toSet());
    }
}
