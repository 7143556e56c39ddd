package io.shardline.server.control;

import io.shardline.catalog.CatalogKeeper;
import io.shardline.catalog.ChangeClaim;
import io.shardline.catalog.Depth;
import io.shardline.protocol.ErrorCode;
import io.shardline.routing.lex.Tokens;
import io.shardline.routing.plan.Route;
import io.shardline.routing.plan.ShardStatement;
import io.shardline.routing.schema.Drift;
import io.shardline.routing.schema.GlobalIndex;
import io.shardline.routing.schema.LogicalDatabase;
import io.shardline.routing.schema.LogicalTable;
import io.shardline.routing.schema.PhysicalTable;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** What the control thread does before and after one DDL statement, in the order of the methods. */
final class DdlSteps {
    private final Route.Ddl ddl;
    private final CatalogKeeper keeper;
    private final RulesInForce inForce;
    private final Set<String> servers;
    private final Depth extent;
    private boolean fenced;

    DdlSteps(Route.Ddl ddl, CatalogKeeper keeper, RulesInForce inForce) {
        this.ddl = ddl;
        this.keeper = keeper;
        this.inForce = inForce;
        this.servers = ddl.statements().stream()
                .map(statement -> statement.shard().server())
                .collect(Collectors.toSet());
        // One that changes no table changes a stored program or a schema.
        this.extent = ddl.tables().isEmpty()
                ? Depth.Whole.CHANGES
                : new Depth.Tables(ddl.statements().stream()
                        .flatMap(statement -> statement.tables().stream())
                        .collect(Collectors.toSet()));
    }

    /** Empty while another change runs on one of its tables. */
    Optional<DdlClearance> before(Tokens statement, String clock) {
        List<LogicalTable> spread =
                checkedTables().stream().filter(table -> !table.isUnsharded()).toList();
        ChangeClaim claim = keeper.claim(inForce.rules(), spread);
        if (claim == null) {
            return Optional.empty();
        }
        try {
            if (spread.stream().anyMatch(table -> table.slices() != null) && !reachesEveryPeriod()) {
                claim.end(ChangeClaim.Outcome.UNCHANGED);
                return Optional.empty();
            }
            if (claim.followsUnfinished()) {
                inForce.reload(Depth.Whole.EVERYTHING);
            }
            keeper.begin(inForce.rules(), claim, spread, statement, clock);
        } catch (RuntimeException e) {
            claim.end(ChangeClaim.Outcome.UNCHANGED);
            throw e;
        }
        List<ShardStatement> remaining =
                ddl.statements().stream().filter(each -> !isDone(each, claim)).toList();
        return Optional.of(new DdlClearance(
                claim, remaining, claim.followsUnfinished() || !differences().isEmpty()));
    }

    /** Under the claim, no period comes or goes any more. */
    private boolean reachesEveryPeriod() {
        Map<String, Set<PhysicalTable>> planned = planned();
        return checkedTables().stream()
                .allMatch(table -> Set.copyOf(table.definedTables()).equals(planned.get(table.name())));
    }

    private Map<String, Set<PhysicalTable>> planned() {
        return ddl.statements().stream()
                .flatMap(statement -> statement.tables().stream())
                .filter(table -> table.shard().database().equals(ddl.database())
                        && !table.name().startsWith(GlobalIndex.PREFIX))
                .collect(Collectors.groupingBy(PhysicalTable::logicalName, Collectors.toSet()));
    }

    private boolean isDone(ShardStatement statement, ChangeClaim claim) {
        List<PhysicalTable> changed = statement.tables().stream()
                .filter(table -> ddl.tables().contains(table.logicalName())
                        && !table.name().startsWith(GlobalIndex.PREFIX))
                .toList();
        return !changed.isEmpty() && claim.done().containsAll(changed);
    }

    /** How the physical tables of the change's tables differ from each other. */
    List<Drift.Difference> differences() {
        LogicalDatabase database = inForce.snapshot().topology().database(ddl.database());
        return Stream.ofNullable(database)
                .flatMap(found -> ddl.tables().stream().map(found.drift()::get))
                .filter(Objects::nonNull)
                .flatMap(drift -> drift.differences().stream())
                .toList();
    }

    /** Whether the other proxies have something to learn: that a change is now unfinished, or no longer is. */
    boolean end(ChangeClaim claim, ChangeClaim.Outcome outcome) {
        claim.end(outcome);
        return outcome == ChangeClaim.Outcome.PARTIAL || claim.followsUnfinished();
    }

    private List<LogicalTable> checkedTables() {
        keeper.poll(inForce.rules());
        keeper.links().requireUp(inForce.rules(), servers);
        inForce.reload(extent);
        LogicalDatabase database = inForce.snapshot().topology().database(ddl.database());
        if (database == null) {
            throw ErrorCode.UNKNOWN_DATABASE.exception(ddl.database());
        }
        Map<String, Set<PhysicalTable>> planned = planned();
        for (String table : ddl.tables()) {
            Set<PhysicalTable> targets = planned.get(table);
            if (targets != null) {
                check(database.tableToDrop(table), targets);
            }
        }
        return ddl.tables().stream()
                .filter(planned::containsKey)
                .map(database::tableToDrop)
                .toList();
    }

    private void check(LogicalTable logical, Set<PhysicalTable> planned) {
        String table = logical.name();
        List<PhysicalTable> present = logical.definedTables();
        if (logical.slices() == null && !planned.equals(Set.copyOf(present))) {
            throw ErrorCode.UNSAFE_DDL.exception(table, "its rule has just changed, so repeat the statement");
        }
        if (ddl.needsEmptyTable() && keeper.hasRows(inForce.rules(), present)) {
            throw ErrorCode.UNSAFE_DDL.exception(
                    table,
                    "the unique key lacks the shard key and so needs a global index, and the table has rows;"
                            + " list the key under 'trusted', repeat this statement, and then give rules that no longer"
                            + " list it to 'shardline reshard run', which builds the index");
        }
    }

    void announce() {
        keeper.poll(inForce.rules());
        keeper.links().announceChange(inForce.rules(), servers, extent);
        inForce.reload(extent);
    }

    /** False while proxies have yet to withdraw a table that is to get an index. */
    boolean completeIndexes() {
        boolean done = keeper.completeIndexes(inForce.rules(), ddl.database(), ddl.tables());
        if (!done) {
            fenced = true;
            keeper.poll(inForce.rules());
            inForce.reload(extent);
            keeper.acknowledge();
        }
        return done;
    }

    void finishIndexes() {
        if (fenced) {
            keeper.liftFences();
        }
        inForce.reload(extent);
    }

    boolean othersAreCurrent() {
        return keeper.links().othersAreCurrent(inForce.rules(), servers);
    }

    /** A row can arrive between the check that the table is empty and the fence. */
    void checkEnforced() {
        LogicalDatabase database = inForce.snapshot().topology().database(ddl.database());
        if (database == null || !ddl.needsEmptyTable() || !differences().isEmpty()) {
            return;
        }
        for (String table : ddl.tables()) {
            List<List<String>> keys = database.tableToDrop(table).unenforcedKeys();
            if (!keys.isEmpty()) {
                throw ErrorCode.UNSAFE_DDL.exception(
                        table,
                        "the unique key on (" + String.join(", ", keys.get(0))
                                + ") was added, but its global index could not be built before rows arrived, so inserts are"
                                + " refused until you build it with 'shardline reshard run', or DROP INDEX");
            }
        }
    }
}
