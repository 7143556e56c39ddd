package io.shardline.routing.ddl;

import io.shardline.config.BuildName;
import io.shardline.protocol.ErrorCode;
import io.shardline.protocol.SqlException;
import io.shardline.routing.derived.Reading;
import io.shardline.routing.lex.Dialect;
import io.shardline.routing.lex.Lexer;
import io.shardline.routing.lex.ServerVersion;
import io.shardline.routing.lex.Tokens;
import io.shardline.routing.plan.Names;
import io.shardline.routing.plan.Route;
import io.shardline.routing.plan.SchemaTask;
import io.shardline.routing.plan.ShardStatement;
import io.shardline.routing.scan.Cursor;
import io.shardline.routing.scan.TableName;
import io.shardline.routing.scan.TableNames;
import io.shardline.routing.schema.LogicalDatabase;
import io.shardline.routing.schema.LogicalTable;
import io.shardline.routing.schema.PhysicalTable;
import io.shardline.routing.schema.TableSchema;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Objects;

/** CREATE TABLE, from a definition, from a query or LIKE another table. */
final class CreateTable {
    private final Change change;

    CreateTable(Change change) {
        this.change = change;
    }

    Route route(Cursor cursor) {
        boolean ifMissing = cursor.accept("IF", "NOT", "EXISTS");
        TableName name = cursor.tableName();
        LogicalTable table = change.created(name);
        CreateAs query = CreateAs.read(cursor.tokens(), name);
        if (cursor.tokens().is(1, "OR")) {
            change.dependants(table).requireNone();
        }
        BuildName build = BuildName.parse(table.name());
        if (query != null && build != null) {
            return build(build, change.databaseOf(table), query);
        }
        if (query != null) {
            return ifMissing && table.schema() != null
                    ? alreadyThere(table)
                    : query.route(change.databaseOf(table), change.session(), change.topology());
        }
        Expressions.check(cursor);
        if (cursor.accept("LIKE") || cursor.accept("(", "LIKE")) {
            return like(table, name, cursor.tableName());
        }
        try {
            define(table, cursor);
        } catch (SqlException refusal) {
            // One server does not look at the definition of a table that it has.
            if (table.schema() == null || !change.isPlainCreate() || !refusal.is(ErrorCode.UNSAFE_DDL)) {
                throw refusal;
            }
            if (!ifMissing) {
                throw ErrorCode.TABLE_EXISTS.exception(table.name());
            }
            return alreadyThere(table);
        }
        return change.everywhere(table);
    }

    /** The query only gives the build its columns. */
    private Route build(BuildName build, LogicalDatabase database, CreateAs query) {
        Tokens tokens = change.tokens();
        Reading reading = Reading.of(
                change.topology(), Objects.requireNonNull(database.derived(build.table())), tokens.dialect());
        if (!(reading instanceof io.shardline.routing.derived.Definition definition)
                || !definition.create(build).equals(tokens.source(0, tokens.count()))) {
            throw ErrorCode.UNSAFE_DDL.exception(build, "its rule or its sources have just changed");
        }
        return query.route(
                database,
                change.session(),
                change.topology(),
                probe -> new SchemaTask.Filling(
                        Lexer.lex(
                                definition.create(
                                        build,
                                        PrintedTable.read(probe, tokens.dialect())
                                                .columns()),
                                tokens.dialect()),
                        Lexer.lex("DO 0", tokens.dialect()),
                        Lexer.lex("DO 0", tokens.dialect())));
    }

    /** Only one that is filled by a query comes here, since the session makes the others itself. */
    Route temporary(Cursor cursor) {
        boolean ifMissing = cursor.accept("IF", "NOT", "EXISTS");
        TableName name = cursor.tableName();
        CreateAs query = CreateAs.read(cursor.tokens(), name);
        if (query == null) {
            throw ErrorCode.UNSUPPORTED.exception("this form of temporary table");
        }
        return ifMissing && change.context().temporaryTable(name.database(), name.name()) != null
                ? new Route.Instead(Lexer.lex("DO 0", cursor.tokens().dialect()))
                : query.route(change.databaseOf(name), change.session(), change.topology());
    }

    /** Has the server give its note. */
    private Route alreadyThere(LogicalTable table) {
        PhysicalTable first = table.physicalTables().get(0);
        byte[] sql = change.newText()
                .text("CREATE TABLE IF NOT EXISTS")
                .table(first)
                .text(" (unused INT)")
                .toBytes();
        return new Route.Ddl(
                table.database(),
                List.of(),
                List.of(new ShardStatement(first.shard(), sql, List.of(first), ShardStatement.NO_KEY, true)));
    }

    private void define(LogicalTable table, Cursor cursor) {
        Definition definition = new Definition();
        cursor.group().split().forEach(definition::readElement);
        TableOptions options = TableOptions.read(cursor, table);
        ServerVersion version = cursor.tokens().dialect().version();
        String collation = options.text().collation(change.databaseOf(table).defaultCollation(), version);
        TableSchema schema = new TableSchema(
                definition.columns().stream()
                        .map(column -> column.schema(collation, version, definition.isPrimary(column)))
                        .toList(),
                definition.uniqueKeys(),
                definition.uniqueKeyNames(),
                false);
        TableChecks checks = new TableChecks(change, table);
        checks.checkNew(schema);
        checks.checkConstraints(definition);
    }

    private Route like(LogicalTable table, TableName name, TableName sourceName) {
        LogicalDatabase database = Names.database(change.topology(), change.context(), sourceName.database());
        if (TableNames.view(change.topology(), change.context(), sourceName.database(), sourceName.name()) != null) {
            throw ErrorCode.WRONG_OBJECT.exception(database.name(), sourceName.name(), "BASE TABLE");
        }
        LogicalTable source =
                Names.existing(change.topology(), change.context(), sourceName.database(), sourceName.name());
        PhysicalTable local = source.standIn(table.physicalTables().get(0).shard());
        if (table.isUnsharded() && local != null && !source.isTemporary()) {
            new TableChecks(change, table).checkNew(Objects.requireNonNull(source.schema()));
            change.mention(sourceName, target -> local);
            return change.everywhere(table);
        }
        Tokens tokens = change.tokens();
        Dialect dialect = tokens.dialect();
        return new Route.Query(
                Lexer.lex("SHOW CREATE TABLE " + tokens.source(sourceName.from(), sourceName.to()), dialect),
                "create the table from this definition",
                false,
                rows -> {
                    String printed = new String(
                            Objects.requireNonNull(rows.iterator().next().get(1)), StandardCharsets.UTF_8);
                    return new Route.Instead(Lexer.lex(
                            tokens.source(0, name.to()) + " "
                                    + PrintedTable.read(printed, dialect).forCopy(),
                            dialect));
                });
    }
}
