package io.shardline.it.reshard;

import static org.assertj.core.api.Assertions.assertThat;

import io.shardline.it.harness.Sql;
import io.shardline.it.harness.TestCluster;
import io.shardline.local.ChildProcess;
import io.shardline.local.DatabaseServer;
import io.shardline.local.Wait;
import java.io.IOException;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Objects;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import org.junit.jupiter.api.extension.RegisterExtension;

/** The commands around a move, on a rules file. */
class ReshardCommandsIT {
    private static final Notebook NOTEBOOK = new Notebook(300);

    @RegisterExtension
    final TestCluster cluster = new TestCluster();

    @Test
    void planSaysWhatMovesAndWhatIsMissing() throws SQLException {
        try (Site site = Site.onFile(cluster, NOTEBOOK, Layouts.FOUR)) {
            List<String> tables = site.physicalTables();
            String to = site.file(Layouts.BY_TOPIC);

            assertThat(site.reshard("plan", "--to", to).succeeds())
                    .contains(
                            "shop.notes: about 300 rows",
                            "What stays: shop.accounts, shop.counters, shop.samples",
                            "have passed");

            cluster.setGlobal(cluster.db1(), "binlog_format", "'STATEMENT'");
            assertThat(site.reshard("run", "--to", to).fails())
                    .contains("db1", "binlog_format", "Remedy:", "nothing was changed");

            cluster.db1()
                    .execute(
                            "CREATE USER weak IDENTIFIED BY 'weak-secret'",
                            "GRANT SELECT, INSERT, UPDATE, DELETE, CREATE ON *.* TO weak");
            String weak = site.file(Layouts.BY_TOPIC.replaceFirst(
                    "(db1: .*)user: shardline, password: .*}", "$1user: weak, password: weak-secret}"));
            assertThat(site.reshard("plan", "--to", weak, "--offline").fails())
                    .contains("GRANT ALTER, DROP ON `shop_2`.* TO `weak`@`%`", "GRANT PROCESS")
                    .doesNotContain("weak-secret");

            assertThat(site.reshard("plan", "--to", site.file(Layouts.FOUR.replace("key: account", "key: nothing")))
                            .fails())
                    .contains("nothing");
            assertThat(site.physicalTables()).isEqualTo(tables);
            site.assertRulesAre(Layouts.FOUR);
        }
    }

    @Test
    void commandsAtTheWrongTimeSayWhatToDo() throws IOException, SQLException {
        try (Site site = Site.onFile(cluster, NOTEBOOK, Layouts.FOUR)) {
            List<String> tables = site.physicalTables();
            String byTopic = site.file(Layouts.BY_TOPIC);
            String eight = site.file(Layouts.EIGHT);
            assertThat(site.reshard("status").succeeds()).contains("No reshard is under way");
            assertThat(site.reshard("finish").succeeds()).contains("nothing to finish");
            assertThat(site.reshard("cancel").succeeds()).contains("nothing to cancel");
            assertThat(site.reshard("rollback").fails()).contains("nothing to roll back");
            assertThat(site.reshard("pause").fails()).contains("nothing to pause");
            assertThat(site.reshard("run", "--threads", "0").exitsWith(2)).contains("from 1 to");
            assertThat(site.reshard("start", "--max-pause", "1m").exitsWith(2)).contains("from 1ms to 15s");

            site.reshard("start", "--to", eight).succeeds();
            assertThat(site.reshard("finish").fails()).contains("has not cut over");
            assertThat(site.reshard("run", "--to", byTopic).fails()).contains("is under way", "reshard cancel");
            assertThat(site.reshard("rollback").succeeds()).contains("is cancelled");
            assertThat(site.physicalTables()).isEqualTo(tables);

            site.reshard("run", "--to", byTopic).succeeds();
            assertThat(site.reshard("run", "--to", byTopic).succeeds()).contains("is done");
            assertThat(site.reshard("cancel").fails()).contains("has cut over", "reshard rollback");
            assertThat(site.reshard("run", "--to", eight).fails()).contains("reshard finish");

            assertThat(site.reshard("run", "--to", site.file(Layouts.FOUR)).succeeds())
                    .contains("The rollback is complete");
            assertThat(site.reshard("rollback").succeeds()).contains("already");
            assertThat(site.physicalTables()).hasSameSizeAs(tables);

            String edit = Layouts.FOUR.replace("users:\n", "users:\n  bi: {password: bi-secret}\n");
            assertThat(site.reshard("run", "--to", site.file(edit)).succeeds())
                    .contains("No rows have to move", "+ user bi");
            site.assertRulesAre(edit);
            site.assertNothingIsLost();
        }
    }

