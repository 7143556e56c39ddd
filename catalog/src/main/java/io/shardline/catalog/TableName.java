package io.shardline.catalog;

import io.shardline.config.DatabaseRule;
import io.shardline.config.Rules;
import io.shardline.config.TableRule;
import io.shardline.routing.schema.LogicalTable;
import org.jspecify.annotations.Nullable;

/** A logical table. */
record TableName(String database, String table) {
    static TableName of(LogicalTable table) {
        return new TableName(table.database(), table.name());
    }

    /** Null if there are no rules, or they do not list it. */
    @Nullable
    TableRule ruleIn(@Nullable Rules rules) {
        DatabaseRule rule = rules == null ? null : rules.databases().get(database);
        return rule == null ? null : rule.ruleOf(table);
    }

    @Override
    public String toString() {
        return database + "." + table;
    }
}
