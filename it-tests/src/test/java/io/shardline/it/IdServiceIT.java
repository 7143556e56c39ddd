package io.shardline.it;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.shardline.config.RulesParser;
import io.shardline.it.harness.TestCluster;
import io.shardline.it.harness.TestRules;
import io.shardline.local.RedisServer;
import io.shardline.routing.schema.Catalog;
import io.shardline.routing.schema.ColumnSchema;
import io.shardline.routing.schema.LogicalTable;
import io.shardline.routing.schema.TableSchema;
import io.shardline.routing.schema.Topology;
import io.shardline.server.control.ControlPools;
import io.shardline.server.id.IdService;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.LongStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Several id services on one real server, under a clock that the test moves. */
class IdServiceIT {
    private static final String RULES = TestRules.fourShards("""
            layouts:
              one: {function: mod, shards: [s0]}
            tables:
              segments: {layout: one, key: id}
              cached: {layout: one, key: id, ids: redis}
              flakes: {layout: one, key: id, ids: snowflake}
              narrow: {layout: one, key: id, ids: snowflake}
            """);

    @RegisterExtension
    final TestCluster cluster = new TestCluster();

    private final AtomicLong clockOffset = new AtomicLong();
    private final ControlPools pools = new ControlPools();
    private final List<IdService> services = new ArrayList<>();
    private RedisServer redis;
    private Topology topology;

    private static TableSchema withId(String type) {
        ColumnSchema id = new ColumnSchema("id", type, type, null, null, false, null, true, false, false, false);
        return new TableSchema(List.of(id), List.of(List.of("id")), false);
    }

    @BeforeEach
    void createTables() {
        redis = cluster.redis();
        cluster.db0()
                .execute(
                        "CREATE SCHEMA _shardline",
                        "CREATE SCHEMA shop_0",
                        "CREATE TABLE shop_0.segments (id BIGINT AUTO_INCREMENT PRIMARY KEY)",
                        "CREATE TABLE shop_0.cached LIKE shop_0.segments",
                        "CREATE TABLE shop_0.flakes LIKE shop_0.segments");
        Map<String, TableSchema> tables = Map.of(
                "segments",
                withId("bigint"),
                "cached",
                withId("bigint"),
                "flakes",
                withId("bigint"),
                "narrow",
                withId("int"));
        topology = Topology.tolerating(
                RulesParser.parse(
                        "redis: {address: \"127.0.0.1:" + redis.port() + "\"}\n" + RULES, cluster.environment()),
                new Catalog(Map.of("shop", tables), Map.of(), Map.of(), Map.of(), Map.of()));
    }

    @AfterEach
    void close() {
        services.forEach(IdService::close);
        pools.close();
    }

    private IdService start() {
        IdService service = new IdService(pools, () -> Instant.now().plusMillis(clockOffset.get()));
        service.reconfigure(topology, false);
        services.add(service);
        return service;
    }

    private LogicalTable table(String name) {
        return topology.database("shop").table(name);
    }

    private long take(IdService service, String table) {
        return service.take(table(table), 1).join();
    }

    private static long worker(long id) {
        return id >> 12 & 1023;
    }

    @Test
    void snowflakeIdsStartAboveStoredIdsAndRiseAboveExplicitOnesOnEveryProxy() {
        long stored = 2_000_000_000_000_000_000L;
        cluster.db0().execute("INSERT INTO shop_0.flakes VALUES (" + stored + ")");
        IdService first = start();
        IdService second = start();
        assertThat(List.of(take(first, "flakes"), take(second, "flakes"))).allMatch(id -> id > stored);

        first.observe(table("flakes"), 2 * stored).join();
        first.observe(table("flakes"), Long.MAX_VALUE).join();

        assertThat(List.of(take(first, "flakes"), take(second, "flakes"), take(start(), "flakes")))
                .allMatch(id -> id > 2 * stored && id < 3 * stored);
    }

    @ParameterizedTest
    @ValueSource(strings = {"segments", "cached", "flakes"})
    void fourProxiesIssueAMillionIdsWithoutADuplicate(String name) throws Exception {
        List<Callable<long[]>> clients = new ArrayList<>();
        for (int client = 0; client < 8; client++) {
            IdService service = client % 2 == 0 ? start() : services.get(services.size() - 1);
            Random random = new Random(client);
            clients.add(() -> {
                LongStream.Builder ids = LongStream.builder();
                for (int issued = 0; issued < 125_000; ) {
                    int count = 1 + random.nextInt(random.nextInt(100) == 0 ? 1000 : 5);
                    long first = service.take(table(name), count).join();
                    LongStream.range(first, first + count).forEach(ids);
                    issued += count;
                    if (random.nextInt(10_000) == 0) {
                        clockOffset.addAndGet(-20);
                    }
                }
                return ids.build().toArray();
            });
        }
        ExecutorService threads = Executors.newCachedThreadPool();
        LongStream.Builder all = LongStream.builder();
        try {
            for (Future<long[]> client : threads.invokeAll(clients)) {
                LongStream.of(client.get()).forEach(all);
            }
        } finally {
            threads.shutdown();
        }
        long[] ids = all.build().sorted().toArray();
        assertThat(clockOffset).hasNegativeValue();
        assertThat(ids.length).isGreaterThanOrEqualTo(1_000_000);
        assertThat(LongStream.of(ids).distinct().count()).isEqualTo(ids.length);
    }