    @Test
    void eachStepIsACommand() throws IOException, SQLException {
        try (Site site = Site.onFile(cluster, NOTEBOOK, Layouts.FOUR)) {
            site.traffic();
            site.reshard("start", "--to", site.file(Layouts.EIGHT)).succeeds();
            try (Connection client = site.proxy().connect()) {
                assertThat(Sql.error(client, "ALTER TABLE notes ADD COLUMN extra INT")
                                .getMessage())
                        .contains("reshard");
            }
            site.reshard("copy").succeeds();

            String shadow = cluster.db0()
                    .column(
                            "SELECT table_name FROM information_schema.tables WHERE table_schema = 'shop_7' AND table_name LIKE '%notes%' AND table_name NOT LIKE '\\_shardline\\_notes\\_%'")
                    .get(0);
            cluster.db0().execute("UPDATE shop_7.`" + shadow + "` SET edits = 99 WHERE author = -1 LIMIT 2");
            String stray = "FROM shop_7.`" + shadow + "` WHERE author = -1 AND edits <> 99 ORDER BY id LIMIT 1";
            cluster.db0().execute("INSERT INTO shop_6.`" + shadow + "` SELECT * " + stray, "DELETE " + stray);
            assertThat(site.reshard("verify").succeeds()).contains("1 misplaced", "2 differences found and repaired");

            Invocation runner = site.reshard("shift", "50");
            runner.awaitOutput("Shifting 50%");
            site.traffic().awaitProgress();
            site.reshard("shift", "0").succeeds();
            runner.awaitOutput("Shifting 0%");

            site.reshard("cutover").succeeds();
            runner.succeeds();
            site.assertRulesAre(Layouts.EIGHT);
            site.assertNothingIsLost();
        }
    }

    @Test
    void aRunnerIsPausedThrottledAndCancelledFromElsewhere() throws IOException, SQLException {
        try (Site site = Site.onFile(cluster, NOTEBOOK, Layouts.FOUR)) {
            List<String> tables = site.physicalTables();
            String to = site.file(Layouts.BY_TOPIC);
            Invocation cancelled = site.reshard("run", "--to", to, "--rate", "1");
            cancelled.awaitOutput("Copying");
            assertThat(site.reshard("run", "--to", to).fails())
                    .containsPattern("another runner is at work: process \\d+@");
            site.reshard("cancel").succeeds();
            assertThat(cancelled.fails()).contains("was cancelled");
            assertThat(site.physicalTables()).isEqualTo(tables);

            Invocation runner = site.reshard("run", "--to", to, "--rate", "1");
            runner.awaitOutput("Copying");
            site.reshard("pause").succeeds();
            runner.awaitOutput("Paused");
            assertThat(site.reshard("status").succeeds()).contains("copying, paused", "rows/s", "reshard resume");
            site.reshard("throttle", "--rate", "0").succeeds();
            runner.awaitOutput("The throttle is now: any rate");
            site.editRules(rules -> rules.replace("users:\n", "users:\n  bi: {password: bi-secret}\n"));
            site.reshard("resume").succeeds();
            runner.succeeds();

            assertThat(site.storedRules()).contains("bi-secret", "topic");
            site.reshard("rollback").succeeds();
            assertThat(site.storedRules()).contains("bi-secret").doesNotContain("topic");
            site.assertNothingIsLost();
        }
    }

    @Test
    void aFrozenRunnerThatWakesAfterBeingReplacedDoesNoHarm() throws IOException, SQLException {
        try (Site site = Site.onFile(cluster, NOTEBOOK, Layouts.FOUR)) {
            site.traffic();
            String to = site.file(Layouts.BY_TOPIC);
            ChildProcess frozen = site.spawn("run", "--to", to, "--rate", "1");
            Invocation.of(frozen).awaitOutput("Copying");
            frozen.freeze();
            // As the servers do by themselves, a quarter of a minute later.
            for (DatabaseServer server : List.of(cluster.db0(), cluster.db1())) {
                server.column("SELECT IS_USED_LOCK('shardline:runner')").stream()
                        .filter(Objects::nonNull)
                        .forEach(id -> server.execute("KILL " + id));
            }
            site.reshard("run", "--to", to, "--rate", "0").succeeds();
            site.traffic().awaitProgress();

            frozen.start();

            assertThat(Invocation.of(frozen).fails()).contains("was replaced");
            site.assertNothingIsLost();
        }
    }

