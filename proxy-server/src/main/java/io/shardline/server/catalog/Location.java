package io.shardline.server.catalog;

import io.shardline.routing.lex.SqlText;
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
    /** Reads what {@link #encode} wrote. */
    static Location decode(String line) {
        List<String> fields = Stream.of(line.split(" ", -1))
                .map(field -> URLDecoder.decode(field, StandardCharsets.UTF_8))
                .toList();
        return new Location(fields.get(0), fields.get(1), fields.get(2), fields.get(3));
    }

    String encode() {
        return Stream.of(server, serverId, schema, table)
                .map(field -> URLEncoder.encode(field, StandardCharsets.UTF_8))
                .collect(Collectors.joining(" "));
    }

    String sql() {
        return SqlText.quoteName(schema) + "." + SqlText.quoteName(table);
    }

    @Override
    public String toString() {
        return schema + "." + table + " on " + server;
    }
}
