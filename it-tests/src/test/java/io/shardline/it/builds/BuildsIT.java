package io.shardline.it.builds;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.shardline.catalog.Jdbc;
import io.shardline.catalog.derived.Status;
import io.shardline.catalog.derived.StatusBook;
import io.shardline.cli.Main;
import io.shardline.config.BuildName;
import io.shardline.config.Maintainer;
import io.shardline.config.RulesDocument;
import io.shardline.it.harness.RulesLocation;
import io.shardline.it.harness.Sql;
import io.shardline.it.harness.TestCluster;
import io.shardline.it.harness.TestRules;
import io.shardline.local.Account;
import io.shardline.local.Wait;
import io.shardline.protocol.ErrorCode;
import io.shardline.server.control.Rehearsal;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.FutureTask;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** What clients and operators see of a derived table, from before its first build until after its rule. */
class BuildsIT {
    private static final String TABLES = """
            layouts:
              four: {function: mod, shards: [s0, s1, s2, s3]}
              two: {function: mod, shards: [s1, s2], tables-per-shard: 2}
            tables:
              items: {layout: four, key: id}
            """;
    private static final String DERIVED = """
              by_owner:
                layout: two
                key: owner
                derived: {select: "SELECT id, owner, amount FROM items", description: Items, columns: {amount: In cents}}
              notes_copy: {derived: {select: "SELECT * FROM notes"}}
            """;
    private static final String RULES = TestRules.fourShards(TABLES + DERIVED);
    private static final String TOTAL = "SELECT SUM(amount) FROM by_owner";

    @RegisterExtension
    final TestCluster cluster = new TestCluster();

    private static ByHand withSources(ByHand hand) throws SQLException {
        Sql.execute(
                hand.app,
                "CREATE TABLE items (id INT PRIMARY KEY, owner INT NOT NULL, amount INT, spare INT)",
                "CREATE TABLE notes (id INT PRIMARY KEY, body JSON)",
                "INSERT INTO items (id, owner, amount) VALUES (1, 1, 10), (2, 2, 20), (3, 3, 30), (4, 4, 40)",
                "INSERT INTO notes VALUES (1, '[1]')");
        return hand;
    }

    private static void assertRefused(Connection connection, int code, String... statements) {
        for (String sql : statements) {
            SQLException error = Sql.error(connection, sql);
            assertThat(error.getErrorCode()).as(sql + ": " + error.getMessage()).isEqualTo(code);
        }
    }