    @Test
    @EnabledIfSystemProperty(named = Site.FULL_PROPERTY, matches = "true")
    void aRunnerOutlastsTheRestartOfAServer() throws IOException, SQLException {
        try (Site site = Site.onFile(cluster, NOTEBOOK, Layouts.FOUR)) {
            // As an operator does who first tries the edit, which the proxy rejects.
            site.proxy().rules().write(Site.expand(cluster, Layouts.BY_TOPIC));
            Invocation runner = site.reshard("run", "--to", site.file(Layouts.BY_TOPIC), "--rate", "1");
            runner.awaitOutput("Copying");

            cluster.db1().kill();
            runner.awaitOutput("Trying again");
            cluster.db1().start();
            site.reshard("throttle", "--rate", "0").succeeds();

            runner.succeeds();
            site.assertRulesAre(Layouts.BY_TOPIC);
            site.assertNothingIsLost();
        }
    }

    @Test
    @EnabledIfSystemProperty(named = Site.FULL_PROPERTY, matches = "true")
    void aCutoverBehindAnOpenTransactionGivesUpAndCanBeCancelled() throws IOException, SQLException {
        try (Site site = Site.onFile(cluster, NOTEBOOK, Layouts.FOUR);
                Connection client = site.proxy().connect()) {
            site.traffic();
            site.reshard("run", "--to", site.file(Layouts.BY_TOPIC)).succeeds();
            Sql.execute(client, "BEGIN", "UPDATE notes SET edits = 1 WHERE id = 1 AND topic = 0");

            assertThat(site.reshard("rollback", "--cutover-timeout", "0").fails())
                    .contains("was undone");
            assertThat(site.reshard("status").succeeds()).contains("Rollback:", "Failure:");
            Sql.execute(client, "ROLLBACK");
            site.reshard("cancel").succeeds();
            site.assertRulesAre(Layouts.BY_TOPIC);

            site.traffic().awaitProgress();
            assertThat(site.reshard("rollback").succeeds()).contains("no difference");
            site.assertRulesAre(Layouts.FOUR);
            site.assertNothingIsLost();
        }
    }

    @Test
    void offlineNeedsNoBinaryLogAndRefusesWritesMeanwhile() throws IOException, SQLException {
        cluster.setGlobal(cluster.db0(), "binlog_format", "'MIXED'");
        try (Site site = Site.onFile(cluster, NOTEBOOK, Layouts.UNSHARDED);
                Connection client = site.proxy().connect()) {
            String to = site.file(Layouts.FOUR);
            assertThat(site.reshard("run", "--to", to).fails()).contains("--offline");

            site.reshard("copy", "--to", to, "--offline").succeeds();
            assertThat(Sql.error(client, "DELETE FROM notes").getMessage()).contains("reshard");
            assertThat(Sql.value(client, "SELECT COUNT(*) FROM notes")).isEqualTo("300");
            site.reshard("run", "--to", to, "--offline").succeeds();

            site.traffic().stopAfterProgress();
            site.reshard("rollback").succeeds();
            site.assertRulesAre(Layouts.UNSHARDED);
            site.assertNothingIsLost();
        }
    }

    @Test
    void anOfflineMoveThatFailsInItsCutoverAllowsWritesAgain() throws SQLException {
        try (Site site = Site.onFile(cluster, NOTEBOOK, Layouts.UNSHARDED)) {
            site.reshard("start", "--to", site.file(Layouts.FOUR), "--offline").succeeds();
            Invocation runner = site.reshard("shift", "5");
            runner.awaitOutput("Shifting 5%");
            cluster.db0().execute("UPDATE shop_0.notes SET edits = edits + 1");
            site.reshard("resume").succeeds();

            assertThat(runner.fails()).contains("was written while writes were stopped", "rules in force stay");
            assertThat(site.reshard("status").succeeds()).contains("Failure:");
            Wait.until("writes are allowed", () -> {
                site.proxy().execute("UPDATE counters SET n = 1");
                return true;
            });
        }
    }

