package io.shardline.routing.plan;

import io.shardline.config.UserRule;
import io.shardline.protocol.CharacterSet;
import io.shardline.routing.lex.Dialect;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** The session state that a plan may depend on. It is part of the plan cache's key, so its hash is computed once. */
public final class PlanContext {
    private final UserRule user;
    private final @Nullable String database;
    private final Dialect dialect;
    private final String connectionCollation;
    private final @Nullable CharacterSet results;
    private final int hash;

    public PlanContext(
            UserRule user,
            @Nullable String database,
            Dialect dialect,
            String connectionCollation,
            @Nullable CharacterSet results) {
        this.user = user;
        this.database = database;
        this.dialect = dialect;
        this.connectionCollation = connectionCollation;
        this.results = results;
        this.hash = Objects.hash(user.name(), database, dialect, connectionCollation, results);
    }

    public UserRule user() {
        return user;
    }

    /** The current logical database, or null if none is selected. */
    public @Nullable String database() {
        return database;
    }

    public Dialect dialect() {
        return dialect;
    }

    public String connectionCollation() {
        return connectionCollation;
    }

    /** Null stands for character_set_results = NULL. */
    public @Nullable CharacterSet results() {
        return results;
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return this == other
                || (other instanceof PlanContext that
                        && hash == that.hash
                        && results == that.results
                        && Objects.equals(database, that.database)
                        && connectionCollation.equals(that.connectionCollation)
                        && dialect.equals(that.dialect)
                        && user.equals(that.user));
    }

    @Override
    public int hashCode() {
        return hash;
    }
}
