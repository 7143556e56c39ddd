package io.shardline.routing.insert;

import io.shardline.routing.lex.Tokens;
import io.shardline.routing.plan.Plan;
import io.shardline.routing.plan.Route;
import io.shardline.routing.plan.SessionView;
import io.shardline.routing.plan.ShardStatement;
import org.jspecify.annotations.Nullable;

/** Serves every INSERT with one head, whatever its rows. */
final class InsertPlan implements Plan {
    private final Head head;
    private final Target target;
    private final Columns columns;

    InsertPlan(Head head, Target target) {
        this.head = head;
        this.target = target;
        this.columns = new Columns(head.columns(target.schema()), target);
    }

    @Override
    public Route bind(Tokens statement, SessionView session) {
        Body body = new Body(statement, head, columns.names().size());
        Columns named = head.assignments() || body.width() == 0 ? new Columns(body.assigned(), target) : columns;
        return new Insertion(new Given(head, target, body, named, Portion.of(statement, body.rows()), session)).route();
    }

    @Override
    public @Nullable ShardStatement describe(Tokens statement, SessionView session) {
        // A backend only prepares this, but must not be asked about anything that running it would not send there.
        Expressions held = Expressions.of(statement, head.length(), statement.count());
        if (held.subquery() || held.foreignFunction()) {
            return null;
        }
        InsertText text = new InsertText(
                statement, session, head, target.table().physicalTables().get(0));
        text.copy(head.listAt(), statement.count());
        return text.statement(ShardStatement.NO_KEY, held.function());
    }
}
