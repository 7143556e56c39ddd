package io.shardline.routing.ddl;

import io.shardline.protocol.ErrorCode;
import io.shardline.protocol.SqlException;
import io.shardline.routing.lex.SessionReference;
import io.shardline.routing.lex.Tokens;
import io.shardline.routing.plan.Functions;
import io.shardline.routing.plan.Names;
import io.shardline.routing.plan.Plan;
import io.shardline.routing.plan.PlanContext;
import io.shardline.routing.plan.Route;
import io.shardline.routing.scan.Cursor;
import io.shardline.routing.scan.TableName;
import io.shardline.routing.scan.UncachedPlan;
import io.shardline.routing.schema.LogicalTable;
import io.shardline.routing.schema.Topology;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;

/** Plans CREATE, ALTER, DROP, TRUNCATE and RENAME. */
public final class DdlPlanner {
    private static final Set<String> OTHER_OBJECTS = Functions.words(
            "DATABASE EVENT FUNCTION PACKAGE PROCEDURE ROLE SCHEMA SEQUENCE SERVER TABLESPACE TRIGGER USER VIEW");

    private DdlPlanner() {}

    public static Plan plan(Tokens tokens, PlanContext context, Topology topology) {
        Names.requireWriter(context, tokens.word(0), "*");
        return new UncachedPlan(session -> route(new Cursor(tokens), new Change(tokens, session, topology)));
    }

    private static Route route(Cursor cursor, Change change) {
        String verb = cursor.word();
        cursor.skip();
        cursor.accept("OR", "REPLACE");
        if (cursor.sees("TEMPORARY")) {
            throw ErrorCode.UNSUPPORTED.exception("temporary tables");
        }
        return switch (verb) {
            case "CREATE" -> create(cursor, change);
            case "ALTER" -> alter(cursor, change);
            case "DROP" -> drop(cursor, change);
            case "TRUNCATE" -> {
                cursor.accept("TABLE");
                yield Truncate.route(change.existing(cursor.tableName()), change);
            }
            case "RENAME" -> rename(cursor, change);
            default -> throw unsupported(cursor);
        };
    }

    private static Route create(Cursor cursor, Change change) {
        if (!cursor.tokens().is(1, "OR") && cursor.acceptAny("DATABASE", "SCHEMA")) {
            return createDatabase(cursor, change);
        }
        if (cursor.accept("TABLE")) {
            checkExpressions(cursor);
            return new CreateTable(change).route(cursor);
        }
        boolean unique = cursor.accept("UNIQUE");
        cursor.acceptAny("FULLTEXT", "SPATIAL", "VECTOR");
        if (!cursor.accept("INDEX")) {
            throw unsupported(cursor);
        }
        checkExpressions(cursor);
        cursor.seek("ON");
        cursor.expect("ON");
        LogicalTable table = change.existing(cursor.tableName());
        if (unique) {
            Definition index = new Definition();
            index.readUniqueKey(cursor);
            new TableChecks(change, table).checkAdded(index);
        }
        return change.everywhere(table);
    }

    private static Route createDatabase(Cursor cursor, Change change) {
        boolean ifMissing = cursor.accept("IF", "NOT", "EXISTS");
        String name = cursor.name();
        if (change.topology().database(name) == null || !change.context().user().mayUse(name)) {
            throw ErrorCode.UNSUPPORTED.exception("CREATE DATABASE; add '" + name + "' to the rules instead");
        }
        if (!ifMissing) {
            throw ErrorCode.DATABASE_EXISTS.exception(name);
        }
        return new Route.Ddl(name, List.of(), List.of());
    }

    private static Route alter(Cursor cursor, Change change) {
        cursor.accept("ONLINE");
        boolean ignore = cursor.accept("IGNORE");
        if (!cursor.accept("TABLE")) {
            throw unsupported(cursor);
        }
        checkExpressions(cursor);
        boolean ifExists = cursor.accept("IF", "EXISTS");
        TableName name = cursor.tableName();
        LogicalTable table = ifExists ? change.resolve(name) : change.existing(name);
        if (table.schema() == null) {
            return new Route.Ddl(table.database(), List.of(), List.of());
        }
        if (ignore && !table.isUnsharded()) {
            throw ErrorCode.UNSAFE_DDL.exception(table.name(), "ALTER IGNORE would change rows shard by shard");
        }
        return new AlterTable(change, table).route(cursor);
    }

    private static Route drop(Cursor cursor, Change change) {
        if (cursor.acceptAny("TABLE", "TABLES")) {
            return DropTables.route(cursor, change);
        }
        Cursor index = cursor.fork();
        if (!cursor.accept("INDEX")) {
            throw unsupported(cursor);
        }
        cursor.seek("ON");
        cursor.expect("ON");
        LogicalTable table = change.existing(cursor.tableName());
        new TableChecks(change, table).checkDropped(index);
        return change.everywhere(table);
    }

    private static Route rename(Cursor cursor, Change change) {
        if (!cursor.acceptAny("TABLE", "TABLES")) {
            throw unsupported(cursor);
        }
        cursor.accept("IF", "EXISTS");
        LogicalTable renamed = null;
        for (Cursor pair : cursor.split()) {
            renamed = change.resolve(pair.tableName());
            pair.expect("TO");
            change.rename(renamed, pair.tableName());
            pair.expectEnd();
        }
        if (renamed == null) {
            throw cursor.syntaxError();
        }
        return change.everywhere(renamed);
    }

    /** Refuses a query, and expressions that a shard would later evaluate for its own connection. */
    private static void checkExpressions(Cursor rest) {
        Tokens tokens = rest.tokens();
        Functions.refuseUnsafe(tokens);
        for (int at = rest.position(); at < tokens.count(); at++) {
            if (!tokens.is(at - 1, ".") && (tokens.is(at, "SELECT") || tokens.is(at, "TABLE"))) {
                throw ErrorCode.UNSUPPORTED.exception(
                        tokens.is(0, "CREATE")
                                ? "CREATE TABLE ... SELECT; create the table, then INSERT ... SELECT"
                                : "a schema change that reads another table");
            }
            if (SessionReference.at(tokens, at) != null || tokens.is(at, ":=")) {
                throw ErrorCode.UNSUPPORTED.exception(tokens.source(at, at + 1) + " in a table's definition");
            }
        }
    }

    private static SqlException unsupported(Cursor cursor) {
        Tokens tokens = cursor.tokens();
        return IntStream.range(1, tokens.count())
                .mapToObj(tokens::word)
                .filter(OTHER_OBJECTS::contains)
                .findFirst()
                .map(object -> ErrorCode.UNSUPPORTED.exception(tokens.word(0) + " " + object))
                .orElseGet(cursor::syntaxError);
    }
}