    @Test
    void clientsReadOnlyACompleteBuildAndChangeNone() throws SQLException {
        try (ByHand hand = withSources(new ByHand(cluster, cluster.rulesInFile(RULES)))) {
            BuildName first = hand.fill("by_owner");
            assertRefused(
                    hand.app, 9061, TOTAL, "SELECT * FROM items JOIN by_owner USING (id)", "CREATE VIEW v AS " + TOTAL);
            assertRefused(hand.app, 9060, "CREATE TABLE by_owner (owner INT)", "INSERT INTO by_owner VALUES (1, 1, 1)");
            assertThat(Sql.column(hand.app, "SHOW TABLES")).containsExactly("items", "notes");

            Sql.execute(hand.app, "BEGIN", "SELECT * FROM items");
            Sql.execute(hand.maintainer, hand.definition("by_owner").publish(first));
            assertRefused(hand.app, 1412, TOTAL, "SELECT * FROM items JOIN by_owner USING (id)");
            Sql.execute(hand.app, "SELECT * FROM items", "ROLLBACK");
            hand.build("notes_copy");
            Sql.execute(hand.app, "CREATE VIEW v AS SELECT * FROM notes_copy");
            assertThat(Sql.column(hand.app, "SHOW TABLES"))
                    .containsExactly("by_owner", "items", "notes", "notes_copy", "v");
            assertThat(Sql.column(
                            hand.app, "SELECT table_name FROM information_schema.tables WHERE table_schema = 'shop'"))
                    .containsExactlyInAnyOrder("by_owner", "items", "notes", "notes_copy", "v");
            assertThat(Sql.lines(hand.app, "SHOW CREATE TABLE by_owner").get(0))
                    .contains("`by_owner`")
                    .doesNotContain("$build");
            for (String table : List.of("by_owner", "notes_copy")) {
                assertRefused(hand.app, 9060, """
                        INSERT INTO T (id) VALUES (9)
                        REPLACE INTO T (id) SELECT id FROM notes
                        INSERT INTO T (id) VALUES (9) RETURNING id
                        UPDATE T SET id = 9
                        UPDATE notes n JOIN T t USING (id) SET t.id = 9
                        DELETE FROM shop.T
                        DELETE FROM T RETURNING id
                        DELETE t FROM notes JOIN T t USING (id)
                        LOAD DATA LOCAL INFILE 'rows.csv' INTO TABLE T
                        TRUNCATE T
                        LOCK TABLES T WRITE
                        DROP TABLE IF EXISTS T
                        ALTER TABLE T ADD x INT
                        CREATE INDEX x ON T (id)
                        DROP INDEX `PRIMARY` ON T
                        RENAME TABLE T TO other
                        CREATE OR REPLACE TABLE T (id INT)
                        CREATE OR REPLACE VIEW T AS SELECT 1
                        CREATE TRIGGER x BEFORE INSERT ON T FOR EACH ROW SET NEW.id = 1
                        """.replaceAll("\\bT\\b", table).split("\n"));
            }
            assertRefused(hand.app, 9060, "UPDATE v SET id = 9", "DELETE FROM v", "INSERT INTO v (id) VALUES (9)");
            assertRefused(
                    hand.app,
                    1146,
                    "SELECT * FROM " + first,
                    "DELETE FROM notes_copy$build1",
                    "DROP TABLE " + first,
                    "LOCK TABLES " + first + " WRITE",
                    "CREATE TABLE by_owner$build9 (owner INT)",
                    "CREATE PROCEDURE p() DELETE FROM notes_copy$build1");
            assertRefused(
                    hand.app,
                    ErrorCode.UNSAFE_DDL.code(),
                    "CREATE PROCEDURE p() DELETE FROM notes_copy",
                    "CREATE TABLE child (id INT, FOREIGN KEY (id) REFERENCES notes_copy (id))",
                    "DROP TABLE items",
                    "RENAME TABLE notes TO other",
                    "CREATE OR REPLACE TABLE notes (id INT)",
                    "ALTER TABLE items DROP amount",
                    "ALTER TABLE items CHANGE amount cents INT",
                    "ALTER TABLE items RENAME COLUMN amount TO cents",
                    "ALTER TABLE notes DROP PRIMARY KEY",
                    "ALTER TABLE notes ADD FOREIGN KEY (id) REFERENCES notes (id) ON DELETE CASCADE");
            Sql.execute(hand.app, "USE information_schema");
            assertThat(Sql.error(hand.app, "SELECT * FROM " + first).getMessage())
                    .doesNotContain("shop");
            Sql.execute(hand.app, "USE shop");
            assertThatThrownBy(() -> hand.connect(new Account(Maintainer.USER, "")))
                    .hasMessageContaining("Access denied");

            Sql.execute(
                    hand.app, "INSERT INTO notes SELECT id + 1, body FROM notes_copy", "ALTER TABLE items DROP spare");
            assertThat(Sql.value(hand.app, TOTAL)).isEqualTo("100");
            assertThat(Sql.lines(hand.app, "SELECT * FROM v JOIN notes_copy c USING (id)"))
                    .containsExactly("1|[1]|[1]");
            assertThat(hand.definition("by_owner")
                            .describes(hand.table("by_owner").serving()))
                    .isTrue();
            Sql.execute(hand.app, "ALTER TABLE items MODIFY amount BIGINT");
            assertThat(hand.definition("by_owner")
                            .describes(hand.table("by_owner").serving()))
                    .isFalse();
        }
    }

