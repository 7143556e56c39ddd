package io.shardline.it.names;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.shardline.catalog.SourceTable;
import io.shardline.it.harness.Sql;
import io.shardline.it.harness.TestCluster;
import io.shardline.it.harness.TestProxy;
import io.shardline.it.harness.TestRules;
import io.shardline.local.DatabaseServer;
import io.shardline.local.Wait;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Tables that an application has split are served where they lie, once their rows have been checked. */
class AdoptingIT {
    private static final String COLUMNS =
            " (id BIGINT AUTO_INCREMENT PRIMARY KEY, user_id INT NOT NULL, made DATETIME NOT NULL DEFAULT '2026-01-15')";
    private static final String NO_RULE = rules("function: mod, shards: [s0]", "");
    private static final String TWO_LEVEL = rules(
            "function: mod, shards: [s0, s2], tables-per-shard: 2, table-function: mod, negative-keys: absolute, table-names: '{table}_{local:2}'",
            "t: {layout: l, key: user_id, table-key: id}");

    @RegisterExtension
    final TestCluster cluster = new TestCluster();

    private final Moves moves = new Moves(cluster);

    private static String rules(String layout, String tables) {
        return TestRules.fourShards("layouts:\n  l: {" + layout + "}\ntables:\n  " + tables + "\n");
    }

    /** A table as {@code 2.t_0}, for shop_2 on db1. */
    private void create(String table, String rows) {
        DatabaseServer server = table.charAt(0) < '2' ? cluster.db0() : cluster.db1();
        server.execute("CREATE SCHEMA IF NOT EXISTS shop_" + table.charAt(0), "CREATE TABLE shop_" + table + COLUMNS);
        if (!rows.isEmpty()) {
            server.execute("INSERT INTO shop_" + table + " (id, user_id) VALUES " + rows);
        }
    }

    private void createTwoLevels() {
        create("0.t_00", "(2, 4)");
        create("0.t_01", "(1, -2)");
        create("2.t_00", "(900, -1)");
        create("2.t_01", "(3, 7)");
    }

    /** A check that takes long goes on after the proxy has started. */
    private static void awaitServed(Connection client, String table) {
        Wait.until(table + " is served", () -> Sql.value(client, "SELECT COUNT(*) FROM " + table) != null);
    }

    @Test
    void rowsAreServedInPlaceAndTheirUniqueKeyGetsItsIndexByAMove() throws SQLException {
        createTwoLevels();
        try (TestProxy proxy = cluster.proxy(TWO_LEVEL);
                Connection client = proxy.connect()) {
            awaitServed(client, "t");
            assertThat(Sql.column(client, "SELECT id FROM t WHERE user_id = -1"))
                    .containsExactly("900");
            assertThat(Sql.column(client, "SHOW TABLES")).containsExactly("t");
            Sql.execute(client, "INSERT INTO t (user_id) VALUES (5)");
            assertThat(Long.parseLong(Sql.value(client, "SELECT LAST_INSERT_ID()")))
                    .isGreaterThan(900);
            assertThat(Sql.error(client, "INSERT INTO t (id, user_id) VALUES (2, 5)")
                            .getMessage())
                    .contains("reshard");
        }

        moves.run(TWO_LEVEL, TWO_LEVEL);
        try (Connection client = cluster.proxy(TWO_LEVEL).connect()) {
            assertThat(Sql.error(client, "INSERT INTO t (id, user_id) VALUES (2, 5)")
                            .getErrorCode())
                    .isEqualTo(1062);
            assertThat(Sql.value(client, "SELECT COUNT(*) FROM t")).isEqualTo("5");
        }
    }

    @Test
    void aLongCheckHoldsUpOnlyItsOwnTable() throws SQLException {
        createTwoLevels();
        try (Connection application = cluster.db1().connect()) {
            Sql.execute(application, "LOCK TABLES shop_2.t_01 WRITE");
            try (Connection client = cluster.proxy(TWO_LEVEL).connect()) {
                Sql.execute(client, "CREATE TABLE other (id INT)", "INSERT INTO other VALUES (1)");
                assertThat(Sql.error(client, "SELECT * FROM t WHERE user_id = 4")
                                .getMessage())
                        .contains("once they have all been checked");
                Sql.execute(application, "UNLOCK TABLES");
                awaitServed(client, "t");
            }
        }
    }

    @Test
    void aRuleTakesOverThePartsThatWereServedAsTablesOfTheirOwn() throws SQLException {
        createTwoLevels();
        TestProxy proxy = cluster.proxy(NO_RULE);
        try (Connection client = proxy.connect()) {
            assertThat(Sql.column(client, "SHOW TABLES")).containsExactly("t_00", "t_01");
            proxy.rules().write(TWO_LEVEL);
            awaitServed(client, "t");
            assertThat(Sql.column(client, "SHOW TABLES")).containsExactly("t");
            assertThat(Sql.column(client, "SELECT id FROM t ORDER BY id")).containsExactly("1", "2", "3", "900");
        }
    }

