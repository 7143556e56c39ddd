package io.shardline.it.reshard;

import io.shardline.it.harness.TestRules;

/** Rules for the {@link Notebook}. */
final class Layouts {
    private static final String TABLES = """
            tables:
              accounts: {layout: main, key: id}
              notes: {layout: main, key: account}
              samples: {layout: main, key: id}
              counters: {broadcast: true}
            """;

    static final String UNSHARDED = TestRules.fourShards("");
    static final String FOUR = dealt("function: hash, shards: [s0, s1, s2, s3]");
    static final String EIGHT = withEightShards(FOUR);
    static final String MOD_4 = dealt("function: mod, shards: [s0, s1, s2, s3]");
    static final String MOD_6 = dealt("function: mod, shards: [s0, s1, s2], tables-per-shard: 2");
    static final String BY_TOPIC = FOUR.replace("key: account", "key: topic");
    static final String THREE = dealt("function: hash, shards: [s0, s1, s2]");
    static final String HOT_KEY = dealt("function: hash, shards: [s0, s1, s2], hot-keys: [{key: 7, shard: s3}]");

    private Layouts() {}

    private static String dealt(String layout) {
        return TestRules.fourShards("layouts:\n  main: {" + layout + "}\n" + TABLES);
    }

    /** Adds two shards on each server to rules on the shop's four, and to each of their layouts. */
    static String withEightShards(String rules) {
        String more = """
                s4: {server: db1, schema: shop_4}
                s5: {server: db1, schema: shop_5}
                s6: {server: db0, schema: shop_6}
                s7: {server: db0, schema: shop_7}
                """.indent(6);
        return rules.replace("    default-shard:", more + "    default-shard:")
                .replace("[s0, s1, s2, s3]", "[s0, s1, s2, s3, s4, s5, s6, s7]");
    }
}
