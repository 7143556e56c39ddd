package io.shardline.it.derived;

import static org.assertj.core.api.Assertions.assertThat;

import io.shardline.it.derived.Mart.Outcome;
import io.shardline.it.derived.Mart.Shape;
import io.shardline.it.harness.Sql;
import io.shardline.it.harness.TestCluster;
import io.shardline.it.harness.TestRules;
import io.shardline.local.Programs;
import io.shardline.local.Wait;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.List;
import java.util.concurrent.FutureTask;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** A database with derived tables can be dumped, and put back. */
class RestoreIT {
    @RegisterExtension
    final TestCluster cluster = new TestCluster();

    @Test
    void aDumpWithDefaultFlagsBringsBackTheSourcesAndSoTheDerivedRows() throws SQLException {
        try (Mart mart = new Mart(cluster, TestRules::fourShards, cluster::rulesInFile)) {
            mart.open();
            mart.write(
                    "INSERT INTO orders VALUES (1, 1, 1, 10, 'a', '2026-01-01'), (2, 2, 2, 20, NULL, '2026-01-02')",
                    "CREATE TABLE notes (body VARCHAR(9))",
                    "CREATE TRIGGER loud BEFORE INSERT ON notes FOR EACH ROW SET NEW.body = UPPER(NEW.body)");
            mart.derive(
                    new Shape("amounts", "merchant_id", "SELECT merchant_id, amount FROM orders"),
                    new Shape("said", "", "SELECT * FROM notes"));
            mart.awaitEqual();
            Path file = cluster.scratch().resolve("dump.sql");
            assertThat(run("mariadb-dump", mart, "--result-file=" + file)).isEmpty();

            Sql.execute(mart.client(), "UPDATE orders SET amount = 0");
            assertThat(run("mariadb", mart, "--execute=source " + file)).isEmpty();
            mart.write("INSERT INTO notes VALUES ('hi'), ('hi')");
            mart.awaitEqual();

            String insert = "INSERT INTO amounts VALUES (7, 7)";
            Sql.execute(mart.client(), "SET foreign_key_checks = 0, unique_checks = 0");
            assertThat(Sql.error(mart.client(), insert).getErrorCode()).isEqualTo(9060);
            Sql.execute(mart.client(), "SET sql_notes = 0", insert);
            assertThat(Sql.lines(mart.client(), "SHOW WARNINGS"))
                    .singleElement()
                    .asString()
                    .startsWith("Warning|9060");
            for (String other : List.of("DELETE FROM amounts", "DROP TABLE IF EXISTS amounts, users")) {
                assertThat(Sql.error(mart.client(), other).getErrorCode()).isEqualTo(9060);
            }
            mart.assertEqual("amounts");
        }
    }

    @Test
    void aSwapWaitsForTheLockOfADump() throws Exception {
        try (Mart mart = new Mart(cluster, TestRules::fourShards, cluster::rulesInFile)) {
            mart.open();
            mart.derive(new Shape("counted", "", "SELECT COUNT(*) AS n FROM regions", "refresh: full, every: 1d"));
            mart.awaitEqual();
            mart.write("INSERT INTO regions VALUES (1, 'north')");

            Sql.execute(mart.client(), "LOCK TABLES counted READ LOCAL");
            FutureTask<Outcome> refresh = new FutureTask<>(() -> mart.run("derived", "refresh"));
            new Thread(refresh).start();
            Wait.until(
                    "the swap waits",
                    Mart.PATIENCE,
                    () -> !cluster.db0()
                            .column(
                                    "SELECT id FROM information_schema.processlist WHERE info LIKE 'DELETE%counted$build1%'")
                            .isEmpty());
            assertThat(Sql.value(mart.client(), "SELECT n FROM counted")).isEqualTo("0");
            Sql.execute(mart.client(), "UNLOCK TABLES");

            refresh.get().expect(0);
            mart.assertEqual("counted");
        }
    }

    private static String run(String program, Mart mart, String option) {
        return Programs.run(List.of(
                Programs.require(program, "mariadb-client"),
                "--no-defaults",
                "-h127.0.0.1",
                "-P" + mart.port(),
                "-u" + TestCluster.APP.user(),
                "-p" + TestCluster.APP.password(),
                option,
                "shop"));
    }
}
