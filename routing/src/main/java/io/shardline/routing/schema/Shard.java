package io.shardline.routing.schema;

import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** One schema on one server, holding a part of a logical database. */
public final class Shard {
    private final String database;
    private final String name;
    private final String server;
    private final String schema;
    private final Map<String, String> logicalNames;
    private final int hash;

    public Shard(String database, String name, String server, String schema) {
        this(database, name, server, schema, Map.of());
    }

    /** @param logicalNames by physical table; its database fills it before the shard is used */
    Shard(String database, String name, String server, String schema, Map<String, String> logicalNames) {
        this.logicalNames = logicalNames;
        this.database = database;
        this.name = name;
        this.server = server;
        this.schema = schema;
        this.hash = Objects.hash(database, name, server, schema);
    }

    /** The logical database. */
    public String database() {
        return database;
    }

    public String name() {
        return name;
    }

    public String server() {
        return server;
    }

    public String schema() {
        return schema;
    }

    /** The table that a physical table belongs to; any other name is given back. */
    public String logicalName(String physicalName) {
        return logicalNames.getOrDefault(physicalName, physicalName);
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other == this
                || (other instanceof Shard that
                        && name.equals(that.name)
                        && database.equals(that.database)
                        && server.equals(that.server)
                        && schema.equals(that.schema));
    }

    @Override
    public int hashCode() {
        return hash;
    }

    @Override
    public String toString() {
        return name;
    }
}
