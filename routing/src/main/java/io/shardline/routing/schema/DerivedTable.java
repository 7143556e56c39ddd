package io.shardline.routing.schema;

import com.google.common.collect.Lists;
import io.shardline.config.BuildName;
import io.shardline.config.DerivedRule;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A derived table. Its rows lie in builds, which are logical tables that only the maintainer can name. Its own name
 * stands for the last build that is complete.
 *
 * @param builds those that exist, the oldest first
 */
public record DerivedTable(String database, DerivedRule rule, List<Build> builds) {
    /** The mark is null only if the table was made by hand. */
    public record Build(
            int number, LogicalTable table, @Nullable BuildMark mark) {
        public boolean isComplete() {
            return mark != null && mark.complete();
        }
    }

    public String name() {
        return rule.name();
    }

    /** The build that clients read; null until one is complete. */
    public @Nullable Build serving() {
        return Lists.reverse(builds).stream()
                .filter(Build::isComplete)
                .findFirst()
                .orElse(null);
    }

    public BuildName nextBuild() {
        return new BuildName(
                name(), builds.isEmpty() ? 1 : builds.get(builds.size() - 1).number() + 1);
    }

    @Override
    public String toString() {
        return database + "." + name();
    }
}
