package io.shardline.config;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Reads the entries of {@code databases}, no two of whose shards may share a schema. */
final class DatabaseReader {
    private final Set<String> servers;
    private final boolean hasRedis;
    private final Map<List<String>, String> shardsBySchema = new HashMap<>();

    DatabaseReader(Set<String> servers, boolean hasRedis) {
        this.hasRedis = hasRedis;
        this.servers = servers;
    }

    DatabaseRule read(String name, YamlValue value) {
        Names.schema(name, value);
        YamlMapping database = value.mapping("shards", "default-shard", "layouts", "tables");
        Map<String, ShardRule> shards =
                database.required("shards").mapping().oneOrMore((shard, entry) -> shard(name, shard, entry));
        String defaultShard = shards.size() == 1 && !database.has("default-shard")
                ? shards.keySet().iterator().next()
                : database.required("default-shard").reference("shard", shards.keySet());
        Map<String, LayoutRule> layouts = database.unlessBlank("layouts")
                .map(section -> section.mapping().each(new LayoutReader(shards.keySet())::read))
                .orElse(Map.of());
        TableReader reader = new TableReader(layouts, hasRedis);
        Map<String, TableRule> tables = database.unlessBlank("tables")
                .map(section -> reader.readAll(section.mapping()))
                .orElse(Map.of());
        return new DatabaseRule(name, shards, defaultShard, layouts, tables, reader.derived(), reader.quality());
    }

    private ShardRule shard(String database, String name, YamlValue value) {
        YamlMapping shard = value.mapping("server", "schema");
        String server = shard.required("server").reference("server", servers);
        YamlValue schemaValue = shard.required("schema");
        String schema = Names.schema(schemaValue.text(), schemaValue);
        String other = shardsBySchema.put(List.of(server, Names.folded(schema)), name + " of " + database);
        if (other != null) {
            throw schemaValue.error("schema " + schemaValue.quoted() + " on " + server + " already holds shard " + other
                    + "; give each shard a schema of its own");
        }
        return new ShardRule(Names.label(name, value), server, schema);
    }
}