    @Test
    void aNewDefinitionIsSwappedInOnEveryProxyAndARemovedOneKeepsItsRows() throws SQLException {
        RulesLocation rules = cluster.rulesInFile(RULES);
        try (ByHand hand = withSources(new ByHand(cluster, rules));
                ByHand other = new ByHand(cluster, cluster.rulesInFile(RULES))) {
            hand.build("by_owner");
            Sql.execute(hand.app, "CREATE VIEW total AS " + TOTAL);

            String doubled = RULES.replace("owner, amount FROM", "owner, 2 * amount AS amount FROM");
            assertThat(rehearse(hand, doubled))
                    .containsExactly(
                            "the derived table shop.by_owner is rebuilt beside its present rows, and then swapped");
            assertThatThrownBy(() -> rehearse(hand, RULES.replace("amount FROM", "amount, cents FROM")))
                    .hasMessage("derived table shop.by_owner: its tables have no column 'cents'");
            assertThatThrownBy(() -> rehearse(hand, RULES.replace("notes_copy:", "total:")))
                    .hasMessageContaining("a table of this name exists");
            assertThatThrownBy(() -> rehearse(hand, RULES.replace("key: owner", "key: id")))
                    .hasMessageContainingAll("table shop.by_owner would be stranded", "DROP TABLE it");
            hand.edit(doubled);
            BuildName second = hand.fill("by_owner");
            assertThat(Sql.value(other.app, TOTAL)).isEqualTo("100");
            Sql.execute(hand.maintainer, hand.definition("by_owner").publish(second), "DROP TABLE by_owner$build1");
            assertThat(Sql.value(other.app, TOTAL)).isEqualTo("200");
            assertThat(Sql.value(other.app, "SELECT * FROM total")).isEqualTo("200");

            String without = TestRules.fourShards(TABLES);
            assertThat(rehearse(hand, without)).singleElement().asString().contains("until DROP TABLE");
            hand.edit(without);
            for (String sql :
                    List.of(TOTAL, "INSERT INTO by_owner VALUES (1, 1, 1)", "CREATE TABLE by_owner (id INT)")) {
                assertThat(Sql.error(hand.app, sql).getMessage()).contains("put the rule back");
            }
            hand.edit(doubled);
            assertThat(Sql.value(hand.app, TOTAL)).isEqualTo("200");
            hand.edit(without);
            Sql.execute(hand.app, "DROP TABLE by_owner", "CREATE TABLE by_owner (id INT)");
            assertThat(cluster.db1().column("SHOW TABLES FROM shop_2 LIKE '%build%'"))
                    .isEmpty();
        }
    }

    @Test
    void readersGetWholeAnswersThroughSwapsAndAResharding() throws Exception {
        String indexed = RULES.replace("key: owner\n", "key: owner\n        indexes: [amount]\n");
        RulesLocation rules = cluster.rulesInFile(expanded(indexed));
        try (ByHand hand = withSources(new ByHand(cluster, rules));
                Connection reader = hand.connect(TestCluster.APP)) {
            hand.build("by_owner");
            AtomicBoolean over = new AtomicBoolean();
            FutureTask<Void> reads = new FutureTask<>(() -> {
                while (!over.get()) {
                    assertThat(Sql.value(reader, TOTAL)).isEqualTo("100");
                    assertThat(Sql.value(reader, "SELECT id FROM by_owner WHERE amount = 30"))
                            .isEqualTo("3");
                    Thread.sleep(5);
                }
                return null;
            });
            new Thread(reads).start();
            try {
                hand.build("by_owner");
                Sql.execute(hand.maintainer, "DROP TABLE by_owner$build1");
                String wider = expanded(indexed.replace("[s1, s2], tables", "[s1, s2, s3], tables"));
                reshard(
                        rules,
                        "run",
                        "--to",
                        cluster.rulesInFile(wider).path().toString(),
                        "--max-pause",
                        "5s",
                        "--shift-time",
                        "100ms");
                reshard(rules, "finish");
                hand.build("by_owner");
                Sql.execute(hand.maintainer, "DROP TABLE by_owner$build2");
            } finally {
                over.set(true);
            }
            reads.get();
            assertThat(Sql.lines(reader, "EXPLAIN ROUTE SELECT id FROM by_owner WHERE amount = 30")
                            .toString())
                    .contains("index");
            assertThat(cluster.db1().column("SHOW TABLES FROM shop_3 LIKE 'by_owner%'"))
                    .hasSize(2)
                    .allMatch(name -> name.contains("$build3"));
        }
    }