    @Test
    void aGlobalIndexIsBuiltForATableWithRows() throws IOException, SQLException {
        try (Site site = Site.onFile(cluster, NOTEBOOK, Layouts.FOUR);
                Connection client = site.proxy().connect()) {
            site.traffic();
            String lookup = "EXPLAIN ROUTE SELECT * FROM notes WHERE topic = 5";
            assertThat(Sql.lines(client, lookup).toString()).doesNotContain("_shardline_notes_topic");

            site.reshard(
                            "run",
                            "--to",
                            site.file(Layouts.FOUR.replace("key: account", "key: account, indexes: [topic]")))
                    .succeeds();

            assertThat(Sql.lines(client, lookup).toString()).contains("_shardline_notes_topic");
            assertThat(Sql.value(client, "SELECT COUNT(*) FROM notes WHERE topic = 5 AND author = -1"))
                    .isEqualTo("6");
            assertThat(site.reshard("status").succeeds()).contains("No reshard is under way");
            site.assertNothingIsLost();
        }
    }

    @Test
    void aUniqueKeyIsAddedToATableWithRowsOnceItsDuplicatesAreGone() throws SQLException {
        String enforced = Layouts.MOD_4 + "      people: {layout: main, key: id}\n";
        String trusted =
                enforced.replace("people: {layout: main, key: id", "people: {layout: main, key: id, trusted: [mail]");
        try (Site site = Site.onFile(cluster, NOTEBOOK, enforced);
                Connection client = site.proxy().connect()) {
            Sql.execute(
                    client,
                    "CREATE TABLE people (id INT PRIMARY KEY, mail INT)",
                    "INSERT INTO people VALUES (1, 71), (2, 72), (3, 71), (4, NULL), (5, NULL)");
            String alter = "ALTER TABLE people ADD UNIQUE (mail)";
            assertThat(Sql.error(client, alter).getMessage())
                    .contains("'trusted'")
                    .contains("reshard run");
            site.editRules(rules -> Site.expand(cluster, trusted));
            Sql.execute(client, alter);

            String to = site.file(enforced);
            assertThat(site.reshard("run", "--to", to).fails())
                    .containsIgnoringCase("duplicate")
                    .contains("71");
            Sql.execute(client, "UPDATE people SET mail = 73 WHERE id = 3");
            site.reshard("run", "--to", to).succeeds();

            assertThat(Sql.error(client, "INSERT INTO people VALUES (6, 73)").getErrorCode())
                    .isEqualTo(1062);
        }
    }

    @Test
    void tablesOfAnyOtherLayoutComeInAsSources() throws SQLException {
        cluster.db1().execute("CREATE SCHEMA legacy_a", "CREATE SCHEMA legacy_b");
        for (String table : List.of("legacy_a.people_x", "legacy_a.people_y", "legacy_b.people_x")) {
            cluster.db1().execute("CREATE TABLE " + table + " (id INT AUTO_INCREMENT PRIMARY KEY, name VARCHAR(9))");
        }
        cluster.db1()
                .execute(
                        "INSERT INTO legacy_a.people_x VALUES (1, 'a'), (2, 'b')",
                        "INSERT INTO legacy_a.people_y VALUES (3, 'c')",
                        "INSERT INTO legacy_b.people_x VALUES (40, 'd')");
        try (Site site = Site.onFile(cluster, NOTEBOOK, Layouts.MOD_4);
                Connection client = site.proxy().connect()) {
            String to = site.file(Layouts.MOD_4 + "      people: {layout: main, key: id}\n");
            assertThat(site.reshard("run", "--to", to, "--source", "people=db1:legacy_*.nobody")
                            .fails())
                    .contains("has no table");

            site.reshard("copy", "--to", to, "--source", "people=db1:legacy_*.people_*")
                    .succeeds();
            cluster.db1().execute("UPDATE legacy_a.people_y SET name = 'late'");
            site.reshard("cutover").succeeds();

            assertThat(Sql.lines(client, "SELECT * FROM people ORDER BY id"))
                    .containsExactly("1|a", "2|b", "3|late", "40|d");
            Sql.execute(client, "INSERT INTO people (name) VALUES ('new')");
            assertThat(Long.parseLong(Sql.value(client, "SELECT LAST_INSERT_ID()")))
                    .isGreaterThan(40);
            assertThat(site.reshard("rollback").fails()).contains("cannot go back");
            site.reshard("finish").succeeds();
        }
    }
}
