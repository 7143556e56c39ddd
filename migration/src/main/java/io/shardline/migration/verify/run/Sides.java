package io.shardline.migration.verify.run;

import io.shardline.catalog.Endpoint;
import io.shardline.catalog.Jdbc;
import io.shardline.catalog.LiveCatalog;
import io.shardline.migration.table.ConnectionGuard;
import io.shardline.migration.table.ServerPools;
import io.shardline.migration.verify.Settle;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Reaches the servers of a run, and finds their databases. */
final class Sides implements AutoCloseable {
    private static final String SOURCE = "the source";
    private static final String TARGET = "the target";

    private final @Nullable Origin source;
    private final Origin target;
    private final ServerPools servers;

    Sides(@Nullable Origin source, Origin target) {
        this.source = source;
        this.target = target;
        Map<String, List<Endpoint>> nodes = new HashMap<>(nodes(target, TARGET));
        if (source != null) {
            nodes.putAll(nodes(source, SOURCE));
        }
        this.servers = new ServerPools(nodes, ConnectionGuard.NONE);
    }

    private Map<String, List<Endpoint>> nodes(Origin origin, String side) {
        if (origin instanceof DatabaseUrl url) {
            return Map.of(side, List.of(url.endpoint()));
        }
        return ((Origin.Layout) origin)
                .rules().servers().entrySet().stream()
                        .collect(Collectors.toMap(
                                server -> server.getKey() + suffix(side), server -> Endpoint.allOf(server.getValue())));
    }

    /** Two sets of rules can give one name to two servers. */
    private String suffix(String side) {
        return source instanceof Origin.Layout && target instanceof Origin.Layout ? " of " + side : "";
    }

    ServerPools servers() {
        return servers;
    }

    /** Null where a layout is checked against itself. */
    @Nullable
    Tables source() throws SQLException {
        return source == null ? null : tables(source, SOURCE, target).get(0);
    }

    /** Several only where a layout is checked against itself. */
    List<Tables> targets() throws SQLException {
        return tables(target, TARGET, source);
    }

    private List<Tables> tables(Origin origin, String side, @Nullable Origin other) throws SQLException {
        if (origin instanceof DatabaseUrl url) {
            try {
                return List.of(new PlainTables(servers, side, url.database()));
            } catch (SQLException e) {
                Throwable cause = e.getCause() instanceof SQLException ? e.getCause() : e;
                throw new VerifyException("Cannot read " + side + " " + url + ": " + cause.getMessage());
            }
        }
        Origin.Layout layout = (Origin.Layout) origin;
        Set<String> chosen = databases(layout, other);
        return LiveCatalog.topology(layout.rules()).databases().stream()
                .filter(database -> chosen.contains(database.name()))
                .<Tables>map(database -> new RuledTables(database, suffix(side), servers))
                .toList();
    }

    private static Set<String> databases(Origin.Layout layout, @Nullable Origin other) {
        Set<String> all = layout.rules().databases().keySet();
        String name = layout.database();
        if (name == null && (other == null || all.size() == 1)) {
            return all;
        }
        if (name == null && other instanceof DatabaseUrl url) {
            name = url.database();
        }
        if (name == null || !all.contains(name)) {
            throw new VerifyException("Choose one of the rules' databases with --database: " + String.join(", ", all));
        }
        return Set.of(name);
    }

    Settle settle() {
        return source instanceof DatabaseUrl && target instanceof DatabaseUrl
                ? Replication.between(servers, SOURCE, TARGET)
                        .<Settle>map(replication -> replication)
                        .orElse(Settle.BY_TIME)
                : Settle.BY_TIME;
    }

    /** Refuses a repair that would reach the source, as far as that can be seen. */
    void requireSeparate() throws SQLException {
        if (source instanceof DatabaseUrl from && target instanceof DatabaseUrl to) {
            if (from.database().equals(to.database())
                    && Replication.between(servers, TARGET, SOURCE).isPresent()
                    && Replication.between(servers, SOURCE, TARGET).isEmpty()) {
                throw new VerifyException("The source is a replica of the target, so a repair would change it too;"
                        + " swap --source and --target");
            }
            PlainTables left = new PlainTables(servers, SOURCE, from.database());
            PlainTables right = new PlainTables(servers, TARGET, to.database());
            left.requireNoShardOf(right);
            right.requireNoShardOf(left);
        } else if (source != null) {
            Set<Schema> written = schemas(target, TARGET, source);
            for (Schema read : schemas(source, SOURCE, target)) {
                for (Schema other : written) {
                    if (read.name().equals(other.name()) && identity(read).equals(identity(other))) {
                        throw new VerifyException(
                                "The source and the target share a schema, so a repair would change the source");
                    }
                }
            }
        }
    }

    private record Schema(String server, String name) {}

    private Set<Schema> schemas(Origin origin, String side, Origin other) {
        if (origin instanceof DatabaseUrl url) {
            return Set.of(new Schema(side, url.database()));
        }
        Origin.Layout layout = (Origin.Layout) origin;
        return databases(layout, other).stream()
                .flatMap(name ->
                        Objects.requireNonNull(layout.rules().databases().get(name)).shards().values().stream())
                .map(shard -> new Schema(shard.server() + suffix(side), shard.schema()))
                .collect(Collectors.toSet());
    }

    /** One server can have many addresses. */
    private List<String> identity(Schema schema) throws SQLException {
        return servers.with(
                schema.server(),
                connection -> new Jdbc(connection)
                        .list(
                                "SELECT CONCAT_WS(' ', @@hostname, @@port, @@server_id, @@datadir)",
                                row -> row.getString(1)));
    }

    @Override
    public void close() {
        servers.close();
    }
}