    private String expanded(String yaml) {
        return Pattern.compile("\\$\\{(\\w+)}")
                .matcher(yaml)
                .replaceAll(
                        name -> Matcher.quoteReplacement(cluster.environment().get(name.group(1))));
    }

    private static void reshard(RulesLocation rules, String... arguments) {
        StringWriter output = new StringWriter();
        String[] line = Stream.of(List.of("reshard"), List.of(arguments), rules.arguments())
                .flatMap(List::stream)
                .toArray(String[]::new);
        int status = Main.commandLine()
                .setOut(new PrintWriter(output))
                .setErr(new PrintWriter(output))
                .execute(line);
        assertThat(status).as(output.toString()).isZero();
    }

    private List<String> rehearse(ByHand hand, String yaml) {
        return Rehearsal.run(
                        new RulesDocument.Text(0, yaml), hand.proxy.topology().rules(), cluster.environment())
                .effects();
    }

    @Test
    void aReplicaThatLacksTheBackfillTakesNoReads() throws SQLException {
        String rules = TestRules.fourShardsWithReplica(
                        TABLES + "  all_items: {reads: eventual, derived: {select: SELECT * FROM items}}\n")
                .replace("user: shardline", "max-lag: 1h, user: shardline")
                .replace("databases: [shop]", "databases: [shop], reads: eventual");
        try (ByHand hand = withSources(new ByHand(cluster, cluster.rulesInFile(rules)));
                Connection admin = hand.connect(TestCluster.OPS);
                Connection replica = cluster.replica().connect()) {
            BuildName build = hand.table("all_items").nextBuild();
            Sql.execute(hand.maintainer, hand.definition("all_items").create(build));
            cluster.replica().awaitCaughtUp(cluster.db0());
            Wait.until(
                    "the replica takes reads",
                    () -> Sql.rows(admin, "SHOW SERVERS WHERE State = 'in rotation'")
                                    .size()
                            == 1);
            Sql.execute(replica, "LOCK TABLES shop_0." + build + " READ");
            Sql.execute(
                    hand.maintainer,
                    "INSERT INTO " + build + " SELECT * FROM items",
                    hand.definition("all_items").publish(build));
            assertThat(Sql.value(hand.app, "SELECT COUNT(*) FROM all_items")).isEqualTo("4");
        }
    }

    @Test
    void adminSqlShowsFreshnessAndLineage() throws SQLException {
        try (ByHand hand = new ByHand(cluster, cluster.rulesInFile(RULES));
                Connection admin = hand.connect(TestCluster.OPS);
                Connection home = cluster.db0().connect()) {
            awaitRow(admin, "State = 'waiting' AND Detail = 'its source shop.items does not exist'");
            withSources(hand);
            awaitRow(admin, "State = 'building'");
            hand.build("by_owner");
            Instant soon = Instant.now().plusSeconds(3600);
            StatusBook.write(new Jdbc(home), "shop", "by_owner", new Status(7, soon, null, 2, 0, null));
            awaitRow(admin, "State = 'ready' AND Batch = 7 AND Build = 1 AND Repaired_rows = 2");
            StatusBook.write(
                    new Jdbc(home), "shop", "by_owner", new Status(7, soon.minusSeconds(7200), null, 2, 0, null));
            awaitRow(admin, "State = 'stale' AND Age_seconds > 3000");
            StatusBook.write(new Jdbc(home), "shop", "by_owner", new Status(7, soon, null, 2, 0, "the disk is full"));
            awaitRow(admin, "State = 'failed' AND Detail = 'the disk is full'");
            assertThat(Sql.lines(admin, "SHOW LINEAGE LIKE 'by_owner'"))
                    .containsExactly(
                            "shop|by_owner|id|items.id|null|live|Items",
                            "shop|by_owner|owner|items.owner|null|live|Items",
                            "shop|by_owner|amount|items.amount|null|live|In cents");
        }
    }

    private static void awaitRow(Connection admin, String condition) {
        Wait.until(
                condition,
                () -> Sql.rows(admin, "SHOW DERIVED TABLES WHERE `Table` = 'by_owner' AND " + condition)
                                .size()
                        == 1);
    }
}
