package io.shardline.catalog;

import io.shardline.config.DatabaseRule;
import io.shardline.config.Rules;
import io.shardline.config.RulesException;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.function.Function;
import java.util.stream.Stream;

/** The servers that one piece of work concerns, as last read: those of the rules, then those that an edit drops. */
final class Servers {
    private static final String LOCK = "shardline:catalog";
    private static final int LOCK_WAIT_SECONDS = 10;

    interface Work<T> {
        T run() throws SQLException;
    }

    private final Map<String, Link> byName;
    private final List<Link> all;
    private final Depth rereading;
    private final Map<String, Set<String>> schemasByServer = new HashMap<>();

    /** @param rereading how far the readings go that the work itself calls for */
    Servers(Map<String, Link> byName, List<Link> dropped, List<Rules> concerned, Depth rereading) {
        this.rereading = rereading;
        this.byName = byName;
        this.all = Stream.concat(byName.values().stream(), dropped.stream()).toList();
        concerned.stream()
                .flatMap(rules -> rules.databases().values().stream())
                .flatMap(database -> database.shards().values().stream())
                .forEach(shard -> include(shard.server(), shard.schema()));
    }

    void include(String server, String schema) {
        schemasByServer.computeIfAbsent(server, name -> new HashSet<>()).add(schema);
    }

    void reread() {
        read(rereading);
    }

    void read(Depth depth) {
        all.forEach(link -> link.read(schemasByServer.getOrDefault(link.server(), Set.of()), depth));
    }

    Link named(String server) {
        return Objects.requireNonNull(byName.get(server), server);
    }

    /** The servers of the rules. */
    Collection<Link> ruled() {
        return byName.values();
    }

    /** One link for each server that has been read, by its id. An edit may reach one server by two addresses. */
    Map<String, Link> byId() {
        Map<String, Link> links = new LinkedHashMap<>();
        for (Link link : all) {
            ServerState state = link.state();
            if (state != null) {
                links.putIfAbsent(state.id(), link);
            }
        }
        return links;
    }

    List<ServerState> states() {
        return byId().values().stream()
                .map(link -> Objects.requireNonNull(link.state()))
                .toList();
    }

    boolean isUp(String serverId) {
        Link link = byId().get(serverId);
        return link != null && link.isUp();
    }

    Jdbc holding(Location location) {
        Link link = byId().get(location.serverId());
        if (link != null) {
            return link.jdbc();
        }
        Link namesake = byName.get(location.server());
        throw namesake != null && namesake.state() == null
                ? namesake.unreachable()
                : new UnreachableException(
                        "the server that is recorded as holding " + location,
                        "it is at none of the rules' addresses; restore its address");
    }

    /** One for each server that these lie on. */
    Collection<Jdbc> holders(List<Location> locations) {
        Map<String, Jdbc> holders = new LinkedHashMap<>();
        locations.forEach(location -> holders.computeIfAbsent(location.serverId(), id -> holding(location)));
        return holders.values();
    }

    Jdbc withId(String serverId) {
        return Objects.requireNonNull(byId().get(serverId), serverId).jdbc();
    }

    /** Makes every proxy read this server's records again. */
    void announceRecords(String serverId) throws SQLException {
        Objects.requireNonNull(byId().get(serverId), serverId).announceRecords();
    }

    /** Gives blank servers their {@code _shardline} schema, and creates the shards' schemas that are missing.
     *
     * @param collations by database: the one that it has had, for when none of its schemas exists
     */
    void initialise(Rules rules, Function<String, Optional<String>> collations) throws SQLException {
        for (Link link : ruled()) {
            ServerState state = link.state();
            if (state != null && state.isBlank()) {
                ShardlineSchema.create(link.jdbc(), link.server(), state.id());
            }
        }
        for (DatabaseRule database : rules.databases().values()) {
            ShardSchemas.createMissing(database, this, collations.apply(database.name()));
        }
    }

    /** Runs work while no other proxy changes what these servers record, on a reading taken after the lock. */
    <T> T locked(Work<T> work) throws SQLException {
        String attempt = "shardline:attempt:" + UUID.randomUUID();
        List<Link> held = new ArrayList<>();
        try {
            for (Link link : byId().values().stream()
                    .filter(Link::isUp)
                    .sorted(Comparator.comparing(Link::server))
                    .toList()) {
                held.add(link);
                if (link.jdbc().number("SELECT GET_LOCK(?, 0)", attempt) != 1) {
                    throw new RulesException(
                            link
                                    + " is also listed under another name; list each server once, and put several shards on it");
                }
                if (link.jdbc().number("SELECT GET_LOCK(?, ?)", LOCK, LOCK_WAIT_SECONDS) != 1) {
                    throw new UnreachableException(link.toString(), "another proxy holds the lock '" + LOCK + "'");
                }
            }
            reread();
            return work.run();
        } finally {
            for (Link link : held) {
                release(link, attempt);
            }
        }
    }

    private static void release(Link link, String attempt) {
        try {
            if (link.isUp()) {
                link.jdbc().execute("DO RELEASE_LOCK(?), RELEASE_LOCK(?)", LOCK, attempt);
            }
        } catch (SQLException e) {
            link.lose(e);
        }
    }
}
