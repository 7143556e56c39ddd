package io.shardline.it.names;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.shardline.catalog.Relocation;
import io.shardline.config.RulesException;
import io.shardline.it.harness.Sql;
import io.shardline.it.harness.TestCluster;
import io.shardline.it.harness.TestProxy;
import io.shardline.it.harness.TestRules;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Which tables a move rebuilds, renames and leaves alone; what it refuses; and how its steps are repeated and undone. */
class RelocationIT {
    private static final String RULES = TestRules.fourShards("""
            layouts:
              by-hash: {function: hash, shards: [s0, s1, s2]}
              by-range: {function: range, ranges: [{below: 10, shard: s0}, {below: 20, shard: s2}]}
            tables:
              t: {layout: by-hash, key: id, indexes: [code]}
              child: {layout: by-hash, key: id}
              r: {layout: by-range, key: id}
              b: {broadcast: true}
            """);
    private static final String HOT = RULES.replace("s1, s2]}", "s1, s2], hot-keys: [{key: 3, shard: s3}]}");

    @RegisterExtension
    final TestCluster cluster = new TestCluster();

    private final Moves moves = new Moves(cluster);

    private TestProxy loaded() throws SQLException {
        TestProxy proxy = cluster.proxy(RULES);
        proxy.execute(
                "CREATE TABLE t (id INT PRIMARY KEY, code INT NOT NULL, other INT NOT NULL)",
                "CREATE TABLE r (id INT PRIMARY KEY)",
                "CREATE TABLE b (id INT PRIMARY KEY)",
                "CREATE TABLE plain (id INT PRIMARY KEY)",
                "INSERT INTO t VALUES (1, 1, 1), (2, 2, 2), (3, 3, 3), (4, 4, 4)",
                "INSERT INTO r VALUES (5), (15)",
                "INSERT INTO b VALUES (1), (2)",
                "INSERT INTO plain VALUES (1)");
        return proxy;
    }

    /** The shadows with a plus, then the renames of the fence; entry tables without their digest. */
    private List<String> effects(String to) throws SQLException {
        try (Relocation move = moves.plan(RULES, to)) {
            return Stream.concat(
                            move.tables().stream()
                                    .flatMap(table -> Stream.concat(
                                            table.targets().stream(),
                                            table.indexes().stream().flatMap(index -> index.physicalTables().stream())))
                                    .map(shadow -> "+" + shadow),
                            move.fenced().entrySet().stream()
                                    .map(rename -> rename.getKey() + ">"
                                            + rename.getValue().name()))
                    .map(effect -> effect.replaceAll("_shardline_t_([a-z]+)_\\w+", "by_$1")
                            .replace("shop_", ""))
                    .toList();
        }
    }

    @Test
    void onlyTablesThatGainOrLoseRowsAreRebuiltAndAStaleProxyAlwaysMeetsTheFence() throws SQLException {
        loaded();
        List<String> before = moves.physicalTables();

        assertThat(effects(RULES)).isEmpty();
        assertThat(effects(RULES.replace("s1", "renamed").replace(", indexes: [code]", "")))
                .as("a shard's name is no place")
                .containsExactly("0.by_code>by_code$g2", "1.by_code>by_code$g2", "2.by_code>by_code$g2");
        assertThat(effects(HOT)).containsExactly("+0.t$g1", "+3.t$g1", "0.t>t$g2");
        assertThat(effects(RULES.replace("default-shard: s0", "default-shard: s3")))
                .containsExactly("+3.plain$g1", "0.plain>plain$g2");
        assertThat(effects(RULES.replace("schema: shop_3", "schema: shop_9"))).containsExactly("+9.b$g1", "3.b>b$g2");
        assertThat(effects(Moves.withFifthShard(RULES)))
                .as("a write must not reach the old copies only")
                .containsExactly("+4.b$g1", "3.b>b$g1");
        assertThat(effects(RULES.replace("shard: s2}]", "shard: s2}, {shard: s3}]")))
                .as("a read must not miss the new range")
                .containsExactly("+3.r$g1", "0.r>r$g1", "2.r>r$g1");
        assertThat(effects(RULES.replace("[code]", "[code, other]")))
                .as("a write must not lack its entry")
                .containsExactly(
                        "+0.by_other$g1", "+1.by_other$g1", "+2.by_other$g1", "0.t>t$g1", "1.t>t$g1", "2.t>t$g1");
        assertThat(effects(RULES.replace("b: {broadcast: true}", "")))
                .containsExactly("1.b>b$g2", "2.b>b$g2", "3.b>b$g2");
        assertThat(moves.physicalTables()).isEqualTo(before);
    }

    @Test
    void whatTheNewRulesCannotHoldIsRefusedWithTheReason() throws SQLException {
        TestProxy proxy = loaded();
        String shardsPlain = RULES + "      plain: {layout: by-hash, key: id}\n";

        refused(RULES.replace("key: id, indexes", "key: missing, indexes"), "no column 'missing'");
        refused(RULES.replace("below: 20", "below: 12"), "no table for the row with id = 15 in shop_2.r on db1");
        refused(
                RULES.replace("  shop:", "  store:").replace("[shop]", "[store]"),
                "its database is not in the new rules");
        cluster.db1().execute("CREATE TABLE shop_2.plain SELECT 7 AS id");
        refused(RULES.replace("default-shard: s0", "default-shard: s2"), "its name is taken by shop_2.plain on db1");
        refused(shardsPlain, "shop_1.plain on db0 does not exist");
        cluster.db1().execute("DROP TABLE shop_2.plain");

        proxy.execute("CREATE PROCEDURE p() SELECT * FROM plain");
        refused(shardsPlain, "the procedure shop.p would be refused");
        proxy.execute("DROP PROCEDURE p", "CREATE TRIGGER g BEFORE INSERT ON plain FOR EACH ROW SET NEW.id = 1");
        refused(shardsPlain, "it has a trigger");
        proxy.execute(
                "DROP TRIGGER g",
                "CREATE TABLE child (id INT PRIMARY KEY, CONSTRAINT owner FOREIGN KEY (id) REFERENCES t (id))");
        refused(
                RULES.replace("key: id, indexes", "key: other, indexes"),
                "its foreign key 'owner' could not be enforced");
        cluster.setGlobal(cluster.db1(), "div_precision_increment", "6");
        refused(HOT, "the servers differ in their div_precision_increment");
    }

