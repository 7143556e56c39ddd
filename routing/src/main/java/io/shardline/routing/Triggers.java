package io.shardline.routing;

import io.shardline.protocol.ErrorCode;
import io.shardline.routing.lex.ServerVersion;
import io.shardline.routing.lex.Tokens;
import io.shardline.routing.plan.Functions;
import io.shardline.routing.plan.Names;
import io.shardline.routing.plan.PlanContext;
import io.shardline.routing.routine.RoutineBody;
import io.shardline.routing.scan.TableName;
import io.shardline.routing.scan.TableNames;
import io.shardline.routing.schema.LogicalDatabase;
import io.shardline.routing.schema.Routine;
import io.shardline.routing.schema.Topology;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/** Refuses writes that would fire a trigger which sees one shard's part of a table, such as one made on a server. */
final class Triggers {
    private static final Set<String> WRITES = Functions.words("DELETE INSERT REPLACE UPDATE");

    private Triggers() {}

    static void check(Tokens statement, PlanContext context, Topology topology) {
        if (!WRITES.contains(statement.word(0))
                || topology.databases().stream()
                        .allMatch(database -> database.triggers().isEmpty())) {
            return;
        }
        List<TableName> names = TableNames.of(statement);
        TableName target = TableNames.onlyTarget(statement, names);
        for (TableName name : target == null ? names : List.of(target)) {
            if (!Names.inInformationSchema(context, name.database())
                    && context.temporaryTable(name.database(), name.name()) == null) {
                check(
                        Names.database(topology, context, name.database()),
                        name.name(),
                        context.dialect().version());
            }
        }
    }

    private static void check(LogicalDatabase database, String written, ServerVersion version) {
        Set<String> seen = new HashSet<>();
        Deque<String> reached = new ArrayDeque<>(List.of(written));
        while (!reached.isEmpty()) {
            String table = reached.remove();
            if (!seen.add(table)) {
                continue;
            }
            Stream.ofNullable(database.view(table))
                    .flatMap(view -> view.tables().stream())
                    .forEach(behind -> reached.add(behind.name()));
            for (Routine trigger : database.triggers().getOrDefault(table, Set.of())) {
                RoutineBody body = RoutineBody.of(trigger, database, version);
                if (body.shardedTableObjection() != null) {
                    throw ErrorCode.UNSUPPORTED.exception("writes that fire the trigger '" + trigger.name()
                            + "', since " + body.shardedTableObjection());
                }
                body.tables().forEach(next -> reached.add(next.logicalName()));
            }
        }
    }
}