    @Test
    void aStrayRowOrALayoutThatLeavesTablesOutIsNamed() throws SQLException {
        createTwoLevels();
        refused(
                TWO_LEVEL.replace("[s0, s2]", "[s0]"),
                "t",
                "shop_2.t_00 on db1, which has rows and is named like its physical tables");
        refused(TWO_LEVEL.replace("[s0, s2]", "[s0, s3]"), "t", "its physical table shop_3.t_00 on db1 does not exist");
        cluster.db1().execute("INSERT INTO shop_2.t_01 (id, user_id) VALUES (5, 6)");
        refused(
                TWO_LEVEL,
                "t",
                "the row with user_id = 6, id = 5 lies in shop_2.t_01 on db1, but its rule looks for it in shop_0.t_01 on db0");

        List.of("0", "1", "2", "3").forEach(shard -> create(shard + ".b", shard.equals("3") ? "(1, 2)" : "(1, 1)"));
        String broadcast = rules("function: mod, shards: [s0]", "b: {broadcast: true}");
        refused(broadcast, "b", "its copy shop_3.b on db1 differs from shop_0.b on db0");
        cluster.db1().execute("UPDATE shop_3.b SET user_id = 1");
        String floats = "ALTER TABLE shop_%d.b ADD f FLOAT DEFAULT 1";
        cluster.db0().execute(floats.formatted(0), floats.formatted(1));
        cluster.db1().execute(floats.formatted(2), floats.formatted(3), "UPDATE shop_2.b SET f = 1.000001");
        refused(broadcast, "b", "its copy shop_2.b on db1 differs");
        cluster.db1().execute("UPDATE shop_2.b SET f = 1");
        try (Connection client = cluster.proxy(broadcast).connect()) {
            awaitServed(client, "b");
        }
    }

    /** At the start, or by the table's error if the check took longer than a start waits. */
    private void refused(String rules, String table, String reason) {
        assertThatThrownBy(() -> {
                    try (TestProxy proxy = cluster.proxy(rules);
                            Connection client = proxy.connect()) {
                        String read = "SELECT * FROM " + table;
                        Wait.until(
                                "the check ends",
                                () -> !Sql.error(client, read)
                                        .getMessage()
                                        .contains("once they have all been checked"));
                        Sql.execute(client, read);
                    }
                })
                .hasMessageContaining(reason);
    }

    @Test
    void theTablesOfComingPeriodsAreCreated() throws SQLException {
        create("0.t_202512", "");
        create("0.t_202601", "(1, 1)");
        String months = rules(
                "function: interval, every: month, from: 2025-12, until: 2026-04, shards: [s0]",
                "t: {layout: l, key: made, trusted: [id]}");
        try (Connection client = cluster.proxy(months).connect()) {
            awaitServed(client, "t");
            Sql.execute(client, "INSERT INTO t VALUES (2, 1, '2026-03-31 23:59:59')");
            assertThat(cluster.db0().column("SELECT id FROM shop_0.t_202603")).containsExactly("2");
            assertThat(Sql.column(client, "SELECT id FROM t WHERE made >= '2026-01-01' ORDER BY id"))
                    .containsExactly("1", "2");
            assertThat(Sql.error(client, "INSERT INTO t VALUES (3, 1, '2026-04-01')")
                            .getErrorCode())
                    .isEqualTo(9004);
        }

        String longer = months.replace("2026-04", "2026-05");
        moves.run(months, longer);
        cluster.proxy(longer).execute("INSERT INTO t VALUES (3, 1, '2026-04-01')");
        assertThat(cluster.db0().column("SELECT id FROM shop_0.t_202604$g1")).containsExactly("3");
    }

    @Test
    void anyOtherLayoutComesInFromAListOfSources() throws SQLException {
        create("0.t_0", "(1, 1), (2, 2)");
        create("7.old", "(3, 3), (4, 4)");
        cluster.proxy(NO_RULE).close();
        String to = rules("function: mod, shards: [s0, s2], tables-per-shard: 2", "t: {layout: l, key: id}");

        moves.run(
                NO_RULE,
                to,
                new SourceTable("shop", "t", "db0", "shop_0", "t_0"),
                new SourceTable("shop", "t", "db1", "shop_7", "old"));

        try (Connection client = cluster.proxy(to).connect()) {
            assertThat(Sql.column(client, "SHOW TABLES")).containsExactly("t");
            assertThat(Sql.column(client, "SELECT id FROM t WHERE id IN (1, 2, 3, 4) ORDER BY id"))
                    .containsExactly("1", "2", "3", "4");
        }
        assertThat(moves.physicalTables())
                .containsExactly("shop_0.t_0$g1", "shop_0.t_2$g1", "shop_2.t_1$g1", "shop_2.t_3$g1");
    }
}
