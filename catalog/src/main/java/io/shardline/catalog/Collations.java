package io.shardline.catalog;

import io.shardline.routing.placement.Collation;
import java.io.UncheckedIOException;
import java.sql.SQLException;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * The weights of key columns' collations. They are learned once and stored in {@code _shardline.collations}, and the
 * stored ones always win, so that a server upgrade cannot move a row.
 */
final class Collations {
    private final Map<String, Collation> known = new HashMap<>();

    Map<String, Collation> get(Set<String> names, Servers servers) throws SQLException {
        Map<String, Collation> collations = new HashMap<>();
        for (String name : names) {
            Collation collation = known.get(name);
            if (collation == null) {
                collation = fetch(name, servers);
                known.put(name, collation);
            }
            collations.put(name, collation);
        }
        return collations;
    }

    private static Collation fetch(String name, Servers servers) throws SQLException {
        List<Link> up = servers.ruled().stream().filter(Link::isUp).toList();
        for (Link link : up) {
            ServerState state = link.state();
            if (state != null && !state.isBlank()) {
                List<byte[]> stored = link.jdbc()
                        .list("SELECT weights FROM _shardline.collations WHERE name = ?", row -> row.getBytes(1), name);
                if (!stored.isEmpty()) {
                    try {
                        return Collation.fromBytes(stored.get(0));
                    } catch (UncheckedIOException | IllegalArgumentException e) {
                        throw new SQLException(link + " holds " + name + ": " + e.getMessage(), e);
                    }
                }
            }
        }
        if (up.isEmpty()) {
            throw servers.ruled().iterator().next().unreachable();
        }
        Collation.Builder builder = Collation.builder(name);
        up.get(0).jdbc().forEach(builder.query(), row -> builder.add(row.getInt(1), row.getBytes(2)));
        return builder.build();
    }

    static void store(Jdbc jdbc, Collection<Collation> collations) throws SQLException {
        List<String> stored = jdbc.list("SELECT name FROM _shardline.collations", row -> row.getString(1));
        for (Collation collation : collations) {
            if (!stored.contains(collation.name())) {
                jdbc.execute(
                        "INSERT INTO _shardline.collations (name, weights) VALUES (?, ?)",
                        collation.name(),
                        collation.toBytes());
            }
        }
    }
}
