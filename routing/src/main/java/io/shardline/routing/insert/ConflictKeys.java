package io.shardline.routing.insert;

import io.shardline.protocol.ErrorCode;
import io.shardline.protocol.SqlException;
import io.shardline.routing.index.IndexedColumns;
import io.shardline.routing.index.RowImage;
import io.shardline.routing.lex.Dialect;
import io.shardline.routing.placement.Key;
import io.shardline.routing.placement.KeyColumn;
import io.shardline.routing.placement.Literal;
import io.shardline.routing.schema.GlobalIndex;
import io.shardline.routing.schema.LogicalTable;
import java.util.List;
import java.util.Objects;

/**
 * The unique keys by which the rows that a REPLACE, IGNORE or upsert touches can be found. A row that is inserted has
 * all the given values, and one that is updated keeps those of the key on which it conflicted.
 */
final class ConflictKeys {
    private final LogicalTable table;
    private final boolean changesEntries;
    private final List<List<String>> all;
    private final List<List<String>> given;
    private final List<GlobalIndex> contested;

    ConflictKeys(Target target, Body body, Rows rows) {
        this.table = target.table();
        IndexedColumns indexed = IndexedColumns.of(table);
        this.changesEntries = body.tokens().is(0, "REPLACE")
                || body.updates().stream()
                        .anyMatch(update -> indexed.includes(update.column()) && !isIdle(update, body, rows));
        this.all = changesEntries
                ? target.schema().uniqueKeys()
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
        boolean ignore = body.tokens().is(1, "IGNORE") || body.tokens().is(2, "IGNORE");
        if (ignore && changesEntries) {
            // One server would skip an update that makes a duplicate, but the entries find that out too late.
            throw refusal("has IGNORE and sets an indexed column");
        }
        for (Body.Assignment update : body.updates()) {
            boolean inKey = all.stream().flatMap(List::stream).anyMatch(update.column()::equalsIgnoreCase);
            if (inKey && !body.keepsValue(update, table.name())) {
                throw refusal("gives '" + update.column() + "' another value than VALUES(" + update.column() + ")");
            }
        }
    }

    /** Whether an update leaves its column equal: it assigns the column to itself, or the conflict was on its value. */
    private boolean isIdle(Body.Assignment update, Body body, Rows rows) {
        return body.keepsValue(update, table.name())
                && (body.isOwnValue(update, table.name())
                        || Objects.requireNonNull(table.schema()).uniqueKeys().stream()
                                .allMatch(key -> key.stream()
                                        .anyMatch(name ->
                                                rows.generatesAll(name) || name.equalsIgnoreCase(update.column()))));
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

    /** Refuses values that would not find the rows that store them. */
    void checkValues(List<RowImage> rows, Dialect dialect) {
        for (String name : all.stream().flatMap(List::stream).distinct().toList()) {
            KeyColumn column = table.uniqueKeyColumn(name);
            if (column == null) {
                throw refusal("may conflict on a prefix, an expression or a column that has no key type");
            }
            for (RowImage row : rows) {
                Literal value = row.value(name);
                Key compared = column.compared(value, dialect);
                if (!(value instanceof Literal.Null)
                        && (compared == null || !compared.equals(column.stored(value, dialect)))) {
                    throw refusal("gives '" + name + "' a value that the server would convert");
                }
            }
        }
    }

    SqlException refusal(String what) {
        return ErrorCode.UNSUPPORTED.exception("a REPLACE, IGNORE or ON DUPLICATE KEY UPDATE that " + what + ", since '"
                + table.name() + "' has a global index");
    }
}
