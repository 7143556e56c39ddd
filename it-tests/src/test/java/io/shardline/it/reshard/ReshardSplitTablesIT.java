package io.shardline.it.reshard;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.shardline.catalog.Dialer;
import io.shardline.catalog.PeriodsChangedException;
import io.shardline.catalog.Relocation;
import io.shardline.config.RulesParser;
import io.shardline.it.harness.Sql;
import io.shardline.it.harness.TestCluster;
import io.shardline.it.harness.TestProxy;
import io.shardline.it.harness.TestRules;
import io.shardline.local.Wait;
import java.io.IOException;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Moves of a table that is split by date, under writes that bring new periods. */
class ReshardSplitTablesIT {
    private static final String PLAIN = TestRules.fourShards("""
            layouts:
              main: {function: hash, shards: [s0, s2]}
            tables:
              events: {layout: main, key: user_id}
            """);
    private static final String SPLIT = PLAIN.replace("user_id}", "user_id, split: {by: at, every: month, ahead: 0}}");

    @RegisterExtension
    final TestCluster cluster = new TestCluster();

    private final Journal journal = new Journal();

    @Test
    void lateAndRetiredRowsFollowANewKeyAndItsRollback() throws IOException, SQLException {
        try (Site site = Site.onEtcd(cluster, journal, SPLIT)) {
            site.proxy().execute("INSERT INTO events VALUES (-1, 1, 1, '2001-01-01', -2)");
            String keeping = SPLIT.replace("ahead: 0", "ahead: 0, keep: 1y");
            site.editRules(rules -> Site.expand(cluster, keeping));
            Wait.until(
                    "a period is retired",
                    () -> site.physicalTables().stream()
                                    .filter(name -> name.contains("$r"))
                                    .count()
                            == 2);
            site.traffic().awaitProgress();

            site.reshard(
                            "start",
                            "--to",
                            site.file(keeping.replace("key: user_id", "key: topic")
                                    .replace("[s0, s2]", "[s0, s1, s2]")))
                    .succeeds();
            site.reshard("copy").succeeds();
            journal.addMonth();
            Invocation run = site.reshard("shift", "100");
            run.awaitOutput("Shifting 100%");
            journal.addMonth();
            site.traffic().awaitProgress();
            site.reshard("cutover").succeeds();
            assertThat(run.succeeds()).contains("shop.events has a new period");
            assertThat(site.physicalTables()).contains("shop_1.events$g1_299904", "shop_0.events$g2_299904");

            journal.addMonth();
            site.reshard("rollback").succeeds();
            assertThat(site.physicalTables()).noneMatch(name -> name.contains("$g1"));

            site.editRules(rules -> rules.replace(", keep: 1y", ""));
            try (Connection client = site.proxy().connect()) {
                Wait.until(
                        "the retired row is back",
                        () -> !Sql.column(client, "SELECT id FROM events WHERE id = -1")
                                .isEmpty());
                Sql.execute(client, "DELETE FROM events WHERE id = -1");
            }
            site.assertNothingIsLost();
        }
    }

    @Test
    @EnabledIfSystemProperty(named = Site.FULL_PROPERTY, matches = "true")
    void aPeriodComesAtEachStepAtWhichTheRunnerDies() throws IOException, SQLException {
        try (Site site = Site.onEtcd(cluster, journal, SPLIT)) {
            site.traffic().awaitProgress();
            String to = site.file(SPLIT.replace("key: user_id", "key: topic"));
            site.reshard("start", "--to", to).succeeds();
            journal.addMonth();
            site.reshard("cancel").succeeds();
            assertThat(site.physicalTables()).noneMatch(name -> name.contains("$g"));

            site.killAtEach(List.of("Copying", "Verifying", "Cutting over"), journal::addMonth, "run", "--to", to);
            site.killAtEach(List.of("Catching up", "Verifying", "Cutting over"), journal::addMonth, "rollback");
            site.assertRulesAre(SPLIT);
            site.assertNothingIsLost();
        }
    }

    @Test
    void aPeriodThatComesJustBeforeTheFenceUndoesTheCutover() throws SQLException {
        TestProxy proxy = cluster.proxy(SPLIT);
        proxy.execute(journal.setUp().get(0), "INSERT INTO events VALUES (1, 1, 1, '2999-01-01', 0)");
        proxy.execute("INSERT INTO events VALUES (0, 1, 1, UTC_TIMESTAMP(), 0)");
        try (Relocation move = Relocation.plan(
                RulesParser.parse(SPLIT, cluster.environment()),
                RulesParser.parse(SPLIT.replace("key: user_id", "key: topic"), cluster.environment()),
                List.of(),
                Dialer.DIRECT)) {
            move.createShadows();
            proxy.execute("INSERT INTO events VALUES (2, 1, 1, '2999-02-01', 0)");

            assertThatThrownBy(move::requireUnchanged).isInstanceOf(PeriodsChangedException.class);
            move.followPeriods(null);
            move.requireUnchanged();
            proxy.execute("INSERT INTO events VALUES (3, 1, 1, '2999-03-01', 0)");
            assertThatThrownBy(() -> move.fence(Duration.ofSeconds(20)))
                    .hasMessageContaining("is getting a new period");
            move.dropShadows();
        }
        assertThat(cluster.db1().column("SHOW TABLES FROM shop_2 LIKE '%$g%'")).isEmpty();
    }

    @Test
    void aTableWithRowsIsSplitAndMadeWholeAgain() throws IOException, SQLException {
        try (Site site = Site.onEtcd(cluster, journal, PLAIN)) {
            site.traffic().awaitProgress();
            assertThat(site.reshard("plan", "--to", site.file(SPLIT.replace("by: at", "by: author")))
                            .fails())
                    .contains("'author' would split it by date", "no date of the form yyyyMMdd");

            site.reshard("start", "--to", site.file(SPLIT)).succeeds();
            site.reshard("copy").succeeds();
            journal.addMonth();
            assertThat(site.reshard("cutover").succeeds()).contains("shop.events has a row of a new period");
            assertThat(site.physicalTables())
                    .contains("shop_2.events$g1_299901", "shop_2.events$g1_299903")
                    .doesNotContain("shop_2.events");

            journal.addMonth();
            site.reshard("rollback").succeeds();
            assertThat(site.physicalTables()).contains("shop_2.events$g2").noneMatch(name -> name.contains("$g1"));
            site.assertNothingIsLost();
        }
    }
}
