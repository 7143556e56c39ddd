package io.shardline.routing.insert;

import io.shardline.routing.placement.KeyColumn;
import io.shardline.routing.placement.Placement;
import io.shardline.routing.plan.ExplicitIds;
import io.shardline.routing.plan.Route;
import io.shardline.routing.plan.SessionView;
import io.shardline.routing.schema.LogicalTable;

/** One execution of an INSERT: it is checked, gets its ids, and is dealt to the physical tables. */
final class Insertion {
    private final Head head;
    private final Target target;
    private final Body body;
    private final Columns columns;
    private final boolean callsFunction;
    private final Rows rows;
    private final RowIds ids;
    private final RowWriter writer;

    Insertion(Head head, Target target, Body body, Columns columns, SessionView session) {
        this.head = head;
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
        if (head.resolvesConflicts() || !body.updates().isEmpty()) {
            InsertChecks.checkConflicts(target, rows);
        }
        KeyColumn id = target.id();
        if (id == null || !target.proxyIds() || ids.wanted() == 0) {
            return write(0);
        }
        InsertChecks.checkIdNotRead(id, body, columns, ids);
        return new Route.NeedsIds(target.table(), ids.wanted(), first -> {
            ids.assign(id, first);
            return write(first);
        });
    }

    private Route write(long generatedId) {
        LogicalTable table = target.table();
        Placement placement = table.placement();
        boolean view = target.schema().view();
        return new Route.Write(
                placement == null ? writer.whole() : writer.split(rows.place(placement)),
                table.isBroadcast(),
                generatedId,
                target.proxyIds() && ids.highestExplicit() > 0 ? new ExplicitIds(table, ids.highestExplicit()) : null,
                callsFunction || view,
                !target.proxyIds() && (ids.mayGenerate() || view));
    }
}
