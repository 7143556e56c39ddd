package io.shardline.routing.ddl;

import io.shardline.protocol.ErrorCode;
import io.shardline.routing.index.Entries;
import io.shardline.routing.index.IndexedColumns;
import io.shardline.routing.lex.Dialect;
import io.shardline.routing.lex.SqlMode;
import io.shardline.routing.lex.SqlText;
import io.shardline.routing.plan.Functions;
import io.shardline.routing.plan.Route;
import io.shardline.routing.scan.Cursor;
import io.shardline.routing.schema.ColumnSchema;
import io.shardline.routing.schema.GlobalIndex;
import io.shardline.routing.schema.LogicalTable;
import io.shardline.routing.schema.TableSchema;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The changes of one ALTER TABLE. */
final class AlterTable {
    private static final Set<String> COLUMN_CHANGES = Functions.words("ADD ALTER CHANGE MODIFY");

    private final Change change;
    private final LogicalTable table;
    private final TableSchema schema;
    private final List<String> placing;
    private final IndexedColumns indexed;
    private final Definition added = new Definition();

    /** What a text column gets if it names none; null if the statement changes that too. */
    private @Nullable String defaultCollation;

    AlterTable(Change change, LogicalTable table) {
        this.change = change;
        this.table = table;
        this.schema = Objects.requireNonNull(table.schema());
        this.placing = change.databaseOf(table).placingColumns(table);
        this.indexed = IndexedColumns.of(table);
    }

    Route route(Cursor cursor) {
        if (cursor.accept("WAIT")) {
            cursor.skip();
        }
        cursor.accept("NOWAIT");
        List<Cursor> parts = cursor.split();
        boolean keepsDefault = parts.stream().noneMatch(AlterTable::setsDefaultCollation)
                && !change.databaseOf(table).drift().containsKey(table.name());
        defaultCollation = keepsDefault ? schema.collation() : null;
        parts.forEach(this::read);
        new TableChecks(change, table).checkAdded(added, defaultCollation);
        return change.everywhere(table);
    }

    private static boolean setsDefaultCollation(Cursor part) {
        return !COLUMN_CHANGES.contains(part.word())
                && Stream.of("CHARSET", "SET", "COLLATE")
                        .anyMatch(word -> part.fork().seek(word));
    }

    private void read(Cursor part) {
        // It follows the last change without a comma.
        Cursor partitioning = part.fork();
        if (partitioning.seek("PARTITION")) {
            TableOptions.read(partitioning, table);
        }
        boolean mayDeleteRows =
                part.sees("TRUNCATE", "PARTITION") || part.sees("DROP", "PARTITION") || part.sees("REORGANIZE");
        if (mayDeleteRows && !table.completeIndexes().isEmpty()) {
            throw refusal("the partition's rows would leave their entries in its global indexes; use DELETE");
        }
        if (part.accept("ADD")) {
            add(part);
        } else if (part.acceptAny("CHANGE", "MODIFY")) {
            redefine(part, part.tokens().is(part.position() - 1, "CHANGE"));
        } else if (part.accept("DROP")) {
            drop(part);
        } else if (part.accept("RENAME")) {
            rename(part);
        } else if (part.accept("CONVERT", "TO")) {
            String collation = TableOptions.read(part, table)
                    .text()
                    .collation(null, change.context().dialect().version());
            Stream.concat(placing.stream(), indexed.names().stream())
                    .filter(name -> isTextOtherThan(collation, name))
                    .forEach(this::requireFree);
        } else if (part.acceptAny("DISCARD", "IMPORT")) {
            throw ErrorCode.UNSUPPORTED.exception("discarding or importing a tablespace");
        } else if (part.accept("ALTER", "CHECK")
                || part.accept("ALTER", "CONSTRAINT")
                || part.accept("ALTER", "INDEX")) {
            part.accept("IF", "EXISTS");
            new TableChecks(change, table).nameIfSchemaWide(part);
        } else if (!part.acceptAny("ALTER", "ORDER")) {
            TableOptions.read(part, table);
        }
    }

