package io.shardline.catalog;

import io.shardline.config.Rules;
import io.shardline.config.RulesException;
import io.shardline.routing.lex.Tokens;
import io.shardline.routing.schema.Catalog;
import io.shardline.routing.schema.LogicalTable;
import io.shardline.routing.schema.PhysicalTable;
import java.sql.SQLException;
import java.util.Comparator;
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

    private final ServerLinks links;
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
        this.links = new ServerLinks(linker);
    }

    /** For {@link ServerLinks#connect} and {@link #rehearse} in a process that is no proxy: none waits for it. */
    public static CatalogKeeper observer() {
        return new CatalogKeeper((server, endpoint) -> Link.observer(server, endpoint, Dialer.DIRECT));
    }

    public ServerLinks links() {
        return links;
    }

    /** Whether a server of these rules has changed since it was last read. One round trip to each server. */
    public boolean poll(Rules inForce) {
        settled &= !surveyor.adoptions().takeNews();
        return links.poll(inForce);
    }

    /** Tells the servers that the snapshot in force reflects all that the last {@link #poll} saw. */
    public void acknowledge() {
        links.acknowledge();
    }

    /** False while a table is withheld for a reason that should pass by itself. */
    public boolean isSettled() {
        return settled;
    }

    /** The catalog under accepted rules. A server that is down counts as unchanged. */
    public Catalog load(Rules rules, Depth depth) {
        Servers servers = new Servers(
                links.linksOf(rules),
                List.of(),
                List.of(rules),
                depth instanceof Depth.Tables ? depth : Depth.Whole.CHANGES);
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
     * After {@link ServerLinks#connect}: checks that the rules find every existing row, and prepares the servers for them.
     *
     * @return false if it must be called again once the proxies, this one too, have polled and acknowledged
     * @throws RulesException if the rules must not take effect
     */
    public boolean admit(Rules rules, @Nullable Rules previous) {
        boolean admitted =
                rejecting(new Admission(rules, previous, links.serversOf(rules, previous), surveyor, problems)::run);
        mayHaveFenced |= !admitted;
        return admitted;
    }

    /** After {@link ServerLinks#connect}: throws what {@link #admit} would, or says what it would do. Writes nothing. */
    public List<String> rehearse(Rules rules, @Nullable Rules previous) {
        Map<TableName, String> known = previous == null ? Map.of() : problemsUnder(previous);
        return rejecting(new Admission(rules, previous, links.serversOf(rules, previous), surveyor, known)::rehearse);
    }

    private Map<TableName, String> problemsUnder(Rules previous) {
        try {
            return new Upkeep(previous, links.serversOf(previous, null), surveyor, false).foresee();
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
        Servers servers = links.serversOf(rules, null);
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
        Servers servers = links.serversOf(rules, null);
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
            claim.begin(tables, statement, clock, new Holdings(links.serversOf(rules, null)));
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
        Servers servers = links.serversOf(rules, null);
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
        links.keepOnly(rules);
        if (mayHaveFenced) {
            liftFences();
        }
        mayHaveFenced = false;
    }

    @Override
    public void close() {
        surveyor.adoptions().close();
        links.close();
    }
}
