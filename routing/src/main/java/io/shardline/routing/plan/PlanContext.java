package io.shardline.routing.plan;

import io.shardline.config.UserRule;
import io.shardline.protocol.CharacterSet;
import io.shardline.routing.lex.Dialect;
import io.shardline.routing.schema.LogicalTable;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** The session state that a plan may depend on. It is part of the plan cache's key, so its hash is computed once. */
public final class PlanContext {
    private final UserRule user;
    private final @Nullable String database;
    private final Dialect dialect;
    private final String connectionCollation;
    private final @Nullable CharacterSet results;
    private final List<LogicalTable> temporaryTables;
    private final int hash;

    public PlanContext(
            UserRule user,
            @Nullable String database,
            Dialect dialect,
            String connectionCollation,
            @Nullable CharacterSet results) {
        this(user, database, dialect, connectionCollation, results, List.of());
    }

    public PlanContext(
            UserRule user,
            @Nullable String database,
            Dialect dialect,
            String connectionCollation,
            @Nullable CharacterSet results,
            List<LogicalTable> temporaryTables) {
        this.temporaryTables = temporaryTables;
        this.user = user;
        this.database = database;
        this.dialect = dialect;
        this.connectionCollation = connectionCollation;
        this.results = results;
        this.hash = Objects.hash(user.name(), database, dialect, connectionCollation, results, temporaryTables);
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

    /** The session's temporary table of this name, which hides any other. A null database means the current one. */
    public @Nullable LogicalTable temporaryTable(@Nullable String inDatabase, String name) {
        for (LogicalTable table : temporaryTables) {
            if (table.name().equals(name) && table.database().equals(inDatabase != null ? inDatabase : database)) {
                return table;
            }
        }
        return null;
    }

    public List<LogicalTable> temporaryTables() {
        return temporaryTables;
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
                        && user.equals(that.user)
                        && temporaryTables.equals(that.temporaryTables));
    }

    @Override
    public int hashCode() {
        return hash;
    }
}
