package io.shardline.it.harness;

import io.shardline.local.Shop;

/** Builds rules documents on the shop's users, servers and shards. Vary the rest with {@code String.replace}. */
public final class TestRules {
    private TestRules() {}

    /**
     * Database {@code shop}, with shards s0 and s1 on db0 and s2 and s3 on db1, in schemas {@code shop_0} to {@code
     * shop_3}; users app and ops.
     *
     * @param layoutsAndTables its {@code layouts:} and {@code tables:} blocks, not indented
     */
    public static String fourShards(String layoutsAndTables) {
        return withLayouts(Shop.rules(), layoutsAndTables);
    }

    /** The same, with the replica of db0. */
    public static String fourShardsWithReplica(String layoutsAndTables) {
        return withLayouts(Shop.rulesWithReplica(), layoutsAndTables);
    }

    private static String withLayouts(String shop, String layoutsAndTables) {
        return shop.substring(0, shop.indexOf("    layouts:")) + layoutsAndTables.indent(4);
    }
}
