package io.shardline.routing.ddl;

import io.shardline.protocol.ErrorCode;
import io.shardline.routing.lex.SqlText;
import io.shardline.routing.lex.Tokens;
import io.shardline.routing.plan.Functions;
import io.shardline.routing.plan.Route;
import io.shardline.routing.plan.ShardStatement;
import io.shardline.routing.routine.RoutineBody;
import io.shardline.routing.scan.Cursor;
import io.shardline.routing.scan.Rewrite;
import io.shardline.routing.scan.TableName;
import io.shardline.routing.schema.LogicalDatabase;
import io.shardline.routing.schema.LogicalTable;
import io.shardline.routing.schema.Routine;
import io.shardline.routing.schema.Shard;
import java.util.ArrayList;
import java.util.List;

/**
 * CREATE, ALTER and DROP of procedures, functions and triggers, which lie in the default shard. A function that needs
 * nothing but its arguments is copied to the other shards, so that they can call it too.
 */
final class ProgramDdl {
    private final Change change;
    private final Tokens tokens;
    private final String kind;
    private final Rewrite sql;

    ProgramDdl(Change change, String kind) {
        this.change = change;
        this.tokens = change.tokens();
        this.kind = kind;
        this.sql = new Rewrite(tokens);
    }

    /** The cursor is after the kind. */
    Route route(Cursor cursor) {
        boolean ifMissing = cursor.accept("IF", "NOT", "EXISTS");
        cursor.accept("IF", "EXISTS");
        TableName name = cursor.tableName();
        LogicalDatabase database = change.databaseOf(name);
        boolean creates = tokens.is(0, "CREATE");
        RoutineBody body = creates ? checkedBody(cursor, name, database) : null;

        Shard home = database.defaultShard();
        List<ShardStatement> statements = new ArrayList<>(List.of(statement(name, home)));
        boolean function = kind.equals("FUNCTION");
        boolean kept = ifMissing && database.routine(Routine.Kind.FUNCTION, name.name()) != null;
        for (Shard shard : database.shards()) {
            if (shard.equals(home) || kept) {
                continue;
            }
            if (tokens.is(0, "DROP") || (creates && function)) {
                statements.add(on(
                        shard,
                        change.newText()
                                .text("DROP " + kind + " IF EXISTS " + qualified(name, shard))
                                .toBytes()));
            }
            if (function
                    && (body != null
                            ? body.isSelfContained()
                            : tokens.is(0, "ALTER") && database.isOnEveryShard(name.name()))) {
                statements.add(statement(name, shard));
            }
        }
        return new Route.Ddl(database.name(), List.of(), statements);
    }

    private RoutineBody checkedBody(Cursor cursor, TableName name, LogicalDatabase database) {
        if (kind.equals("TRIGGER")) {
            triggerTable(cursor, database);
        } else if (!cursor.sees("(")) {
            throw cursor.sees("RETURNS") ? ErrorCode.UNSUPPORTED.exception("loadable functions") : cursor.syntaxError();
        }
        if (kind.equals("FUNCTION") && Functions.isReservedName(name.name(), tokens.dialect())) {
            throw ErrorCode.UNSAFE_DDL.exception(
                    name.name(), "its calls could not be told from those of a built-in function");
        }
        RoutineBody body = RoutineBody.of(tokens, database);
        String objection = kind.equals("PROCEDURE") ? body.objection() : body.objectionInExpression();
        if (objection != null) {
            throw ErrorCode.UNSAFE_DDL.exception(name.name(), objection);
        }
        Definers.drop(tokens, sql);
        dropOwnDatabase(cursor.position(), database);
        return body;
    }

    private void triggerTable(Cursor cursor, LogicalDatabase database) {
        cursor.seek("ON");
        cursor.expect("ON");
        TableName name = cursor.tableName();
        change.databaseOfTable(name);
        LogicalTable table = database.tableOrView(name.name());
        if (!table.isUnsharded()) {
            throw ErrorCode.UNSAFE_DDL.exception(
                    table.name(), "a trigger would run shard by shard, and change rows without the proxy's knowledge");
        }
        sql.replace(name.from(), name.to(), SqlText.quoteName(name.name()));
    }

    /** A program's names are those of its own schema anyway, and its text is shown as it was stored. */
    private void dropOwnDatabase(int from, LogicalDatabase database) {
        for (int i = from; i < tokens.count(); i++) {
            boolean qualifies = tokens.kind(i).isName()
                    && tokens.name(i).equals(database.name())
                    && tokens.is(i + 1, ".")
                    && !tokens.is(i - 1, ".");
            // Otherwise the database's name may be that of a table too.
            if (qualifies
                    && (tokens.is(i + 3, ".")
                            || database.tableToDrop(database.name()).schema() == null)) {
                sql.replace(i, i + 3, SqlText.quoteName(tokens.name(i + 2)));
            }
        }
    }

    /** Without its schema, the name of a function could be that of a loadable one. A trigger's text is kept as given. */
    private ShardStatement statement(TableName name, Shard shard) {
        sql.replace(
                name.from(),
                name.to(),
                kind.equals("TRIGGER") ? SqlText.quoteName(name.name()) : qualified(name, shard));
        return on(shard, sql.bytes(0, tokens.count()));
    }

    private static String qualified(TableName name, Shard shard) {
        return SqlText.quoteName(shard.schema()) + "." + SqlText.quoteName(name.name());
    }

    private static ShardStatement on(Shard shard, byte[] text) {
        return new ShardStatement(shard, text, List.of(), ShardStatement.NO_KEY, true);
    }
}