    private void refused(String to, String reason) {
        assertThatThrownBy(() -> moves.plan(RULES, to).close())
                .isInstanceOf(RulesException.class)
                .hasMessageContaining(reason);
    }

    @Test
    void aFenceThatIsUndoneLeavesNoTraceAndAnyProcessCanTakeTheNextStep() throws SQLException {
        TestProxy proxy = loaded();
        String to = RULES.replace("[s0, s1, s2]", "[s3, s2, s1]");
        List<String> before = moves.physicalTables();
        try (Relocation first = moves.plan(RULES, to);
                Connection reader = cluster.db1().connect()) {
            first.createShadows();
            first.requireUnchanged();
            Sql.execute(reader, "BEGIN", "SELECT * FROM shop_2.t");
            assertThatThrownBy(() -> first.fence(Duration.ofMillis(200))).isInstanceOf(SQLException.class);
            Sql.execute(reader, "COMMIT");
            first.fence(Duration.ofSeconds(20));

            // This has a proxy read the servers while every part of the table is missing.
            proxy.execute("CREATE TABLE other (id INT)", "DROP TABLE other");
            try (Relocation second = open(to, first.generation())) {
                second.unfence();
                assertThatThrownBy(() -> first.fence(Duration.ofSeconds(20)))
                        .as("the first has been replaced")
                        .isInstanceOf(SQLException.class);
                second.dropShadows();
                second.dropShadows();
            }
        }
        assertThat(moves.physicalTables()).isEqualTo(before);
        assertThat(column(proxy, "SELECT id FROM t WHERE code = 3")).containsExactly("3");

        long generation;
        try (Relocation again = moves.plan(RULES, to)) {
            generation = again.generation();
            assertThat(generation).isEqualTo(3);
            moves.fill(again);
            again.createShadows();
            again.requireUnchanged();
            again.fence(Duration.ofSeconds(20));
        }
        for (int time = 0; time < 2; time++) {
            try (Relocation next = open(to, generation)) {
                next.record();
                assertThat(Objects.requireNonNull(next.after().database("shop"))
                                .table("t")
                                .physicalTables())
                        .map(String::valueOf)
                        .containsExactly("shop_3.t$g3", "shop_2.t$g3", "shop_1.t$g3");
                next.dropOld();
            }
        }
        assertThat(column(cluster.proxy(to), "SELECT id FROM t WHERE code IN (1, 2, 3, 4) ORDER BY id"))
                .containsExactly("1", "2", "3", "4");
        assertThat(moves.physicalTables()).hasSameSizeAs(before);
        assertThatThrownBy(() -> proxy.execute("INSERT INTO t VALUES (9, 9, 9)"))
                .as("on the old rules")
                .isInstanceOf(SQLException.class);
    }

    @Test
    void noForeignKeyLinksATableThatServesWithOneThatDoesNot() throws SQLException {
        TestProxy proxy = loaded();
        proxy.execute(
                "CREATE TABLE child (id INT PRIMARY KEY, b INT NOT NULL, CONSTRAINT kind FOREIGN KEY (b) REFERENCES b (id))",
                "INSERT INTO child VALUES (3, 1), (6, 2)");
        String crossing =
                "SELECT table_name FROM information_schema.referential_constraints WHERE constraint_schema = 'shop_0'";
        try (Relocation move = moves.plan(RULES, HOT)) {
            moves.fill(move);
            assertThat(cluster.db0().column(crossing)).containsExactly("child");
            Moves.cutOver(move);
            assertThat(cluster.db0().column(crossing)).containsExactly("child$g1");
            move.dropOld();
        }

        // The children stay while their parents are rebuilt.
        String shardedParent = HOT.replace("b: {broadcast: true}", "b: {layout: by-hash, key: id}");
        TestProxy hot = cluster.proxy(HOT);
        hot.execute(
                "ALTER TABLE child DROP FOREIGN KEY kind",
                "INSERT INTO b VALUES (3), (6)",
                "ALTER TABLE child ADD CONSTRAINT same FOREIGN KEY (id) REFERENCES b (id)");
        moves.run(HOT, shardedParent);
        assertThatThrownBy(() -> cluster.proxy(shardedParent).execute("DELETE FROM b WHERE id = 6"))
                .hasMessageContaining("`shop`.`child`, CONSTRAINT `same` FOREIGN KEY (`id`) REFERENCES `b` (`id`)");
        assertThat(moves.physicalTables()).contains("shop_0.child$g1", "shop_1.child", "shop_1.b$g3");
    }

    private Relocation open(String to, long generation) throws SQLException {
        return Relocation.open(moves.parse(RULES), moves.parse(to), generation);
    }

    private static List<String> column(TestProxy proxy, String query) throws SQLException {
        try (Connection connection = proxy.connect()) {
            return Sql.column(connection, query);
        }
    }
}
