package io.shardline.catalog;

import com.google.common.collect.Maps;
import io.shardline.config.DatabaseRule;
import io.shardline.config.Rules;
import io.shardline.config.RulesException;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** A {@link CatalogKeeper}'s connections, one to each primary that some rules name. Belongs to the keeper's thread. */
public final class ServerLinks {
    private record Key(String server, Endpoint endpoint) {}

    private final BiFunction<String, Endpoint, Link> linker;
    private final Map<Key, Link> links = new HashMap<>();

    ServerLinks(BiFunction<String, Endpoint, Link> linker) {
        this.linker = linker;
    }

    /**
     * Connects to the servers of rules that are about to be admitted or resumed, and reads them.
     *
     * @param previous rules that were accepted before: a server may be down if nothing about it has to be checked
     * @throws RulesException if a server that is needed is down, or is not the one that the rules take it for
     */
    public void connect(Rules rules, @Nullable Rules previous) {
        Set<Link> opened = Set.copyOf(links.values());
        Servers servers = serversOf(rules, previous);
        Set<Link> unchanged =
                previous == null ? Set.of() : Set.copyOf(linksOf(previous).values());
        links.values().stream()
                .filter(link -> !opened.contains(link) || !unchanged.contains(link))
                .forEach(Link::awaitConnection);
        servers.reread();
        for (Link link : servers.ruled()) {
            boolean known = link.state() != null;
            boolean dispensable = previous != null
                    && unchanged.contains(link)
                    && (known
                            || (!link.foundWrongServer()
                                    && databasesOn(link.server(), rules).equals(databasesOn(link.server(), previous))));
            if (!link.isUp() && !dispensable) {
                throw link.unreachable().toRejection();
            }
        }
        if (servers.ruled().stream().allMatch(link -> link.state() == null)) {
            throw servers.ruled().iterator().next().unreachable().toRejection();
        }
        if (previous != null) {
            checkDroppedServers(rules, previous, servers);
        }
    }

    /** What lies on a server that was never read is unknown, unless a promoted replica has taken its place. */
    private void checkDroppedServers(Rules rules, Rules previous, Servers servers) {
        for (Link old : linksOf(previous).values()) {
            Link successor = rules.servers().containsKey(old.server()) ? servers.named(old.server()) : null;
            ServerState taken = successor == null ? null : successor.state();
            boolean succeeded = old.equals(successor) || (taken != null && !taken.isBlank());
            if (old.state() == null
                    && !succeeded
                    && !databasesOn(old.server(), previous).isEmpty()) {
                throw new RulesException(
                        "the rules give up " + old + ", which may hold rows and cannot be asked: " + old.whyDown()
                                + ". If it is gone for good, delete the last accepted rules (see docs/storage.md)");
            }
        }
    }

    private static List<DatabaseRule> databasesOn(String server, Rules rules) {
        return rules.databases().values().stream()
                .filter(database -> database.shards().values().stream()
                        .anyMatch(shard -> shard.server().equals(server)))
                .toList();
    }

    /** The connections to those of the rules' servers that are up, by name; for brief queries. */
    public Map<String, Jdbc> connected(Rules rules) {
        return new LinkedHashMap<>(Maps.transformValues(Maps.filterValues(linksOf(rules), Link::isUp), Link::jdbc));
    }

    /** By server name, for those of the rules that have been read. */
    public Map<String, ServerSettings> settings(Rules rules) {
        Map<String, ServerSettings> settings = new LinkedHashMap<>();
        linksOf(rules).forEach((name, link) -> {
            ServerState state = link.state();
            if (state != null) {
                settings.put(name, state.settings());
            }
        });
        return settings;
    }

    /** Of those of the rules' servers that have been read. */
    public List<ServerZones> zones(Rules rules) {
        return serversOf(rules, null).states().stream().map(ServerState::zones).toList();
    }

    /** Throws {@link RulesException} if a server that these accepted rules used has been replaced by a blank one. */
    public void requireInitialised(Rules rules) {
        for (Link link : linksOf(rules).values()) {
            ServerState state = link.state();
            if (state != null && state.isBlank()) {
                throw new RulesException(
                        link + " has no _shardline schema, so it is not the server that these rules used");
            }
        }
    }

    /** Waits for one attempt to remake each connection to the rules' servers that has been lost. */
    public void reconnect(Rules rules) {
        linksOf(rules).values().forEach(Link::reconnect);
    }

    /** Throws {@link UnreachableException} unless these servers of the rules answer. */
    public void requireUp(Rules rules, Set<String> serverNames) {
        linksOf(rules).forEach((name, link) -> {
            if (serverNames.contains(name) && !link.awaitConnection()) {
                throw link.unreachable();
            }
        });
    }

    /** Makes every proxy read these servers again. One that is down is read when it comes back. */
    public void announceChange(Rules rules, Set<String> serverNames, Depth extent) {
        linksOf(rules).forEach((name, link) -> {
            try {
                if (!serverNames.contains(name) || !link.awaitConnection()) {
                    return;
                }
                if (extent instanceof Depth.Tables changed) {
                    link.announce(changed.on(name));
                } else {
                    ShardlineSchema.advanceGeneration(link.jdbc());
                }
            } catch (SQLException e) {
                link.lose(e);
            }
        });
    }

    /** Whether every other proxy has acknowledged the present generation of those of these servers that are up. */
    public boolean othersAreCurrent(Rules rules, Set<String> serverNames) {
        return linksOf(rules).values().stream()
                .filter(link -> serverNames.contains(link.server()))
                .allMatch(Link::othersAreCurrent);
    }

    Servers serversOf(Rules rules, @Nullable Rules previous) {
        Map<String, Link> ruled = linksOf(rules);
        if (previous == null) {
            return new Servers(ruled, List.of(), List.of(rules), Depth.Whole.CHANGES);
        }
        List<Link> dropped = linksOf(previous).values().stream()
                .filter(link -> !ruled.containsValue(link))
                .toList();
        return new Servers(ruled, dropped, List.of(rules, previous), Depth.Whole.CHANGES);
    }

    Map<String, Link> linksOf(Rules rules) {
        Map<String, Link> named = new LinkedHashMap<>();
        rules.servers()
                .forEach((name, server) -> named.put(
                        name,
                        links.computeIfAbsent(
                                new Key(name, Endpoint.primaryOf(server)), key -> linker.apply(name, key.endpoint()))));
        return named;
    }

    /** Asks all servers, and tells whether one of these rules has changed. */
    boolean poll(Rules rules) {
        Set<Link> changed = links.values().stream().filter(Link::poll).collect(Collectors.toSet());
        return linksOf(rules).values().stream().anyMatch(changed::contains);
    }

    void acknowledge() {
        links.values().forEach(Link::acknowledge);
    }

    void keepOnly(Rules rules) {
        Set<Link> kept = Set.copyOf(linksOf(rules).values());
        links.values().stream().filter(link -> !kept.contains(link)).forEach(Link::close);
        links.values().retainAll(kept);
    }

    void close() {
        links.values().forEach(Link::close);
        links.clear();
    }
}
