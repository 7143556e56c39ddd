package io.shardline.migration.verify.run;

import io.shardline.config.Rules;
import org.jspecify.annotations.Nullable;

/** Where one side's tables are found. Its text holds no password. */
public sealed interface Origin permits DatabaseUrl, Origin.Layout {
    /**
     * Rules, whose tables are read shard by shard.
     *
     * @param database the logical one; null to leave the choice to the run
     */
    record Layout(Rules rules, String title, @Nullable String database) implements Origin {
        @Override
        public String toString() {
            return title + (database == null ? "" : ", database " + database);
        }
    }
}
