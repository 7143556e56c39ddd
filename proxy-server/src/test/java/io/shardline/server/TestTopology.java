package io.shardline.server;

import io.shardline.config.Rules;
import io.shardline.config.RulesParser;
import io.shardline.routing.schema.Catalog;
import io.shardline.routing.schema.ColumnSchema;
import io.shardline.routing.schema.TableSchema;
import io.shardline.routing.schema.Topology;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** A small database for tests that need no server: two shards on one server, and tables with one column, id. */
public final class TestTopology {
    private TestTopology() {}

    /** The rules, with further entries for server db0 in YAML's flow style. */
    public static Rules rules(String serverSettings) {
        return RulesParser.parse("""
                users: {app: {password: secret, databases: [shop]}}
                servers:
                  db0: {primary: "primary:3306", user: shardline, password: secret, %s}
                databases:
                  shop:
                    shards: {s0: {server: db0, schema: shop_0}, s1: {server: db0, schema: shop_1}}
                    default-shard: s0
                    layouts: {by-id: {function: mod, shards: [s0, s1]}}
                    tables:
                      users: {layout: by-id, key: id}
                      orders: {layout: by-id, key: id}
                      regions: {broadcast: true}
                """.formatted(serverSettings), Map.of());
    }

    /** Those of the tables whose names end in "view" are views. */
    public static Topology of(Rules rules, String... tables) {
        ColumnSchema id =
                new ColumnSchema("id", "bigint", "bigint", null, null, false, null, true, false, false, false);
        Map<String, TableSchema> schemas = new HashMap<>();
        for (String table : tables) {
            schemas.put(table, new TableSchema(List.of(id), List.of(List.of("id")), table.endsWith("view")));
        }
        return Topology.build(rules, new Catalog(Map.of("shop", schemas), Map.of(), Map.of(), Map.of(), Map.of()));
    }
}
