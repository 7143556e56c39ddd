package io.shardline.routing.routine;

import io.shardline.protocol.ErrorCode;
import io.shardline.routing.analysis.Traits;
import io.shardline.routing.lex.ServerVersion;
import io.shardline.routing.lex.Tokens;
import io.shardline.routing.plan.Functions;
import io.shardline.routing.plan.Names;
import io.shardline.routing.plan.PlanContext;
import io.shardline.routing.plan.ShardStatement;
import io.shardline.routing.scan.TableName;
import io.shardline.routing.scan.TableNames;
import io.shardline.routing.schema.LogicalDatabase;
import io.shardline.routing.schema.Routine;
import io.shardline.routing.schema.Topology;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/** What the triggers that a write fires may do. Those made directly on a server have passed no check. */
public final class Triggers {
    private static final Set<String> WRITES = Functions.words("DELETE INSERT REPLACE UPDATE");

    private Triggers() {}

    /** Refuses a write that would fire a trigger which sees one shard's part of a table. */
    public static void check(Tokens statement, PlanContext context, Topology topology) {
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
        for (Routine trigger : fired(database, written, version)) {
            String objection = RoutineBody.of(trigger, database, version).shardedTableObjection();
            if (objection != null) {
                throw ErrorCode.UNSUPPORTED.exception(
                        "writes that fire the trigger '" + trigger.name() + "', since " + objection);
            }
        }
    }

    /** The user variables that a shard's write may assign through triggers. */
    public static List<String> variables(ShardStatement write, Topology topology, ServerVersion version) {
        LogicalDatabase database = topology.database(write.shard().database());
        if (database == null || database.triggers().isEmpty()) {
            return List.of();
        }
        return write.tables().stream()
                .flatMap(table -> fired(database, table.logicalName(), version).stream())
                .flatMap(trigger -> RoutineBody.of(trigger, database, version).variables().stream())
                .filter(name -> !name.equals(Traits.LAST_INSERT_ID))
                .distinct()
                .toList();
    }

    private static List<Routine> fired(LogicalDatabase database, String written, ServerVersion version) {
        List<Routine> fired = new ArrayList<>();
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
                fired.add(trigger);
                RoutineBody.of(trigger, database, version).tables().forEach(next -> reached.add(next.logicalName()));
            }
        }
        return fired;
    }
}
