package io.shardline.routing.insert;

import io.shardline.routing.placement.KeyColumn;
import io.shardline.routing.placement.Placement;
import io.shardline.routing.plan.ExplicitIds;
import io.shardline.routing.plan.Route;
import io.shardline.routing.plan.SessionView;
import io.shardline.routing.plan.ShardStatement;
import io.shardline.routing.schema.LogicalTable;
import io.shardline.routing.schema.PhysicalTable;
import java.util.List;

/** One execution of an INSERT: it is checked, gets its ids, and is dealt to the physical tables. */
final class Insertion {
    /** With 4 servers, all of these fail for about one insert in 10,000. */
    private static final int ID_ATTEMPTS = 32;

    private final Head head;
    private final SessionView session;
    private final Target target;
    private final Body body;
    private final Columns columns;
    private final boolean callsFunction;
    private final Rows rows;
    private final RowIds ids;
    private final RowWriter writer;

    Insertion(Head head, Target target, Body body, Columns columns, SessionView session) {
        this.head = head;
        this.session = session;
        this.target = target;
        this.body = body;
        this.columns = columns;
        this.callsFunction = InsertChecks.checkExpressions(target, body, head);
        this.rows = new Rows(head, target, body, columns, session);
        this.ids = rows.ids();
        this.writer = new RowWriter(head, target.table(), body, columns, rows.fills(), session, callsFunction);
    }

    Route route() {
        InsertChecks.checkDefaults(target, body, columns);
        InsertChecks.checkUpdates(target, head, body);
        InsertChecks.checkUnenforcedKeys(target.table(), rows);
        KeyColumn id = target.id();
        if (id == null || !target.proxyIds() || ids.wanted() == 0) {
            return withIds(0);
        }
        InsertChecks.checkIdNotRead(id, body, columns, ids);
        return takeIds(id, 1);
    }

    private Route takeIds(KeyColumn id, int attempt) {
        return new Route.NeedsIds(target.table(), ids.wanted(), first -> {
            ids.assign(id, first);
            return attempt < ID_ATTEMPTS && anotherIdCouldStayOnOneServer(id)
                    ? takeIds(id, attempt + 1)
                    : withIds(first);
        });
    }

    /** A write to one server needs no XA. Only BIGINT has ids to spare for that. */
    private boolean anotherIdCouldStayOnOneServer(KeyColumn id) {
        LogicalTable table = target.table();
        Placement placement = table.placement();
        if (placement == null || table.completeIndexes().isEmpty() || rows.count() > 1 || !target.hasSpareIds()) {
            return false;
        }
        PhysicalTable home = table.physicalTables().get(rows.place(placement).tables()[0]);
        return indexedRows().leavesOnlyBy(id.name(), home.shard().server());
    }

    private IndexedRows indexedRows() {
        return new IndexedRows(target, rows, body.tokens().dialect());
    }

    private Route withIds(long firstId) {
        Placement placement = target.table().placement();
        boolean indexed = !target.table().completeIndexes().isEmpty();
        boolean resolvesConflicts = head.resolvesConflicts() || !body.updates().isEmpty();
        KeyColumn id = target.id();
        boolean maySkipFirst = firstId != 0
                && rows.count() > 1
                && resolvesConflicts
                && !body.tokens().is(0, "REPLACE");
        FirstStoredId search = maySkipFirst && id != null
                ? new FirstStoredId(
                        id.name(), firstId, ids.wanted(), body.tokens().dialect())
                : null;
        long generatedId = search == null ? firstId : 0;
        if (indexed && resolvesConflicts) {
            return new ConflictSteps(target, body, rows, placed -> write(writer.split(placed), generatedId), search)
                    .route(session);
        }
        Route.Write write =
                write(placement == null ? writer.whole() : writer.split(rows.place(placement)), generatedId);
        if (search != null) {
            return new Route.Atomic(new Route.Then(write, affected -> search.after(write, List.of())));
        }
        return indexed ? write.withUpkeep(indexedRows().inserts()) : write;
    }

    private Route.Write write(List<ShardStatement> statements, long generatedId) {
        LogicalTable table = target.table();
        boolean view = target.schema().view();
        return new Route.Write(
                statements,
                table.isBroadcast(),
                generatedId,
                target.proxyIds() && ids.highestExplicit() > 0 ? new ExplicitIds(table, ids.highestExplicit()) : null,
                callsFunction || view,
                !target.proxyIds() && (ids.wanted() > 0 || view));
    }
}
