package io.shardline.it;

import static io.shardline.it.RuleEdits.accept;
import static io.shardline.it.RuleEdits.reject;
import static io.shardline.it.RuleEdits.replace;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.shardline.config.RulesException;
import io.shardline.it.harness.Sql;
import io.shardline.it.harness.TestCluster;
import io.shardline.it.harness.TestProxy;
import io.shardline.it.harness.TestRules;
import io.shardline.local.DatabaseServer;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Rules that would look for existing rows in the wrong place are rejected, live and at start-up. */
class StrandingEditsIT {
    private static final String RULES = TestRules.fourShards("""
            layouts:
              l: {function: mod, shards: [s0, s1, s2, s3]}
              r: {function: range, ranges: [{below: 10, shard: s1}, {below: 20, shard: s2}]}
            tables:
              t: {layout: l, key: id}
              ranged: {layout: r, key: id}
              copied: {broadcast: true}
            """);

    @RegisterExtension
    static final TestCluster cluster = new TestCluster();

    private static TestProxy proxy;

    @BeforeAll
    static void load() throws SQLException {
        proxy = cluster.proxy(cluster.rulesInEtcd(RULES));
        for (String table : List.of("t", "ranged", "copied", "plain", "ranged_0")) {
            proxy.execute(
                    "CREATE TABLE " + table + " (id INT, other INT, PRIMARY KEY (id, other))",
                    "INSERT INTO " + table + " VALUES (2, 1), (11, 1)");
        }
    }

    @ParameterizedTest(name = "{0} becomes {1}")
    @CsvSource(delimiter = '|', quoteCharacter = '^', textBlock = """
            function: mod | function: hash | table shop.t would be stranded: the rules change its function from mod(4) to hash.
            l, key: id | l, key: other | its key from id to other
            l, key: id | l, key: missing | table shop.t does not fit the rules
            [s0, s1, s2, s3] | [s0, s1, s2] | There are rows in shop_2.t on db1
            [s0, s1, s2, s3] | [s1, s0, s2, s3] | table shop.t would be stranded
            [s0, s1, s2, s3] | [s0, s1, s2, s3], tables-per-shard: 2 | table shop.t would be stranded
            [s0, s1, s2, s3] | [s0, s1, s2, s3], hot-keys: [{key: 2, shard: s0}] | its hot keys from none to
            below: 10 | below: 12 | table shop.ranged would be stranded
            function: range, | function: range, tables-per-shard: 2, | the rules give its name to a physical table
            db1, schema: shop_3 | db0, schema: shop_3 | recorded in shop_3.copied on db1, but the rules look in shop_3.copied on db0
            schema: shop_3 | schema: shop_9 | the rules look in shop_9.copied
            schema: shop_ | schema: new_ | would be stranded
            t: {layout: l, key: id} | ^^ | but the rules make it unsharded
            t: {layout: l | tt: {layout: l | table shop.t would be stranded
            t: {layout: l, key: id} | t: {broadcast: true} | but the rules make it broadcast
            {broadcast: true} | {} | recorded as broadcast, but the rules make it unsharded
            copied: | plain: {layout: l, key: id}~      copied: | table shop.plain would be stranded: it is recorded as unsharded
            copied: | plain: {broadcast: true}~      copied: | table shop.plain would be stranded: it is recorded as unsharded
            default-shard: s0 | default-shard: s2 | recorded in shop_0.plain on db0, but the rules look in shop_2.plain on db1
            s3: { | s4: {server: db1, schema: shop_4}~      s3: { | the rules add a copy in shop_4.copied
            db1 | db2 | the server there is recorded as 'db1'
            ${DB_PASSWORD} | wrong | Access denied
            """)
    void isRejected(String from, String to, String reason) throws SQLException {
        assertRejected(replace(RULES, from, to.replace('~', '\n')), reason);
    }

    @Test
    void swappedAddressesAreRejected() throws SQLException {
        String swapped =
                RULES.replace("DB0_PORT", "X").replace("DB1_PORT", "DB0_PORT").replace("{X}", "{DB1_PORT}");
        assertRejected(swapped, "check for swapped addresses");
    }

    @Test
    void aBlankServerDoesNotPassForTheOneThatHoldsTheRows() throws SQLException {
        DatabaseServer blank = cluster.reference();
        assertRejected(
                replace(RULES, "${DB1_PORT}", String.valueOf(blank.port())),
                "another server that has been given that name");
        assertThat(blank.column("SHOW SCHEMAS")).doesNotContain("_shardline", "shop_2");
    }

    @Test
    void aDatabaseWithTablesKeepsItsName() throws SQLException {
        String renamed = replace(replace(RULES, "  shop:\n", "  store:\n"), "[shop]", "[store]");
        assertRejected(renamed, "database shop is no longer in the rules");
        assertThat(reject(proxy, replace(renamed, "schema: shop_", "schema: store_")))
                .contains("database shop is no longer in the rules");
    }

    @Test
    void editsThatMoveNoRowAreAccepted() throws SQLException {
        String reordered = replace(RULES, "      s0: {server: db0, schema: shop_0}\n", "")
                .replace("    default-shard", "      s0: {server: db0, schema: shop_0}\n    default-shard");
        accept(
                proxy,
                replace(reordered, "l: {function", "renamed: {function").replace("layout: l,", "layout: renamed,"));
        accept(proxy, replace(RULES, "127.0.0.1:${DB1_PORT}", "localhost:${DB1_PORT}"));
        assertRowsAreFound();
        accept(proxy, RULES);
    }

    private static void assertRejected(String rules, String reason) throws SQLException {
        assertThat(reject(proxy, rules)).contains(reason);
        assertThatThrownBy(() -> cluster.proxy(rules))
                .isInstanceOf(RulesException.class)
                .hasMessageContaining(reason);
        assertRowsAreFound();
        assertThat(cluster.db0().column("SHOW SCHEMAS LIKE '%\\_%'"))
                .isSubsetOf("shop_0", "shop_1", "_shardline", "information_schema", "performance_schema");
    }

    private static void assertRowsAreFound() throws SQLException {
        try (Connection connection = proxy.connect()) {
            for (String table : List.of("t", "ranged", "copied", "plain")) {
                assertThat(Sql.column(connection, "SELECT id FROM " + table + " WHERE id IN (2, 11)"))
                        .containsExactlyInAnyOrder("2", "11");
            }
        }
    }
}
