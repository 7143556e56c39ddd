package io.shardline.it;

import static org.assertj.core.api.Assertions.assertThat;

import io.shardline.catalog.CatalogKeeper;
import io.shardline.catalog.Depth;
import io.shardline.config.Rules;
import io.shardline.config.RulesDocument;
import io.shardline.it.harness.TestCluster;
import io.shardline.it.harness.TestRules;
import io.shardline.routing.schema.Catalog;
import io.shardline.routing.schema.ColumnSchema;
import io.shardline.routing.schema.PhysicalTable;
import io.shardline.routing.schema.Shard;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** After a schema change, reading only its tables gives the catalog that reading everything would. */
class NarrowReadingIT {
    private static final String RULES = TestRules.fourShards("""
            layouts:
              l: {function: hash, shards: [s0, s2]}
            tables:
              parent: {layout: l, key: id}
              child: {layout: l, key: id}
            """);
    private static final List<Shard> SHARDS =
            List.of(new Shard("shop", "s0", "db0", "shop_0"), new Shard("shop", "s2", "db1", "shop_2"));
    private static final String ADVANCE = "UPDATE _shardline.server SET generation = generation + 1";

    @RegisterExtension
    final TestCluster cluster = new TestCluster();

    private final CatalogKeeper keeper = new CatalogKeeper();
    private Rules rules;

    @BeforeEach
    void admit() {
        rules = new RulesDocument.Text(1, RULES).parse(cluster.environment());
        keeper.links().connect(rules, null);
        assertThat(keeper.admit(rules, null)).isTrue();
        keeper.load(rules, Depth.Whole.CHANGES);
    }

    @AfterEach
    void close() {
        keeper.close();
    }

    @Test
    void tablesAndWhatDependsOnThemAreReadAgain() {
        assertExact("CREATE TABLE parent (id INT, code INT, note INT, PRIMARY KEY (id, code))", "parent");
        assertExact(
                "CREATE TABLE child (id INT, code INT, FOREIGN KEY (id, code) REFERENCES parent (id, code))", "child");
        assertExact("CREATE TABLE plain (a INT CHECK (a > 0), b JSON)", "plain");
        assertExact("CREATE VIEW v AS SELECT a FROM plain", "v");
        assertExact("ALTER TABLE plain MODIFY a BIGINT", "plain");
        assertExact("RENAME TABLE plain TO other", "plain", "other");
        assertExact("DROP VIEW v", "v");

        // Only db1 is read in full, so a stale foreign key on db0 would show as drift.
        cluster.db1().execute(ADVANCE);
        assertExact("ALTER TABLE parent RENAME COLUMN code TO kind", "parent");

        cluster.db0().execute("CREATE TRIGGER shop_0.up BEFORE INSERT ON shop_0.other FOR EACH ROW SET NEW.a = 1");
        keeper.load(rules, Depth.Whole.CHANGES);
        assertExact("DROP TABLE other", "other");
        assertExact("DROP TABLE child, parent", "child", "parent");
        assertThat(cluster.db1().column("SELECT table_name FROM _shardline.placements"))
                .isEmpty();
    }

    @Test
    void otherTablesAreReadOnlyOnceAnotherProxyHasChangedSomething() {
        change("CREATE TABLE plain (a INT)", "plain");
        cluster.db0().execute("ALTER TABLE shop_0.plain ADD b INT");
        assertThat(plainColumns(change("CREATE TABLE parent (id INT)", "parent")))
                .containsExactly("a");

        cluster.db0().execute(ADVANCE);
        assertThat(plainColumns(change("DROP TABLE parent", "parent"))).containsExactly("a", "b");
    }

    private static Stream<String> plainColumns(Catalog catalog) {
        return catalog.tables().get("shop").get("plain").columns().stream().map(ColumnSchema::name);
    }

    private void assertExact(String statement, String... tables) {
        assertThat(change(statement, tables)).as(statement).isEqualTo(keeper.load(rules, Depth.Whole.EVERYTHING));
    }

    private Catalog change(String statement, String... tables) {
        cluster.db0().execute("USE shop_0", statement);
        cluster.db1().execute("USE shop_2", statement);
        Depth extent = new Depth.Tables(SHARDS.stream()
                .flatMap(shard -> Stream.of(tables).map(table -> new PhysicalTable(shard, table, table)))
                .collect(Collectors.toSet()));
        keeper.links().announceChange(rules, Set.of("db0", "db1"), extent);
        return keeper.load(rules, extent);
    }
}
