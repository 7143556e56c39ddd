package io.shardline.routing.ddl;

import io.shardline.protocol.ErrorCode;
import io.shardline.routing.lex.ServerVersion;
import io.shardline.routing.plan.Names;
import io.shardline.routing.plan.Route;
import io.shardline.routing.scan.Cursor;
import io.shardline.routing.scan.TableName;
import io.shardline.routing.schema.LogicalTable;
import io.shardline.routing.schema.TableSchema;
import java.util.Objects;

/** CREATE TABLE, from a definition or LIKE another table. */
final class CreateTable {
    private final Change change;

    CreateTable(Change change) {
        this.change = change;
    }

    Route route(Cursor cursor) {
        cursor.accept("IF", "NOT", "EXISTS");
        LogicalTable table = change.created(cursor.tableName());
        if (cursor.accept("LIKE") || cursor.accept("(", "LIKE")) {
            like(table, cursor.tableName());
        } else {
            define(table, cursor);
        }
        return change.everywhere(table);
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

    private void like(LogicalTable table, TableName sourceName) {
        LogicalTable source =
                Names.existing(change.topology(), change.context(), sourceName.database(), sourceName.name());
        if (source.isUnsharded() && !table.isUnsharded()) {
            throw ErrorCode.UNSAFE_DDL.exception(
                    table.name(), "'" + source.name() + "' is not on every shard; give the definition in full");
        }
        new TableChecks(change, table).checkNew(Objects.requireNonNull(source.schema()));
        change.mention(
                sourceName,
                target -> source.physicalTables().stream()
                        .filter(candidate ->
                                candidate.shard().server().equals(target.shard().server()))
                        .findFirst()
                        .orElseThrow(() -> ErrorCode.UNSAFE_DDL.exception(
                                table.name(),
                                "'" + source.name() + "' is not on the server of shard "
                                        + target.shard().name() + "; give the definition in full")));
    }
}
