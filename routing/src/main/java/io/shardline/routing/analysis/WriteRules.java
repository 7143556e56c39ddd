package io.shardline.routing.analysis;

import io.shardline.protocol.SqlException;
import io.shardline.routing.index.IndexedColumns;
import io.shardline.routing.model.Expression;
import io.shardline.routing.model.Operator;
import io.shardline.routing.model.Span;
import io.shardline.routing.model.Statement;
import io.shardline.routing.plan.WriteReply;
import io.shardline.routing.rewrite.Execution;
import io.shardline.routing.schema.ColumnSchema;
import io.shardline.routing.schema.LogicalTable;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Proves that an UPDATE, DELETE or INSERT ... SELECT can go to the shards as it is: it leaves every row where it belongs,
 * every index entry as it is, and all copies alike.
 */
public final class WriteRules {
    private final WrittenTables written;
    private final Analysis analysis;
    private final Statement statement;
    private final List<TableUse> targets;
    private final List<KeyAssignment> presumedKeys = new ArrayList<>();
    private final Set<SourceColumn> changed = new HashSet<>();
    private final List<Predicate<Execution>> conditions = new ArrayList<>();

    private WriteRules(WrittenTables written) {
        this.written = written;
        this.analysis = written.analysis;
        this.statement = written.statement();
        this.targets = written.all().stream().map(each -> each.use).toList();
    }

    /** Null if the proof fails whatever the statement's values are. */
    public static @Nullable Write direct(WrittenTables written) {
        return new WriteRules(written).prove();
    }

    private @Nullable Write prove() {
        LogicalTable copied = targets.stream()
                .map(TableUse::table)
                .filter(LogicalTable::isBroadcast)
                .findFirst()
                .orElse(null);
        if (!written.all().stream().flatMap(each -> each.assignments().stream()).allMatch(this::keepsPlace)
                || targets.stream().anyMatch(this::changesEntries)
                || (!presumedKeys.isEmpty() && !matchesOneRow())
                || (copied != null && !BroadcastRules.hold(written, copied))) {
            return null;
        }
        TableUse inserted = analysis.inserted;
        Distribution.Role role = null;
        if (statement instanceof Statement.Insert insert && inserted != null) {
            role = InsertedRows.place(insert, inserted, analysis);
            if (role == null) {
                return null;
            }
        }
        return new Write(
                analysis.dispatch(role),
                copied,
                scatters(role),
                List.copyOf(conditions),
                List.copyOf(presumedKeys),
                analysis.lookup(),
                // Only unsharded tables can have triggers and cascading keys, or be views.
                analysis.callsStoredFunction()
                        || targets.stream().anyMatch(use -> use.table().isUnsharded()),
                inserted != null && inserted.table().isUnsharded(),
                new WriteReply(analysis.traits().assignedVariables(), List.of(), false));
    }

    /** Whether the statement may change entries of a table's global indexes. So it may if one is incomplete. */
    private boolean changesEntries(TableUse use) {
        for (List<String> key : use.table().unenforcedKeys()) {
            if (mayChange(use, key)) {
                return true;
            }
        }
        List<String> held = IndexedColumns.of(use.table()).names();
        return !held.isEmpty() && (statement instanceof Statement.Delete || mayChange(use, held));
    }

    /** A key's part that is a prefix or an expression has no column, and may change with any. */
    private boolean mayChange(TableUse use, List<String> columns) {
        return statement instanceof Statement.Update
                && columns.stream()
                        .map(use.source().columns()::only)
                        .anyMatch(column -> column == null || changes(column));
    }

    private boolean changes(SourceColumn column) {
        ColumnSchema schema = Objects.requireNonNull(column.schema());
        return changed.contains(column) || schema.generated() || schema.onUpdate();
    }

    /** A key must not move its row, and the proxy must see an id so that it never generates it. */
    private boolean keepsPlace(Statement.Assignment assignment) {
        SourceColumn column = written.assigned(assignment);
        TableUse use = Objects.requireNonNull(column.source().use());
        if (use.table().isUnsharded() || column.equals(written.meaning(assignment.value()))) {
            return true;
        }
        int key = use.table().isSharded() ? use.keyColumns().indexOf(column) : -1;
        Span held = heldTo(column, key >= 0);
        Span value = statement instanceof Statement.Update && assignment.value() instanceof Expression.Constant constant
                ? constant.span()
                : null;
        if (key >= 0 && value != null) {
            KeyAssignment same = new KeyAssignment(use.placement().columns().get(key), value);
            if (held == null) {
                presumedKeys.add(same);
            } else {
                conditions.add(execution -> same.keeps(held, execution));
            }
            return true;
        }
        boolean id = Objects.requireNonNull(column.schema()).autoIncrement();
        // An ORM may set every column, the primary key to what it is.
        boolean identifies = !use.table().completeIndexes().isEmpty()
                && use.rowKeys().stream().limit(1).anyMatch(rowKey -> rowKey.contains(column));
        if ((id || identifies) && held != null && value != null) {
            conditions.add(execution -> execution.sameText(value, held));
            return true;
        }
        changed.add(column);
        return key < 0 && !id;
    }

    /** The constant that a column equals in every row that is changed. */
    private @Nullable Span heldTo(SourceColumn column, boolean comparedAsKey) {
        for (Condition condition : column.source().filters()) {
            if (condition instanceof Condition.Compared compared
                    && (comparedAsKey
                            ? compared.operator() == Operator.EQUAL
                            : compared.leavesOneValue(analysis.tokens))
                    && compared.column().equals(column)) {
                return compared.constant();
            }
        }
        return null;
    }

    private boolean matchesOneRow() {
        TableUse use = targets.get(0);
        return !written.joins()
                && use.table().unenforcedKeys().isEmpty()
                && analysis.traits().assignedVariables().isEmpty()
                && use.rowKeys().stream().anyMatch(analysis.top.heldToOneValue(analysis.tokens)::containsAll);
    }

    private boolean scatters(Distribution.@Nullable Role insertedRole) {
        TableUse driver;
        try {
            driver = analysis.requireSeparableRows();
        } catch (SqlException inseparable) {
            return false;
        }
        boolean separable = statement instanceof Statement.Insert
                ? analysis.colocation.decomposes(analysis.top, driver)
                : statement.query().limit() == null;
        return separable
                && targets.stream()
                        .allMatch(target -> (analysis.colocation.isInStep(target)
                                        || insertedRole instanceof Distribution.Role.Driven)
                                && !isReadElsewhere(target));
    }

    /** Whether one shard's statement may read rows of a table that another's has changed already. */
    private boolean isReadElsewhere(TableUse target) {
        return analysis.names.uses.stream()
                .anyMatch(use -> !targets.contains(use)
                        && !analysis.colocation.isDriven(use)
                        && use.table().equals(target.table()));
    }
}
