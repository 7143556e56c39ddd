package io.shardline.it.random;

import io.shardline.it.harness.Reply;
import io.shardline.it.harness.WireClient;
import io.shardline.local.Product;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;

/**
 * A way to make the reference run statements otherwise, which must not change its answers. Servers have bugs that only
 * some plans meet, and a shard's plan need not be the reference's. So a difference is the server's own if one of these
 * makes the reference give every reply that the proxy gave.
 */
sealed interface OtherPlan {
    /** The same requests, with the replies that they get in this way. */
    List<Exchange> replay(List<Exchange> exchanges, WireClient reference) throws IOException;

    static List<OtherPlan> all(Product product, World world) {
        List<OtherPlan> plans = new ArrayList<>();
        List<String> features = product == Product.MARIADB
                ? List.of(
                        "derived_merge",
                        "semijoin materialization exists_to_in subquery_cache",
                        "semijoin in_to_exists",
                        "condition_pushdown_for_derived condition_pushdown_for_subquery condition_pushdown_from_having",
                        "split_materialized derived_with_keys table_elimination index_condition_pushdown",
                        "outer_join_with_cache semijoin_with_cache")
                : List.of(
                        "derived_merge derived_condition_pushdown",
                        "semijoin materialization",
                        "block_nested_loop index_condition_pushdown");
        features.forEach(
                some -> plans.add(new Setting("optimizer_switch", "'" + some.replace(" ", "=off,") + "=off'")));
        plans.add(new Setting("sql_buffer_result", "ON"));
        plans.add(new NoIndexes(world));
        return plans;
    }

    record Setting(String name, String value) implements OtherPlan {
        @Override
        public List<Exchange> replay(List<Exchange> exchanges, WireClient reference) throws IOException {
            Arena.require(reference, "SET " + this);
            List<Exchange> again = new ArrayList<>();
            for (Exchange exchange : exchanges) {
                again.add(exchange.repeat(reference));
            }
            Arena.require(reference, "SET " + name + " = DEFAULT");
            return again;
        }

        @Override
        public String toString() {
            return name + " = " + value;
        }
    }

    /** Queries read copies of the tables that have no indexes. Writes need their unique keys. */
    record NoIndexes(World world) implements OtherPlan {
        @Override
        public List<Exchange> replay(List<Exchange> exchanges, WireClient reference) throws IOException {
            createCopies(reference);
            List<Exchange> again = new ArrayList<>();
            boolean afterQuery = false;
            for (Exchange exchange : exchanges) {
                boolean query = exchange.step() instanceof Episode.Read;
                if (query && !afterQuery) {
                    fillCopies(reference);
                }
                Arena.require(reference, "USE " + (query ? copies() : world.database()));
                again.add(exchange.repeat(reference));
                afterQuery = query;
            }
            Arena.require(reference, "USE " + world.database());
            return again;
        }

        private String copies() {
            return world.database() + "_bare";
        }

        private void createCopies(WireClient reference) throws IOException {
            if (reference.query("CREATE SCHEMA " + copies()) instanceof Reply.Ok) {
                Arena.require(reference, "USE " + copies());
                for (Table table : world.tables()) {
                    Arena.require(reference, table.withoutKeys().create());
                }
                for (World.View view : world.views()) {
                    reference.query(view.create());
                }
            }
        }

        private void fillCopies(WireClient reference) throws IOException {
            for (Table table : world.tables()) {
                String copy = copies() + "." + table.name();
                Arena.require(reference, "DELETE FROM " + copy);
                Arena.require(
                        reference, "INSERT INTO " + copy + " SELECT * FROM " + world.database() + "." + table.name());
            }
        }

        @Override
        public String toString() {
            return "no indexes";
        }
    }
}
