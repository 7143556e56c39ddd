package io.shardline.routing.ddl;

import io.shardline.protocol.ErrorCode;
import io.shardline.routing.lex.TokenKind;
import io.shardline.routing.lex.Tokens;
import io.shardline.routing.plan.Names;
import io.shardline.routing.plan.Plan;
import io.shardline.routing.plan.PlanContext;
import io.shardline.routing.plan.Route;
import io.shardline.routing.plan.SessionView;
import io.shardline.routing.plan.ShardStatement;
import io.shardline.routing.scan.Cursor;
import io.shardline.routing.scan.Rewrite;
import io.shardline.routing.scan.TableName;
import io.shardline.routing.schema.LogicalTable;
import io.shardline.routing.schema.PhysicalTable;
import io.shardline.routing.schema.Shard;
import io.shardline.routing.schema.Topology;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** MariaDB's sequences, which are unsharded tables. Taking a value leaves nothing on a connection that matters. */
public final class Sequences {
    private Sequences() {}

    /** CREATE, ALTER or DROP; the cursor is after SEQUENCE. */
    static Route change(Cursor cursor, Change change) {
        cursor.accept("IF", "NOT", "EXISTS");
        cursor.accept("IF", "EXISTS");
        LogicalTable table;
        do {
            table = change.created(cursor.tableName());
            if (!table.isUnsharded()) {
                throw ErrorCode.UNSAFE_DDL.exception(table.name(), "the rules make it a sharded or broadcast table");
            }
        } while (cursor.accept(","));
        TableOptions.check(cursor, table);
        return change.everywhere(table);
    }

    public static PhysicalTable existing(TableName name, PlanContext context, Topology topology) {
        LogicalTable table = Names.existing(topology, context, name.database(), name.name());
        if (!table.isUnsharded()) {
            throw ErrorCode.WRONG_OBJECT.exception(table.database(), table.name(), "SEQUENCE");
        }
        return table.physicalTables().get(0);
    }

    /** Null unless the statement is a SELECT or DO of nothing but NEXT VALUE FOR, NEXTVAL and SETVAL. */
    public static @Nullable Plan plan(Tokens statement, Topology topology) {
        return names(statement).isEmpty() ? null : new Taking(topology);
    }

    private static List<TableName> names(Tokens tokens) {
        Cursor cursor = new Cursor(tokens);
        List<TableName> names = new ArrayList<>();
        for (boolean more = cursor.acceptAny("SELECT", "DO"); more; more = cursor.accept(",")) {
            if (cursor.accept("NEXT", "VALUE", "FOR")) {
                names.add(cursor.tableName());
            } else if (cursor.accept("NEXTVAL", "(") || cursor.accept("SETVAL", "(")) {
                names.add(cursor.tableName());
                while (cursor.sees(",")
                        || cursor.sees("-")
                        || tokens.kind(cursor.position()) == TokenKind.INTEGER
                        || cursor.sees("TRUE")
                        || cursor.sees("FALSE")) {
                    cursor.skip();
                }
                cursor.expect(")");
            } else {
                return List.of();
            }
            if (cursor.accept("AS")) {
                cursor.skip();
            }
        }
        cursor.accept("FROM", "DUAL");
        return cursor.atEnd() ? names : List.of();
    }

    private record Taking(Topology topology) implements Plan {
        @Override
        public Route bind(Tokens statement, SessionView session) {
            return Route.Read.onPrimary(List.of(describe(statement, session)), null);
        }

        @Override
        public ShardStatement describe(Tokens statement, SessionView session) {
            Rewrite sql = new Rewrite(statement);
            List<PhysicalTable> sequences = new ArrayList<>();
            for (TableName name : names(statement)) {
                Names.requireWriter(session.context(), "INSERT", name.name());
                PhysicalTable sequence = existing(name, session.context(), topology);
                sql.replace(
                        name.from(),
                        name.to(),
                        sequence.qualifiedName(statement.dialect().charset()));
                sequences.add(sequence);
            }
            Shard shard = sequences.get(0).shard();
            if (sequences.stream().anyMatch(sequence -> !sequence.shard().equals(shard))) {
                throw ErrorCode.UNSUPPORTED.exception("sequences of several databases in one statement");
            }
            sql.keepLabels(column -> null);
            // Needing the schema also keeps the statement from being run twice.
            return new ShardStatement(shard, sql.bytes(0, statement.count()), sequences, ShardStatement.NO_KEY, true);
        }
    }
}
