package io.shardline.routing.ddl;

import io.shardline.config.TableRule;
import io.shardline.protocol.ErrorCode;
import io.shardline.protocol.SqlException;
import io.shardline.routing.lex.ServerVersion;
import io.shardline.routing.lex.Tokens;
import io.shardline.routing.plan.Names;
import io.shardline.routing.scan.Cursor;
import io.shardline.routing.schema.ColumnSchema;
import io.shardline.routing.schema.LogicalDatabase;
import io.shardline.routing.schema.LogicalTable;
import io.shardline.routing.schema.PhysicalTable;
import io.shardline.routing.schema.TableSchema;
import java.util.List;
import java.util.Objects;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Refuses a definition that does not fit a table's rule, or whose constraints no single shard could enforce. */
final class TableChecks {
    private final Change change;
    private final LogicalTable table;
    private final LogicalDatabase database;
    private final List<String> placing;

    TableChecks(Change change, LogicalTable table) {
        this.change = change;
        this.table = table;
        this.database = change.databaseOf(table);
        this.placing = database.placingColumns(table);
    }

    /** Checks the columns and unique keys of a table that is being created. */
    void checkNew(TableSchema schema) {
        database.objection(table, schema).ifPresent(reason -> {
            throw refusal(reason);
        });
    }

    /** Checks what is being added to an existing table. */
    void checkAdded(Definition added, @Nullable String defaultCollation) {
        TableSchema current = Objects.requireNonNull(table.schema());
        if (!added.uniqueKeys().isEmpty()) {
            ServerVersion version = change.context().dialect().version();
            // If a collation that is not known here turns out unfit, writes to the key are refused.
            Stream<ColumnSchema> newColumns = added.columns().stream()
                    .map(column -> column.schema(defaultCollation, version, added.isPrimary(column)));
            List<ColumnSchema> columns =
                    Stream.concat(current.columns().stream(), newColumns).toList();
            checkNew(new TableSchema(
                    columns,
                    Stream.concat(current.uniqueKeys().stream().limit(1), added.uniqueKeys().stream())
                            .toList(),
                    false));
            if (!database.sharedKeys(table, new TableSchema(columns, added.uniqueKeys(), false))
                    .isEmpty()) {
                change.requireEmptyTable();
            }
        }
        checkConstraints(added);
    }

    /** Checks what follows DROP. The entries of an index that is not unique name their rows by the primary key. */
    void checkDropped(Cursor dropped) {
        boolean primary = dropped.sees("PRIMARY");
        if (dropped.accept("FOREIGN", "KEY") || dropped.acceptAny("INDEX", "KEY", "CONSTRAINT", "CHECK")) {
            dropped.accept("IF", "EXISTS");
            nameIfSchemaWide(dropped);
            primary = dropped.name().equalsIgnoreCase("PRIMARY");
        }
        if (primary && table.completeIndexes().stream().anyMatch(index -> !index.unique())) {
            throw refusal("the global indexes of its rule hold its primary key");
        }
    }

    /** Notes the name that comes next if it is that of a foreign key, of the index made for one, or of a check. */
    void nameIfSchemaWide(Cursor name) {
        Tokens tokens = name.tokens();
        int at = name.position();
        boolean index = Stream.of(at - 1, at - 3)
                .anyMatch(kind ->
                        tokens.is(kind, "INDEX") || (tokens.is(kind, "KEY") && !tokens.is(kind - 1, "FOREIGN")));
        if (database.hasMarkedName(table, tokens.name(at), index)) {
            change.nameConstraints(List.of(at));
        }
    }

    /** Checks the foreign keys, and points each at its physical parent. */
    void checkConstraints(Definition definition) {
        change.nameConstraints(definition.schemaWideNames());
        for (ForeignKey key : definition.foreignKeys()) {
            String parentDatabase = Objects.requireNonNullElse(key.parent().database(), table.database());
            LogicalTable parent = Names.resolve(
                    change.topology(),
                    change.context(),
                    parentDatabase,
                    key.parent().name());
            if (key.cascades() && !(table.isUnsharded() && parent.isUnsharded())) {
                throw refusal("a cascade would change rows without the proxy's knowledge");
            }
            change.mention(key.parent(), physicalParent(key, parent));
        }
    }

    private UnaryOperator<PhysicalTable> physicalParent(ForeignKey key, LogicalTable parent) {
        List<PhysicalTable> parents = parent.physicalTables();
        if (parent.database().equals(table.database())) {
            if (parent.isBroadcast() || (parent.isUnsharded() && table.isUnsharded())) {
                return child -> parents.stream()
                        .filter(copy -> copy.shard().equals(child.shard()))
                        .findFirst()
                        .orElseThrow();
            }
            if (isColocated(key, parent)) {
                return child -> parents.get(table.physicalTables().indexOf(child));
            }
        }
        throw refusal("a row's parent in '" + parent.name() + "' may lie on another shard. A foreign key must refer"
                + " to a broadcast table, or join the shard keys of tables with one layout");
    }

    /** Goes by the rules alone, since a dump creates children before parents. The server checks the types. */
    private boolean isColocated(ForeignKey key, LogicalTable parent) {
        List<String> parentPlacing = database.placingColumns(parent);
        return table.rule() instanceof TableRule.Sharded own
                && parent.rule() instanceof TableRule.Sharded other
                && own.layout().equals(other.layout())
                && own.key().size() == other.key().size()
                && placing.size() == parentPlacing.size()
                && placing.indexOf(own.tableKey()) == parentPlacing.indexOf(other.tableKey())
                && placing.indexOf(own.salt()) == parentPlacing.indexOf(other.salt())
                && IntStream.range(0, placing.size())
                        .allMatch(index -> key.equates(placing.get(index), parentPlacing.get(index)));
    }

    private SqlException refusal(String reason) {
        return ErrorCode.UNSAFE_DDL.exception(table.name(), reason);
    }
}
