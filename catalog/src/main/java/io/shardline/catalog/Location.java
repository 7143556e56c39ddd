package io.shardline.catalog;

import io.shardline.routing.lex.SqlText;
import io.shardline.routing.schema.Shard;
import java.net.URLDecoder;
import java.net.URLEncoder;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * A physical table.
 *
 * @param serverId tells the server from a blank or foreign one that was given its name
 */
record Location(String server, String serverId, String schema, String table) {
    /** Reads what {@link #encodeAll} wrote. */
    static List<Location> decodeAll(String lines) {
        return lines.lines()
                .map(Location::decodeFields)
                .map(fields -> new Location(fields.get(0), fields.get(1), fields.get(2), fields.get(3)))
                .toList();
    }

    static String encodeAll(List<Location> locations) {
        return locations.stream().map(Location::encode).collect(Collectors.joining("\n"));
    }

    String encode() {
        return encodeFields(List.of(server, serverId, schema, table));
    }

    /** Any names, as one line. */
    static String encodeFields(List<String> fields) {
        return fields.stream()
                .map(field -> URLEncoder.encode(field, StandardCharsets.UTF_8))
                .collect(Collectors.joining(" "));
    }

    static List<String> decodeFields(String line) {
        return Stream.of(line.split(" ", -1))
                .map(field -> URLDecoder.decode(field, StandardCharsets.UTF_8))
                .toList();
    }

    Location named(String other) {
        return new Location(server, serverId, schema, other);
    }

    boolean isIn(Shard shard) {
        return server.equals(shard.server()) && schema.equals(shard.schema());
    }

    boolean isBeside(Location other) {
        return serverId.equals(other.serverId) && schema.equals(other.schema);
    }

    String sql() {
        return SqlText.quoteName(schema) + "." + SqlText.quoteName(table);
    }

    @Override
    public String toString() {
        return schema + "." + table + " on " + server;
    }
}
