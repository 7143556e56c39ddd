package io.shardline.routing.ddl;

import io.shardline.protocol.ErrorCode;
import io.shardline.protocol.SqlException;
import io.shardline.routing.lex.StoredProgram;
import io.shardline.routing.lex.Tokens;
import io.shardline.routing.plan.Functions;
import io.shardline.routing.plan.Names;
import io.shardline.routing.plan.Plan;
import io.shardline.routing.plan.PlanContext;
import io.shardline.routing.plan.Route;
import io.shardline.routing.plan.ShardStatement;
import io.shardline.routing.scan.Cursor;
import io.shardline.routing.scan.TableName;
import io.shardline.routing.scan.UncachedPlan;
import io.shardline.routing.schema.LogicalDatabase;
import io.shardline.routing.schema.LogicalTable;
import io.shardline.routing.schema.Topology;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;

/** Plans CREATE, ALTER, DROP, TRUNCATE and RENAME. */
public final class DdlPlanner {
    private static final Set<String> DEFINING = Functions.words("CREATE ALTER DROP");
    private static final Set<String> PROGRAMS = Functions.words("PROCEDURE FUNCTION TRIGGER");
    private static final Set<String> OTHER_OBJECTS =
            Functions.words("DATABASE EVENT PACKAGE ROLE SCHEMA SERVER TABLESPACE USER");

    private DdlPlanner() {}

    public static Plan plan(Tokens tokens, PlanContext context, Topology topology) {
        Names.requireWriter(context, tokens.word(0), "*");
        return new UncachedPlan(session -> route(new Cursor(tokens), new Change(tokens, session, topology)));
    }

    private static Route route(Cursor cursor, Change change) {
        String verb = cursor.word();
        Tokens tokens = cursor.tokens();
        int kind = StoredProgram.kindAt(tokens);
        Cursor object = new Cursor(tokens, kind + 1, tokens.count());
        if (tokens.is(kind, "VIEW") && DEFINING.contains(verb)) {
            return verb.equals("DROP") ? ViewDdl.drop(object, change) : ViewDdl.define(object, change);
        }
        if (tokens.is(kind, "SEQUENCE") && DEFINING.contains(verb)) {
            return Sequences.change(object, change);
        }
        if (PROGRAMS.contains(tokens.word(kind)) && DEFINING.contains(verb)) {
            return new ProgramDdl(change, tokens.word(kind)).route(object);
        }
        cursor.skip();
        cursor.accept("OR", "REPLACE");
        if (verb.equals("CREATE") && cursor.accept("TEMPORARY", "TABLE")) {
            return new CreateTable(change).temporary(cursor);
        }
        return switch (verb) {
            case "CREATE" -> create(cursor, change);
            case "ALTER" -> alter(cursor, change);
            case "DROP" -> drop(cursor, change);
            case "TRUNCATE" -> {
                cursor.accept("TABLE");
                yield Truncate.route(change.truncated(cursor.tableName()), change);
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
            return new CreateTable(change).route(cursor);
        }
        boolean unique = cursor.accept("UNIQUE");
        cursor.acceptAny("FULLTEXT", "SPATIAL", "VECTOR");
        if (!cursor.accept("INDEX")) {
            throw unsupported(cursor);
        }
        Expressions.check(cursor);
        cursor.seek("ON");
        cursor.expect("ON");
        LogicalTable table = change.existing(cursor.tableName());
        if (unique) {
            Definition index = new Definition();
            index.readUniqueKey(cursor);
            new TableChecks(change, table).checkAdded(index, null);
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

    /** Sets the default character set and collation, which a database's schemas share. */
    private static Route alterDatabase(Cursor cursor, Change change) {
        boolean named = !cursor.sees("DEFAULT") && !new TextOptions().accept(cursor.fork());
        LogicalDatabase database = Names.database(change.topology(), change.context(), named ? cursor.name() : null);
        int options = cursor.position();
        do {
            cursor.accept("DEFAULT");
            if (!new TextOptions().accept(cursor)) {
                throw ErrorCode.UNSUPPORTED.exception("ALTER DATABASE, but for its character set and collation");
            }
        } while (!cursor.atEnd());
        return new Route.Ddl(
                database.name(),
                List.of(),
                database.shards().stream()
                        .map(shard -> new ShardStatement(
                                shard,
                                change.newText()
                                        .text("ALTER DATABASE ")
                                        .name(shard.schema())
                                        .verbatim(options, cursor.end())
                                        .toBytes(),
                                List.of(),
                                ShardStatement.NO_KEY,
                                false))
                        .toList());
    }

    private static Route alter(Cursor cursor, Change change) {
        if (cursor.acceptAny("DATABASE", "SCHEMA")) {
            return alterDatabase(cursor, change);
        }
        cursor.accept("ONLINE");
        boolean ignore = cursor.accept("IGNORE");
        if (!cursor.accept("TABLE")) {
            throw unsupported(cursor);
        }
        Expressions.check(cursor);
        boolean ifExists = cursor.accept("IF", "EXISTS");
        TableName name = cursor.tableName();
        LogicalTable table = ifExists ? change.resolve(name) : change.existing(name);
        // InnoDB ignores these, and a dump sends them while it holds the table locked.
        boolean togglesKeys = (cursor.sees("DISABLE", "KEYS") || cursor.sees("ENABLE", "KEYS"))
                && cursor.position() + 2 == cursor.end();
        if (table.schema() == null || togglesKeys) {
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
        List<Cursor> pairs = cursor.split();
        for (Cursor pair : pairs) {
            renamed = change.resolve(pair.tableName());
            pair.expect("TO");
            change.rename(renamed, pair.tableName(), pairs.size() == 1);
            pair.expectEnd();
        }
        if (renamed == null) {
            throw cursor.syntaxError();
        }
        return change.everywhere(renamed);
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
