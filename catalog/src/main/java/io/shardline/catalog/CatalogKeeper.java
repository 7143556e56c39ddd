package io.shardline.catalog;

import com.google.common.collect.Maps;
import io.shardline.config.DatabaseRule;
import io.shardline.config.Rules;
import io.shardline.config.RulesException;
import io.shardline.routing.lex.Tokens;
import io.shardline.routing.schema.Catalog;
import io.shardline.routing.schema.LogicalTable;
import io.shardline.routing.schema.PhysicalTable;
import java.sql.SQLException;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Keeps one proxy's knowledge of the servers current, and admits rules against it. Belongs to one thread. */
public final class CatalogKeeper implements AutoCloseable {
    private record Key(String server, Endpoint endpoint) {}

    /** All that a catalog is derived from. */
    private record Basis(Rules rules, List<ServerState> states, List<Boolean> up) {
        static Basis of(Rules rules, Servers servers) {
            return new Basis(
                    rules,
                    servers.states(),
                    servers.ruled().stream().map(Link::isUp).toList());
        }
    }

    private record Loaded(Basis basis, Catalog catalog) {}

    private static final Logger LOG = LoggerFactory.getLogger(CatalogKeeper.class);

    private final BiFunction<String, Endpoint, Link> linker;
    private final Map<Key, Link> links = new HashMap<>();
    private final Surveyor surveyor = new Surveyor();
    private final Set<TableName> claimed = new HashSet<>();
    private Map<TableName, String> problems = Map.of();
    private Map<TableName, String> unindexed = Map.of();
    private @Nullable Loaded loaded;
    private boolean settled = true;
    private boolean mayHaveFenced;
    private boolean liftFences;

    public CatalogKeeper() {
        this(Link::new);
    }

    private CatalogKeeper(BiFunction<String, Endpoint, Link> linker) {
        this.linker = linker;
    }

    /** For {@link #connect} and {@link #rehearse} in a process that is no proxy: none waits for it. */
    public static CatalogKeeper observer() {
        return new CatalogKeeper((server, endpoint) -> Link.observer(server, endpoint, Dialer.DIRECT));
    }

    /** Whether a server of these rules has changed since it was last read. One round trip to each server. */
    public boolean poll(Rules inForce) {
        settled &= !surveyor.adoptions().takeNews();
        Set<Link> changed = links.values().stream().filter(Link::poll).collect(Collectors.toSet());
        return linksOf(inForce).values().stream().anyMatch(changed::contains);
    }

    /** Tells the servers that the snapshot in force reflects all that the last {@link #poll} saw. */
    public void acknowledge() {
        links.values().forEach(Link::acknowledge);
    }

    /** False while a table is withheld for a reason that should pass by itself. */
    public boolean isSettled() {
        return settled;
    }

