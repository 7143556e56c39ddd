package io.shardline.routing.insert;

import io.shardline.routing.index.IndexedColumns;
import io.shardline.routing.lex.Dialect;
import io.shardline.routing.placement.Key;
import io.shardline.routing.placement.KeyColumn;
import io.shardline.routing.placement.Literal;
import io.shardline.routing.plan.Changed;
import io.shardline.routing.schema.GlobalIndex;
import io.shardline.routing.schema.LogicalTable;
import io.shardline.routing.schema.TableSchema;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;

/**
 * The unique keys by which the rows that a REPLACE, IGNORE or upsert touches can be found. A row that is inserted has
 * all the given values, and one that is updated keeps those of the key on which it conflicted.
 */
final class ConflictKeys {
    private final Given statement;
    private final LogicalTable table;
    private final Body body;
    private final Rows rows;
    private final boolean changesEntries;
    private final List<List<String>> all;
    private final List<List<String>> given;
    private final List<GlobalIndex> contested;

    ConflictKeys(Given statement, Rows rows) {
        this.statement = statement;
        this.table = statement.table();
        this.body = statement.body();
        this.rows = rows;
        IndexedColumns indexed = IndexedColumns.of(table);
        this.changesEntries = statement.head().replaces()
                || body.updates().stream().anyMatch(update -> indexed.includes(update.column()) && !isIdle(update));
        this.all = changesEntries
                ? statement.target().schema().uniqueKeys()
                : table.completeIndexes().stream()
                        .map(GlobalIndex::rowKey)
                        .distinct()
                        .toList();
        this.given = all.stream()
                .filter(key -> key.stream().noneMatch(rows::generatesAll))
                .toList();
        this.contested = table.completeIndexes().stream()
                .filter(index -> index.unique() && given.contains(index.columns()))
                .toList();
    }

    /** Whether an update leaves its column equal: it assigns the column to itself, or the conflict was on its value. */
    private boolean isIdle(Body.Assignment update) {
        return body.keepsValue(update, table.name())
                && (body.isOwnValue(update, table.name())
                        || statement.target().schema().uniqueKeys().stream()
                                .allMatch(key -> key.stream()
                                        .anyMatch(name ->
                                                rows.generatesAll(name) || name.equalsIgnoreCase(update.column()))));
    }

    /** Whether {@link ConflictSteps} can tell by these keys what becomes of every entry. */
    boolean findEveryConflict() {
        List<String> columns = all.stream().flatMap(List::stream).distinct().toList();
        // One server would skip an update that makes a duplicate, but the entries find that out too late.
        return !(changesEntries && statement.head().ignores())
                // Without gap locks, a conflicting row could arrive between the first reading and the write.
                && (!changesEntries
                        || given.size() == contested.size()
                        || statement.session().locksGaps())
                && body.updates().stream()
                        .allMatch(update -> columns.stream().noneMatch(update.column()::equalsIgnoreCase)
                                || body.keepsValue(update, table.name()))
                && columns.stream().allMatch(name -> table.uniqueKeyColumn(name) != null);
    }

    /** Whether the keys and the claims hold what the rows give: values that a server stores as they are. */
    boolean areExact() {
        return Stream.concat(
                        all.stream()
                                .flatMap(List::stream)
                                .distinct()
                                .map(table::uniqueKeyColumn)
                                .filter(Objects::nonNull),
                        Objects.requireNonNull(table.placement()).columns().stream())
                .allMatch(this::findsItsRows);
    }

    /** Whether a row can conflict only on the contested keys. */
    boolean areAllContested() {
        return statement.target().schema().uniqueKeys().stream()
                .allMatch(key -> key.stream().anyMatch(rows::generatesAll)
                        || contested.stream().anyMatch(index -> index.columns().equals(key)));
    }

    /** Whether a reply proves that every row was inserted as it was given, where none can conflict on a contested key. */
    boolean showsAllInserted(Changed reply) {
        boolean onlyInserts = body.updates().isEmpty() && !statement.head().replaces();
        return reply.warnings() == 0 && reply.affectedRows() == rows.count() && (onlyInserts || areAllContested());
    }

    /** Whether each row's value in a column equals what is stored for it. */
    private boolean findsItsRows(KeyColumn column) {
        Dialect dialect = body.tokens().dialect();
        Rows.Values values = rows.stored(column.name());
        for (int row = 0; row < rows.count(); row++) {
            Literal value = values.of(row);
            Key compared = value == null ? null : column.compared(value, dialect);
            if (value == null
                    || (!(value instanceof Literal.Null)
                            && (compared == null || !compared.equals(column.stored(value, dialect))))) {
                return false;
            }
        }
        return true;
    }

    /** Whether rows that exist may lose or change entries. Otherwise only new rows matter. */
    boolean changesEntries() {
        return changesEntries;
    }

    List<List<String>> all() {
        return all;
    }

    /** Those on which a row can conflict, since the proxy does not generate them. */
    List<List<String>> given() {
        return given;
    }

    /** The indexes of the given keys whose conflicting row may lie in any physical table. */
    List<GlobalIndex> contested() {
        return contested;
    }

    /**
     * Whether a row that conflicts on this index can be sent to the holder's table, and will leave the holder there. An
     * upsert updates the row that it meets first: by the primary key, and after that in an order of the server's.
     */
    boolean mayRedirect(GlobalIndex index) {
        TableSchema schema = statement.target().schema();
        if (statement.head().replaces()
                || body.updates().stream()
                        .anyMatch(update ->
                                statement.target().places(update.column()) && !body.isOwnValue(update, table.name()))) {
            return false;
        }
        boolean onlyKey = schema.uniqueKeys().stream()
                .allMatch(key -> key.equals(index.columns()) || key.stream().anyMatch(rows::generatesAll));
        // Among several rows, an earlier one may take the value away from its holder.
        return body.updates().isEmpty()
                || onlyKey
                || (schema.isPrimary(index.columns()) && (!changesEntries || rows.count() == 1));
    }
}