    @ParameterizedTest
    @ValueSource(strings = {"segments", "cached"})
    void anExplicitIdIsNeverIssuedAfterwardsByAnyProxy(String name) {
        List<IdService> proxies = List.of(start(), start(), start());
        Random random = new Random(1);
        long explicit = 0;
        for (int round = 0; round < 3; round++) {
            for (IdService proxy : proxies) {
                assertThat(take(proxy, name)).isGreaterThan(explicit);
            }
            explicit = take(proxies.get(random.nextInt(3)), name) + 1 + random.nextInt(20);
            proxies.get(random.nextInt(3)).observe(table(name), explicit).join();
        }
    }

    /** No id is stored in the table, so only the proxy's own records can prevent a repeat. */
    @Test
    void redisNeverReissuesAfterLosingItsDataOrGoingBack() throws Exception {
        IdService running = start();
        List<Callable<?>> losses = List.of(
                () -> redis.command("FLUSHALL"),
                () -> {
                    redis.kill();
                    redis.start();
                    return null;
                },
                () -> redis.command("HSET shardline:ids:v1:shop:cached next 5"));
        for (Callable<?> loss : losses) {
            take(running, "cached");
            redis.command("SAVE");
            long highest = running.take(table("cached"), 5000).join() + 4999;
            loss.call();
            IdService next = loss.equals(losses.get(2)) ? running : start();
            assertThat(next.take(table("cached"), 5000).join()).isGreaterThan(highest);
        }
    }

    @Test
    void aDemotedPrimaryGrantsNothing() {
        IdService service = start();
        cluster.setGlobal(cluster.db0(), "read_only", "ON");
        for (String name : List.of("segments", "cached", "flakes")) {
            assertThatThrownBy(() -> take(service, name)).hasMessageContaining("server db0: its primary is read-only");
        }
    }

    @Test
    void idsStayUniqueIfTheSequenceRowIsLost() {
        IdService service = start();
        long issued = take(service, "segments");
        cluster.db0()
                .execute(
                        "INSERT INTO shop_0.segments VALUES (" + issued + ")", "DROP TABLE _shardline.id_sequences_v1");
        assertThat(service.take(table("segments"), 500).join()).isGreaterThan(issued);
    }

    @Test
    void aSmallStepBackIsWaitedOutAndALargeOneRefusedAlsoAfterARestart() {
        IdService service = start();
        long before = take(service, "flakes");
        clockOffset.addAndGet(-600);
        CompletableFuture<Long> waiting = service.take(table("flakes"), 1);
        assertThat(waiting).isNotDone();
        long after = waiting.join();
        assertThat(after).isGreaterThan(before);

        clockOffset.addAndGet(-60_000);
        assertThatThrownBy(() -> take(service, "flakes")).hasMessageContaining("ms behind");
        IdService afterCrash = start();
        assertThatThrownBy(() -> take(afterCrash, "flakes")).hasMessageContaining("ms behind");
        service.close();
        IdService restarted = start();
        assertThatThrownBy(() -> take(restarted, "flakes")).hasMessageContaining("ms behind");

        clockOffset.addAndGet(59_800);
        long resumed = take(restarted, "flakes");
        assertThat(resumed).isGreaterThan(after);
        assertThat(worker(resumed)).isEqualTo(worker(after));
    }

    @Test
    void aWorkerIdThatWasTakenOverIsNotUsedByItsOldHolderAgain() {
        IdService paused = start();
        long old = take(paused, "flakes");
        assertThat(worker(take(start(), "flakes"))).isNotEqualTo(worker(old));

        cluster.db0().execute("UPDATE _shardline.id_workers_v1 SET expires_at = 0");
        clockOffset.addAndGet(31_000);
        assertThat(worker(take(start(), "flakes"))).isEqualTo(worker(old));
        assertThat(worker(take(paused, "flakes"))).isNotEqualTo(worker(old));
    }

    @Test
    void snowflakeNeedsABigintColumn() {
        assertThatThrownBy(() -> take(start(), "narrow")).hasMessageContaining("need a BIGINT column");
    }
}
