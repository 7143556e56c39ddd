package io.shardline.routing.ddl;

import io.shardline.protocol.ErrorCode;
import io.shardline.protocol.SqlException;
import io.shardline.routing.lex.ServerVersion;
import io.shardline.routing.lex.Tokens;
import io.shardline.routing.plan.Names;
import io.shardline.routing.scan.Cursor;
import io.shardline.routing.schema.ColumnSchema;
import io.shardline.routing.schema.ConstraintNames;
import io.shardline.routing.schema.LogicalDatabase;
import io.shardline.routing.schema.LogicalTable;
import io.shardline.routing.schema.Parentage;
import io.shardline.routing.schema.TableSchema;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Refuses a definition that does not fit a table's rule, or whose constraints no single shard could enforce. */
final class TableChecks {
    private final Change change;
    private final LogicalTable table;
    private final LogicalDatabase database;

    TableChecks(Change change, LogicalTable table) {
        this.change = change;
        this.table = table;
        this.database = change.databaseOf(table);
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
        if (primary) {
            change.dependants(table).requireNoneFollows("must keep its primary key");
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
        change.nameConstraint(at, target -> ConstraintNames.existing(tokens.name(at), index, database, target));
    }

    /** Checks the foreign keys, and points each at its physical parent. */
    void checkConstraints(Definition definition) {
        for (int token : definition.schemaWideNames()) {
            change.nameConstraint(
                    token, target -> ConstraintNames.physical(change.tokens().name(token), database, table, target));
        }
        for (ForeignKey key : definition.foreignKeys()) {
            String parentDatabase = Objects.requireNonNullElse(key.parent().database(), table.database());
            LogicalTable parent = Names.resolve(
                    change.topology(),
                    change.context(),
                    parentDatabase,
                    key.parent().name());
            if (table.slices() != null || parent.slices() != null) {
                throw refusal("a table that is split by date can have no foreign key, and none can refer to it");
            }
            if (parent.isDerived()) {
                throw refusal("'" + parent.name() + "' is derived, so its rows come and go regardless of foreign keys");
            }
            if (key.cascades()) {
                change.dependants(table)
                        .requireNoneFollows("can have no cascade, which leaves no rows in the binary log");
            }
            if (key.cascades() && !(table.isUnsharded() && parent.isUnsharded())) {
                throw refusal("a cascade would change rows without the proxy's knowledge");
            }
            Parentage parentage = new Parentage(table, key.columns(), parent, key.parentColumns());
            parentage.obstacle(database).ifPresent(reason -> {
                throw refusal(reason);
            });
            change.mention(key.parent(), parentage::parentOf);
        }
    }

    private SqlException refusal(String reason) {
        return ErrorCode.UNSAFE_DDL.exception(table.name(), reason);
    }
}
