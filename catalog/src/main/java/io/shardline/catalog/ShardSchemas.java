package io.shardline.catalog;

import io.shardline.config.DatabaseRule;
import io.shardline.config.RulesException;
import io.shardline.config.ShardRule;
import io.shardline.config.TableGrid;
import io.shardline.routing.lex.SqlText;
import java.sql.SQLException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The schemas of the shards. Those of one database share a collation, so that a new table gets the same on all. */
final class ShardSchemas {
    private ShardSchemas() {}

    static void check(DatabaseRule database, Servers servers) {
        Map<String, ShardRule> shardsByCollation = new LinkedHashMap<>();
        for (ShardRule shard : database.shards().values()) {
            collation(shard, servers).ifPresent(collation -> shardsByCollation.putIfAbsent(collation, shard));
            ServerState state = servers.named(shard.server()).state();
            if (state != null && state.settings().foldsTableNames()) {
                Stream.of(
                                Stream.of(shard.schema()),
                                database.tables().keySet().stream(),
                                database.layouts().values().stream()
                                        .filter(layout -> layout.scheme().names() != null)
                                        .map(layout -> new TableGrid(layout)
                                                .names("{table}")
                                                .get(0)))
                        .flatMap(names -> names)
                        .filter(name -> !name.equals(name.toLowerCase(Locale.ROOT)))
                        .findFirst()
                        .ifPresent(name -> {
                            throw new RulesException("server " + shard.server()
                                    + " has lower_case_table_names set; write '" + name + "' in lower case");
                        });
            }
        }
        if (shardsByCollation.size() > 1) {
            throw new RulesException(
                    "the schemas of database " + database.name() + " differ in their default collation ("
                            + shardsByCollation.entrySet().stream()
                                    .map(entry -> entry.getValue().schema() + " on "
                                            + entry.getValue().server() + " has " + entry.getKey())
                                    .collect(Collectors.joining(", "))
                            + "); make them agree with ALTER DATABASE on the servers");
        }
    }

    /** Of the servers that have been read. */
    static List<ShardRule> missing(DatabaseRule database, Servers servers) {
        return database.shards().values().stream()
                .filter(shard -> servers.named(shard.server()).state() != null
                        && collation(shard, servers).isEmpty())
                .toList();
    }

    static void createMissing(DatabaseRule database, Servers servers, Optional<String> former) throws SQLException {
        Optional<String> existing = database.shards().values().stream()
                .flatMap(shard -> collation(shard, servers).stream())
                .findFirst()
                .or(() -> former);
        for (ShardRule shard : missing(database, servers)) {
            String collation =
                    existing.orElseGet(() -> servers.states().get(0).settings().collation());
            servers.named(shard.server())
                    .jdbc()
                    .execute("CREATE SCHEMA IF NOT EXISTS " + SqlText.quoteName(shard.schema()) + " COLLATE "
                            + SqlText.quoteName(collation));
        }
    }

    private static Optional<String> collation(ShardRule shard, Servers servers) {
        return Optional.ofNullable(servers.named(shard.server()).state())
                .map(state -> state.schemas().get(shard.schema()))
                .map(SchemaListing::collation);
    }
}
