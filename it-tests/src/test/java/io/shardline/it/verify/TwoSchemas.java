package io.shardline.it.verify;

import io.shardline.it.harness.TestCluster;
import java.util.List;

/** The source {@code a} on db0 and the target {@code b} on db1. */
record TwoSchemas(TestCluster cluster) {
    void create() {
        cluster.db0().execute("DROP SCHEMA IF EXISTS a", "CREATE SCHEMA a CHARSET utf8mb4 COLLATE utf8mb4_general_ci");
        cluster.db1().execute("DROP SCHEMA IF EXISTS b", "CREATE SCHEMA b CHARSET utf8mb4 COLLATE utf8mb4_general_ci");
    }

    void source(String... statements) {
        cluster.db0().execute(Verified.with(List.of("USE a"), statements));
    }

    void target(String... statements) {
        cluster.db1().execute(Verified.with(List.of("USE b"), statements));
    }

    void both(String... statements) {
        source(statements);
        target(statements);
    }

    List<String> inTarget(String query) {
        return cluster.db1().column(query);
    }

    String[] arguments(String... more) {
        return Verified.with(
                List.of("--source", Verified.url(cluster.db0(), "a"), "--target", Verified.url(cluster.db1(), "b")),
                more);
    }

    Verified verify(String... more) {
        return Verified.atRest(arguments(more));
    }
}