    /** The catalog under accepted rules. A server that is down counts as unchanged. */
    public Catalog load(Rules rules, Depth depth) {
        Servers servers = new Servers(
                linksOf(rules), List.of(), List.of(rules), depth instanceof Depth.Tables ? depth : Depth.Whole.CHANGES);
        servers.read(depth);
        if (depth != Depth.Whole.EVERYTHING
                && settled
                && loaded != null
                && loaded.basis().equals(Basis.of(rules, servers))) {
            return loaded.catalog();
        }
        try {
            Upkeep.Result result = new Upkeep(rules, servers, surveyor, liftFences).run();
            result.problems().forEach((table, reason) -> {
                if (!reason.equals(problems.get(table))) {
                    LOG.warn("Table {} cannot be served: {}", table, reason);
                }
            });
            result.unindexed().forEach((table, columns) -> {
                if (!columns.equals(unindexed.get(table))) {
                    LOG.warn(
                            "Table {} has no complete global index on {}; build it with `shardline reshard run`",
                            table,
                            columns);
                }
            });
            problems = result.problems();
            unindexed = result.unindexed();
            settled = result.settled();
            liftFences = false;
            loaded = new Loaded(Basis.of(rules, servers), result.catalog());
            return result.catalog();
        } catch (SQLException e) {
            throw new UnreachableException("the servers", UnreachableException.reason(e));
        }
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

    /** The keeper's own connections to those of the rules' servers that are up, by name; for brief queries. */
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

    /**
     * After {@link #connect}: checks that the rules find every existing row, and prepares the servers for them.
     *
     * @return false if it must be called again once the proxies, this one too, have polled and acknowledged
     * @throws RulesException if the rules must not take effect
     */
    public boolean admit(Rules rules, @Nullable Rules previous) {
        boolean admitted =
                rejecting(new Admission(rules, previous, serversOf(rules, previous), surveyor, problems)::run);
        mayHaveFenced |= !admitted;
        return admitted;
    }

    /** After {@link #connect}: throws what {@link #admit} would, or says what it would do. Writes nothing. */
    public List<String> rehearse(Rules rules, @Nullable Rules previous) {
        Map<TableName, String> known = previous == null ? Map.of() : problemsUnder(previous);
        return rejecting(new Admission(rules, previous, serversOf(rules, previous), surveyor, known)::rehearse);
    }

    private Map<TableName, String> problemsUnder(Rules previous) {
        try {
            return new Upkeep(previous, serversOf(previous, null), surveyor, false).foresee();
        } catch (SQLException | UnreachableException e) {
            // As for a proxy that starts now: the old addresses or passwords may no longer work.
            return Map.of();
        }
    }

    private static <T> T rejecting(Servers.Work<T> admission) {
        try {
            return admission.run();
        } catch (SQLException e) {
            throw new RulesException(
                    "the servers cannot be prepared for these rules: " + UnreachableException.reason(e), e);
        } catch (UnreachableException e) {
            throw e.toRejection();
        }
    }

    /**
     * Builds the missing global indexes of those of these tables that are empty.
     *
     * @return false if it must be called again once the proxies, this one too, have polled and acknowledged
     */
    public boolean completeIndexes(Rules rules, String database, List<String> tables) {
        Set<TableName> names = tables.stream()
                .map(table -> new TableName(database, table))
                .filter(unindexed::containsKey)
                .collect(Collectors.toSet());
        if (names.isEmpty()) {
            return true;
        }
        Servers servers = serversOf(rules, null);
        try {
            return servers.locked(() -> Relayout.forIndexes(names, servers, surveyor.survey(rules, servers, false))
                    .advance());
        } catch (SQLException | UnreachableException | RulesException e) {
            LOG.warn("Cannot build the global indexes of {}: {}", names, e.getMessage());
            return true;
        }
    }

    /** Null while another schema change runs on one of these tables. */
    public @Nullable ChangeClaim claim(Rules rules, List<LogicalTable> tables) {
        Servers servers = serversOf(rules, null);
        Map<TableName, Link> homes = new LinkedHashMap<>();
        tables.stream()
                .sorted(Comparator.comparing(LogicalTable::name))
                .forEach(table -> homes.put(
                        new TableName(table.database(), table.name()),
                        servers.named(table.physicalTables().get(0).shard().server())));
        ChangeClaim claim = new ChangeClaim(homes, claimed);
        boolean taken = false;
        try {
            taken = claim.take();
            return taken ? claim : null;
        } catch (SQLException e) {
            throw new UnreachableException("the servers", UnreachableException.reason(e));
        } finally {
            if (!taken) {
                // Nothing has been recorded, so nothing is to be settled.
                claim.end(ChangeClaim.Outcome.PARTIAL);
            }
        }
    }

    public PeriodKeeper periodKeeper(Supplier<Rules> inForce) {
        return new PeriodKeeper(this, inForce, surveyor);
    }

    /** Records a claimed change as begun. */
    public void begin(Rules rules, ChangeClaim claim, List<LogicalTable> tables, Tokens statement, String clock) {
        try {
            claim.begin(tables, statement, clock, new Holdings(serversOf(rules, null)));
        } catch (SQLException e) {
            throw new UnreachableException("the servers", UnreachableException.reason(e));
        }
    }

    /** Has the next {@link #load} lift the fences that work which was given up has left. */
    public void liftFences() {
        liftFences = true;
        settled = false;
    }

    /** Counts uncommitted rows too. */
    public boolean hasRows(Rules rules, List<PhysicalTable> tables) {
        Servers servers = serversOf(rules, null);
        try {
            Survey survey = surveyor.survey(rules, servers, false);
            return new Ledger(servers, survey)
                    .firstWithRows(
                            tables.stream().map(survey.holdings()::locate).toList())
                    .isPresent();
        } catch (SQLException e) {
            throw new UnreachableException("the servers", UnreachableException.reason(e));
        }
    }

    /** Ends an edit, accepted or not: lets go of other rules' servers, and of the tables that it withdrew. */
    public void settleOn(Rules rules) {
        Set<Link> kept = Set.copyOf(linksOf(rules).values());
        links.values().stream().filter(link -> !kept.contains(link)).forEach(Link::close);
        links.values().retainAll(kept);
        if (mayHaveFenced) {
            liftFences();
        }
        mayHaveFenced = false;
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

    private Map<String, Link> linksOf(Rules rules) {
        Map<String, Link> named = new LinkedHashMap<>();
        rules.servers()
                .forEach((name, server) -> named.put(
                        name,
                        links.computeIfAbsent(
                                new Key(name, Endpoint.primaryOf(server)), key -> linker.apply(name, key.endpoint()))));
        return named;
    }

    @Override
    public void close() {
        surveyor.adoptions().close();
        links.values().forEach(Link::close);
        links.clear();
    }
}
