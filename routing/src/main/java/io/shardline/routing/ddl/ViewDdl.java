package io.shardline.routing.ddl;

import io.shardline.protocol.ErrorCode;
import io.shardline.routing.lex.Tokens;
import io.shardline.routing.plan.Functions;
import io.shardline.routing.plan.Names;
import io.shardline.routing.plan.Route;
import io.shardline.routing.plan.ShardStatement;
import io.shardline.routing.scan.Cursor;
import io.shardline.routing.scan.Rewrite;
import io.shardline.routing.scan.TableName;
import io.shardline.routing.scan.TableNames;
import io.shardline.routing.schema.LogicalDatabase;
import io.shardline.routing.schema.LogicalTable;
import io.shardline.routing.schema.PhysicalTable;
import io.shardline.routing.view.StandIns;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** CREATE, ALTER and DROP VIEW, which the default shard carries out on stand-ins. */
final class ViewDdl {
    private ViewDdl() {}

    /** The cursor is after VIEW. */
    static Route define(Cursor cursor, Change change) {
        Tokens tokens = cursor.tokens();
        Functions.refuseUnsafe(tokens);
        cursor.accept("IF", "NOT", "EXISTS");
        TableName name = cursor.tableName();
        LogicalDatabase database = change.databaseOf(name);
        PhysicalTable view = physical(name, database, change);
        if (TableNames.of(tokens).stream()
                .anyMatch(read -> Names.inInformationSchema(change.context(), read.database()))) {
            throw ErrorCode.UNSUPPORTED.exception("information_schema in a view");
        }
        Rewrite sql = new Rewrite(tokens);
        Definers.drop(tokens, sql);
        sql.replace(name.from(), name.to(), view.qualifiedName(tokens.dialect().charset()));
        StandIns standIns = new StandIns(change.topology(), change.context(), database.defaultShard());
        standIns.apply(tokens, name.to(), sql);
        sql.keepColumnNames();
        List<ShardStatement> statements = new ArrayList<>(standIns.preparations());
        statements.add(new ShardStatement(
                view.shard(),
                sql.bytes(0, tokens.count()),
                Stream.concat(Stream.of(view), standIns.tables().stream()).toList(),
                ShardStatement.NO_KEY,
                true));
        return new Route.Ddl(database.name(), List.of(name.name()), statements);
    }

    private static PhysicalTable physical(TableName name, LogicalDatabase database, Change change) {
        LogicalTable table = change.created(name);
        if (!table.isUnsharded()) {
            throw table.schema() == null
                    ? ErrorCode.UNSAFE_DDL.exception(name.name(), "the rules make it a sharded or broadcast table")
                    : change.isPlainCreate()
                            ? ErrorCode.TABLE_EXISTS.exception(name.name())
                            : ErrorCode.WRONG_OBJECT.exception(database.name(), name.name(), "VIEW");
        }
        return table.physicalTables().get(0);
    }

    static Route drop(Cursor cursor, Change change) {
        Tokens tokens = cursor.tokens();
        cursor.accept("IF", "EXISTS");
        Rewrite sql = new Rewrite(tokens);
        List<PhysicalTable> named = new ArrayList<>();
        List<String> views = new ArrayList<>();
        LogicalDatabase database;
        do {
            TableName name = cursor.tableName();
            database = change.databaseOf(name);
            if (database.isReserved(name.name())) {
                throw ErrorCode.UNKNOWN_TABLE.exception(database.name() + "." + name.name());
            }
            // For a table the server gives its own error or note, since DROP VIEW never drops one.
            PhysicalTable view = new PhysicalTable(database.defaultShard(), name.name(), name.name());
            sql.replace(
                    name.from(), name.to(), view.qualifiedName(tokens.dialect().charset()));
            named.add(view);
            if (database.tableToDrop(name.name()).isUnsharded()) {
                views.add(name.name());
            }
        } while (cursor.accept(","));
        return new Route.Ddl(
                database.name(),
                views,
                List.of(new ShardStatement(
                        database.defaultShard(), sql.bytes(0, tokens.count()), named, ShardStatement.NO_KEY, true)));
    }
}
