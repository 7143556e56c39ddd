package io.shardline.migration.reshard;

import io.shardline.catalog.Jdbc;
import io.shardline.catalog.SourceTable;
import io.shardline.config.Rules;
import io.shardline.migration.table.ServerPools;
import java.sql.SQLException;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Tables that Shardline did not lay out, and the logical table that is to get their rows.
 *
 * @param database null if the rules have only one
 * @param schemas a name in which {@code *} stands for any text, as in {@code tables}
 */
public record SourcePattern(@Nullable String database, String table, String server, String schemas, String tables) {
    public static final String SYNTAX = "[DATABASE.]TABLE=SERVER:SCHEMA.TABLE";

    private static final Pattern FORM = Pattern.compile("(?:([^.=]+)\\.)?([^.=]+)=([^:]+):([^.]+)\\.([^.]+)");

    /** Empty unless the text has the {@link #SYNTAX}. */
    public static Optional<SourcePattern> parse(String text) {
        Matcher parts = FORM.matcher(text.strip());
        return parts.matches()
                ? Optional.of(new SourcePattern(
                        parts.group(1), parts.group(2), parts.group(3), parts.group(4), parts.group(5)))
                : Optional.empty();
    }

    List<SourceTable> resolve(Rules from, Rules to, ServerPools servers) throws SQLException {
        Set<String> databases = to.databases().keySet();
        if (database == null ? databases.size() != 1 : !databases.contains(database)) {
            throw new ReshardException(
                    "write the table of --source as DATABASE." + table + ", where DATABASE is one of " + databases);
        }
        if (!from.servers().containsKey(server) && !to.servers().containsKey(server)) {
            throw new ReshardException(
                    "--source names the server '" + server + "', which the rules lack; list it under 'servers'");
        }
        String logical = database == null ? databases.iterator().next() : database;
        List<SourceTable> found = servers
                .with(
                        server,
                        connection -> new Jdbc(connection)
                                .list(
                                        "SELECT table_schema, table_name FROM information_schema.tables"
                                                + " WHERE table_type = 'BASE TABLE' ORDER BY 1, 2",
                                        row -> new SourceTable(
                                                logical, table, server, row.getString(1), row.getString(2))))
                .stream()
                .filter(source -> matches(schemas, source.schema()) && matches(tables, source.table()))
                .toList();
        if (found.isEmpty()) {
            throw new ReshardException("server " + server + " has no table " + schemas + "." + tables
                    + " that its account in the rules may read");
        }
        return found;
    }

    private static boolean matches(String pattern, String name) {
        return name.matches(
                Stream.of(pattern.split("\\*+", -1)).map(Pattern::quote).collect(Collectors.joining(".*")));
    }
}
