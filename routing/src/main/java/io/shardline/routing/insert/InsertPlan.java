package io.shardline.routing.insert;

import io.shardline.routing.lex.Tokens;
import io.shardline.routing.plan.Plan;
import io.shardline.routing.plan.Route;
import io.shardline.routing.plan.SessionView;
import io.shardline.routing.plan.ShardStatement;
import io.shardline.routing.schema.ColumnSchema;
import io.shardline.routing.schema.PhysicalTable;
import java.util.List;
import java.util.Map;

/** Serves every INSERT with one head, whatever its rows. */
final class InsertPlan implements Plan {
    private final Head head;
    private final Target target;

    /** Those of the column list, or else all that are visible. */
    private final Columns columns;

    InsertPlan(Head head, Target target) {
        this.head = head;
        this.target = target;
        List<String> visible = target.schema().columns().stream()
                .filter(column -> !column.invisible())
                .map(ColumnSchema::name)
                .toList();
        this.columns = new Columns(head.listed().isEmpty() ? visible : head.listed(), target);
    }

    @Override
    public Route bind(Tokens statement, SessionView session) {
        Body body = new Body(statement, head, columns.names().size());
        Columns given = head.assignments() || body.width() == 0 ? new Columns(body.assigned(), target) : columns;
        return new Insertion(head, target, body, given, session).route();
    }

    @Override
    public ShardStatement describe(Tokens statement, SessionView session) {
        // A backend only prepares this, but must not be asked about anything that running it would refuse.
        boolean callsFunction = InsertChecks.checkExpressions(target, new Body(statement, head, 0), head);
        PhysicalTable table = target.table().physicalTables().get(0);
        InsertText text = new InsertText(statement, session, head, table, Map.of());
        text.copy(head.listAt(), statement.count());
        return text.statement(ShardStatement.NO_KEY, callsFunction);
    }
}