    private void add(Cursor part) {
        if (part.sees("PARTITION") || part.sees("SYSTEM", "VERSIONING")) {
            TableOptions.read(part, table);
            return;
        }
        if (part.fork().seek("PRIMARY") && !isStrict() && placing.stream().anyMatch(this::isNullable)) {
            throw refusal("outside strict mode, a primary key would turn NULL shard keys into other values");
        }
        part.accept("COLUMN");
        part.accept("IF", "NOT", "EXISTS");
        int before = added.columns().size();
        (part.sees("(") ? part.group().split() : List.of(part)).forEach(added::readElement);
        for (ColumnSpec column : added.columns().subList(before, added.columns().size())) {
            if (!table.isUnsharded() && column.autoIncrement()) {
                throw refusal("each shard would number its rows in '" + column.name() + "' by itself");
            }
            if (!table.isUnsharded() && column.hasVolatileValue()) {
                throw refusal("each shard would fill '" + column.name() + "' by itself; add the column first, and"
                        + " then its default");
            }
        }
    }

    private void redefine(Cursor part, boolean renames) {
        part.accept("COLUMN");
        part.accept("IF", "EXISTS");
        String name = (renames ? part : part.fork()).columnName();
        ColumnSchema current = schema.column(name);
        ColumnSpec column = added.readColumn(part);
        if (!column.name().equalsIgnoreCase(name)) {
            change.dependants(table).requireNoneNeeds(name);
        }
        ColumnSchema redefined =
                column.schema(defaultCollation, change.context().dialect().version(), column.primary());
        // MODIFY too gives a column the letter case that it is written in, and an index's name follows that.
        if (current == null
                || !Widening.keepsValues(current, redefined)
                || (indexed.includes(name) && !current.name().equals(column.name()))) {
            requireFree(name);
        } else {
            for (GlobalIndex index : table.completeIndexes()) {
                if (index.entryColumns().contains(current)) {
                    index.physicalTables()
                            .forEach(entries -> change.follow(
                                    entries, index.widenStatement(entries, current, redefined.columnType())));
                }
            }
        }
        boolean wasNumbered = current != null && current.autoIncrement();
        if (!table.isUnsharded() && column.autoIncrement() && !wasNumbered) {
            throw refusal("each shard would number its rows in '" + name + "' by itself");
        }
    }

    private void drop(Cursor part) {
        new TableChecks(change, table).checkDropped(part.fork());
        // The words that start the other forms of DROP are reserved, so none can be an unquoted column.
        part.accept("COLUMN");
        part.accept("IF", "EXISTS");
        if (!Definition.startsConstraint(part)) {
            requireUnused(part.columnName());
        }
    }

    private void rename(Cursor part) {
        if (part.accept("COLUMN")) {
            part.accept("IF", "EXISTS");
            requireUnused(part.columnName());
        } else if (part.acceptAny("INDEX", "KEY")) {
            part.accept("IF", "EXISTS");
            new TableChecks(change, table).nameIfSchemaWide(part);
            String from = part.name();
            part.expect("TO");
            renameKey(from, part.name());
        } else {
            part.acceptAny("TO", "AS", "=");
            change.rename(table, part.tableName(), false);
        }
    }

    /** Error 1062 gives the name of an entry table's key. */
    private void renameKey(String from, String to) {
        String rename = " RENAME INDEX " + SqlText.quoteName(from) + " TO " + SqlText.quoteName(to);
        for (GlobalIndex index : table.completeIndexes()) {
            if (from.equalsIgnoreCase(index.keyName())) {
                index.physicalTables()
                        .forEach(entries -> change.follow(entries, "ALTER TABLE " + Entries.nameOf(entries) + rename));
            }
        }
    }

    private boolean isStrict() {
        Dialect dialect = change.context().dialect();
        return dialect.has(SqlMode.STRICT_TRANS_TABLES) || dialect.has(SqlMode.STRICT_ALL_TABLES);
    }

    private boolean isNullable(String name) {
        ColumnSchema column = schema.column(name);
        return column != null && column.nullable();
    }

    private boolean isTextOtherThan(@Nullable String collation, String name) {
        ColumnSchema column = schema.column(name);
        return column != null
                && column.collation() != null
                && !column.collation().equals(collation);
    }

    /** For a column that is to lose its name. */
    private void requireUnused(String column) {
        requireFree(column);
        change.dependants(table).requireNoneNeeds(column);
    }

    private void requireFree(String column) {
        boolean places = placing.stream().anyMatch(column::equalsIgnoreCase);
        if (places || indexed.includes(column)) {
            throw refusal((places ? "its rows are placed by '" : "a global index holds '") + column
                    + "', which can only be widened, and must keep its collation");
        }
    }

    private RuntimeException refusal(String reason) {
        return ErrorCode.UNSAFE_DDL.exception(table.name(), reason);
    }
}
