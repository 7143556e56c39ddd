package io.shardline.it.random;

import io.shardline.local.Product;
import java.util.List;

/** Settings that change how a server runs a statement, and must not change its answer. */
final class OtherPlans {
    private static final List<String> MARIADB = List.of(
            off("derived_merge"),
            off("semijoin", "materialization", "exists_to_in", "subquery_cache"),
            off("semijoin", "in_to_exists"),
            off(
                            "condition_pushdown_for_derived",
                            "condition_pushdown_for_subquery",
                            "condition_pushdown_from_having",
                            "split_materialized",
                            "derived_with_keys",
                            "table_elimination",
                            "index_condition_pushdown")
                    + ", join_cache_level = 0",
            off(
                    "derived_merge",
                    "semijoin",
                    "materialization",
                    "exists_to_in",
                    "subquery_cache",
                    "condition_pushdown_for_derived",
                    "condition_pushdown_from_having",
                    "split_materialized",
                    "derived_with_keys"),
            "sql_buffer_result = ON");
    private static final List<String> MYSQL = List.of(
            off("derived_merge", "derived_condition_pushdown"),
            off("semijoin", "materialization"),
            off("block_nested_loop", "index_condition_pushdown"),
            "sql_buffer_result = ON");

    private OtherPlans() {}

    static List<String> of(Product product) {
        return product == Product.MARIADB ? MARIADB : MYSQL;
    }

    static String usual(Product product) {
        return "optimizer_switch = DEFAULT, sql_buffer_result = OFF"
                + (product == Product.MARIADB ? ", join_cache_level = DEFAULT" : "");
    }

    private static String off(String... switches) {
        return "optimizer_switch = '" + String.join("=off,", switches) + "=off'";
    }
}
