package io.shardline.it.reshard;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import io.shardline.it.harness.Sql;
import io.shardline.it.harness.TestCluster;
import java.io.IOException;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** Each kind of move, under writes through two proxies. Short by default; {@code ./dev reshard} runs the full form. */
class ReshardIT {
    private static final Notebook NOTEBOOK = new Notebook(Integer.getInteger("rows", Site.FULL ? 20_000 : 500));
    private static final StallReport REPORT = new StallReport();

    private static final int NO_PARENT_ROW = 1452;
    private static final int HAS_CHILD_ROWS = 1451;

    @RegisterExtension
    final TestCluster cluster = new TestCluster();

    private interface Operation {
        void run() throws IOException, SQLException;
    }

    private static Stream<Arguments> kinds() {
        return Stream.of(
                arguments("4 to 8 shards", Layouts.FOUR, Layouts.EIGHT),
                arguments("8 to 4 shards", Layouts.EIGHT, Layouts.FOUR),
                arguments("A new modulus", Layouts.MOD_4, Layouts.MOD_6),
                arguments("A new shard key", Layouts.FOUR, Layouts.BY_TOPIC),
                arguments("A hot key to its own shard", Layouts.THREE, Layouts.HOT_KEY),
                arguments("Unsharded to sharded", Layouts.UNSHARDED, Layouts.FOUR),
                arguments("Sharded to unsharded", Layouts.FOUR, Layouts.UNSHARDED));
    }

    /** The short form leaves out those that other tests make too. */
    static Stream<Arguments> moves() {
        return shortly("8 to 4 shards", "A new modulus", "A hot key to its own shard");
    }

    static Stream<Arguments> rollbacks() {
        return shortly("Sharded to unsharded");
    }

    private static Stream<Arguments> shortly(String... names) {
        return kinds().filter(move -> Site.FULL || List.of(names).contains((String) move.get()[0]));
    }

    @ParameterizedTest(name = "{0}")
    @MethodSource("moves")
    void aMoveLosesNothing(String name, String from, String to) throws IOException, SQLException {
        try (Site site = Site.onEtcd(cluster, NOTEBOOK, from)) {
            underLoad(name, site, () -> {
                site.reshard("run", "--to", site.file(to)).succeeds();
                site.assertRulesAre(to);
                site.traffic().awaitProgress();
                site.reshard("finish").succeeds();
            });
        }
    }

    @ParameterizedTest(name = "{0}")
    @MethodSource("rollbacks")
    void aRollbackKeepsWhatWasWrittenSince(String name, String from, String to) throws IOException, SQLException {
        try (Site site = Site.onEtcd(cluster, NOTEBOOK, from)) {
            int tables = site.physicalTables().size();
            underLoad(name + ", rolled back", site, () -> {
                site.reshard("run", "--to", site.file(to)).succeeds();
                site.traffic().awaitProgress();
                site.reshard("rollback").succeeds();
                site.assertRulesAre(from);
            });
            assertThat(site.physicalTables()).hasSize(tables);
        }
    }

    @Test
    @Timeout(value = 30, unit = TimeUnit.MINUTES)
    void aRunnerThatIsKilledAtEachStepGoesOn() throws IOException, SQLException {
        try (Site site = Site.onEtcd(cluster, NOTEBOOK, Layouts.FOUR)) {
            String to = site.file(Layouts.EIGHT);
            underLoad("4 to 8 shards" + (Site.FULL ? " and back, killed at each step" : ", killed twice"), site, () -> {
                List<String> steps = Site.FULL
                        ? List.of("Creating", "Copying", "Verifying", "Shifting", "Cutting over", "Publishing")
                        : List.of("Copying", "Cutting over");
                site.killAtEach(steps, () -> {}, "run", "--to", to);
                site.assertRulesAre(Layouts.EIGHT);
                if (Site.FULL) {
                    site.killAtEach(
                            List.of(
                                    "Rolling back",
                                    "Catching up",
                                    "Verifying",
                                    "Cutting over",
                                    "Publishing",
                                    "Dropping"),
                            () -> {},
                            "rollback");
                    site.assertRulesAre(Layouts.FOUR);
                    site.reshard("run", "--to", to).succeeds();
                    site.killAtEach(List.of("Dropping"), () -> {}, "finish");
                }
            });
        }
    }

    @Test
    void theShopMovesWithItsForeignKeysAndViews() throws IOException, SQLException {
        try (Site site = Site.onEtcd(cluster, new ShopApplication(), ShopApplication.rules())) {
            underLoad("The shop, 4 to 8 shards", site, () -> {
                site.reshard("run", "--to", site.file(Layouts.withEightShards(ShopApplication.rules())))
                        .succeeds();
                assertForeignKeysHold(site);
                site.reshard("finish").succeeds();
                assertForeignKeysHold(site);
            });
        }
    }

    private static void assertForeignKeysHold(Site site) throws SQLException {
        try (Connection client = site.proxy().connect()) {
            for (int user = 1; user <= 16; user++) {
                assertThat(Sql.error(client, "INSERT INTO order_notes VALUES (" + (9_000_000 + user) + ", 1, 1)")
                                .getErrorCode())
                        .isEqualTo(NO_PARENT_ROW);
            }
            assertThat(Sql.error(client, "INSERT INTO offices VALUES (2, 99999)")
                            .getErrorCode())
                    .isEqualTo(NO_PARENT_ROW);
            assertThat(Sql.error(client, "DELETE FROM users WHERE user_id = 7000004")
                            .getErrorCode())
                    .isEqualTo(HAS_CHILD_ROWS);
        }
    }

    private void underLoad(String scenario, Site site, Operation operation) throws IOException, SQLException {
        Traffic traffic = site.traffic();
        traffic.awaitProgress();
        traffic.takeLongestStall();
        traffic.awaitProgress();
        Duration before = traffic.takeLongestStall();

        operation.run();

        int writes = site.assertNothingIsLost();
        REPORT.add(
                scenario,
                writes,
                before,
                traffic.takeLongestStall(),
                cluster.db0().column("SELECT VERSION()").get(0));
    }
}
