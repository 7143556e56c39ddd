package io.shardline.server.control;

import io.shardline.protocol.ErrorCode;
import io.shardline.routing.plan.Route;
import io.shardline.routing.schema.GlobalIndex;
import io.shardline.routing.schema.LogicalDatabase;
import io.shardline.routing.schema.PhysicalTable;
import io.shardline.server.catalog.CatalogKeeper;
import io.shardline.server.catalog.CatalogKeeper.Depth;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;

/** What the control thread does before and after one DDL statement, in the order of the methods. */
final class DdlSteps {
    private final Route.Ddl ddl;
    private final CatalogKeeper keeper;
    private final RulesInForce inForce;
    private final Set<String> servers;
    private boolean fenced;

    DdlSteps(Route.Ddl ddl, CatalogKeeper keeper, RulesInForce inForce) {
        this.ddl = ddl;
        this.keeper = keeper;
        this.inForce = inForce;
        this.servers = ddl.statements().stream()
                .map(statement -> statement.shard().server())
                .collect(Collectors.toSet());
    }

    void before() {
        keeper.poll(inForce.rules());
        keeper.requireUp(inForce.rules(), servers);
        inForce.reload(Depth.CHANGES);
        LogicalDatabase database = inForce.snapshot().topology().database(ddl.database());
        if (database == null) {
            throw ErrorCode.UNKNOWN_DATABASE.exception(ddl.database());
        }
        Map<String, Set<PhysicalTable>> planned = ddl.statements().stream()
                .flatMap(statement -> statement.tables().stream())
                .filter(table -> table.shard().database().equals(ddl.database())
                        && !table.name().startsWith(GlobalIndex.PREFIX))
                .collect(Collectors.groupingBy(PhysicalTable::logicalName, Collectors.toSet()));
        for (String table : ddl.tables()) {
            Set<PhysicalTable> targets = planned.get(table);
            if (targets != null) {
                check(table, targets, database.tableToDrop(table).physicalTables());
            }
        }
    }

    private void check(String table, Set<PhysicalTable> planned, List<PhysicalTable> present) {
        if (!planned.equals(Set.copyOf(present))) {
            throw ErrorCode.UNSAFE_DDL.exception(table, "its rule has just changed, so repeat the statement");
        }
        if (ddl.needsEmptyTable() && keeper.hasRows(inForce.rules(), present)) {
            throw ErrorCode.UNSAFE_DDL.exception(
                    table,
                    "the unique key lacks the shard key and so needs a global index, which can only be built while the table is empty");
        }
    }

    void announce() {
        keeper.poll(inForce.rules());
        keeper.announceChange(inForce.rules(), servers);
        inForce.reload(Depth.CHANGES);
    }

    /** False while proxies have yet to withdraw a table that is to get an index. */
    boolean completeIndexes() {
        boolean done = keeper.completeIndexes(inForce.rules(), ddl.database(), ddl.tables());
        if (!done) {
            fenced = true;
            keeper.poll(inForce.rules());
            inForce.reload(Depth.CHANGES);
            keeper.acknowledge();
        }
        return done;
    }

    void finishIndexes() {
        if (fenced) {
            keeper.liftFences();
        }
        inForce.reload(Depth.CHANGES);
    }

    boolean othersAreCurrent() {
        return keeper.othersAreCurrent(inForce.rules(), servers);
    }

    /** A row can arrive between the check that the table is empty and the fence. */
    void checkEnforced() {
        LogicalDatabase database = inForce.snapshot().topology().database(ddl.database());
        if (database == null || !ddl.needsEmptyTable()) {
            return;
        }
        for (String table : ddl.tables()) {
            List<List<String>> keys = database.tableToDrop(table).unenforcedKeys();
            if (!keys.isEmpty()) {
                throw ErrorCode.UNSAFE_DDL.exception(
                        table,
                        "the unique key on (" + String.join(", ", keys.get(0))
                                + ") was added, but its global index could not be built before rows arrived, so inserts are refused until you DROP INDEX or TRUNCATE");
            }
        }
    }
}
