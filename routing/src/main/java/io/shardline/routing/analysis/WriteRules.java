package io.shardline.routing.analysis;

import io.shardline.protocol.ErrorCode;
import io.shardline.protocol.SqlException;
import io.shardline.routing.index.IndexedColumns;
import io.shardline.routing.model.Expression;
import io.shardline.routing.model.From;
import io.shardline.routing.model.Operator;
import io.shardline.routing.model.Span;
import io.shardline.routing.model.Statement;
import io.shardline.routing.model.StatementReader;
import io.shardline.routing.plan.Names;
import io.shardline.routing.rewrite.Edit;
import io.shardline.routing.rewrite.Execution;
import io.shardline.routing.schema.ColumnSchema;
import io.shardline.routing.schema.GlobalIndex;
import io.shardline.routing.schema.LogicalTable;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Proves that an UPDATE, DELETE or INSERT ... SELECT leaves every row where it belongs, and all copies alike. */
public final class WriteRules {
    private final Analysis analysis;
    private final Statement statement;
    private final Set<TableUse> targets = new LinkedHashSet<>();
    private final List<KeyAssignment> checkedByRow = new ArrayList<>();
    private final Set<SourceColumn> changed = new HashSet<>();
    private final List<Consumer<Execution>> checks = new ArrayList<>();

    private WriteRules(Analysis analysis, Statement statement) {
        this.analysis = analysis;
        this.statement = statement;
    }

    /** Checks a write. Fails if no execution of the statement can be served */
    public static Write check(Statement statement, Analysis analysis) {
        return new WriteRules(analysis, statement).check();
    }

    private Write check() {
        findTargets();
        targets.forEach(use -> Names.requireWriter(
                analysis.context, analysis.tokens.word(0), use.table().name()));
        analysis.traits().refuseAssignmentsInWrite();
        assignments().forEach(this::checkAssignment);
        LogicalTable copied = targets.stream()
                .map(TableUse::table)
                .filter(LogicalTable::isBroadcast)
                .findFirst()
                .orElse(null);
        List<Edit> edits = copied == null ? List.of() : BroadcastRules.check(analysis, statement, copied);
        TableUse inserted = analysis.inserted;
        Distribution.Role role = statement instanceof Statement.Insert insert && inserted != null
                ? InsertedRows.place(insert, inserted, analysis)
                : null;
        SqlException scatterRefusal = scatterRefusal(role);
        KeyedWrite keyed = null;
        if (statement instanceof Statement.Change change) {
            List<TableUse> indexed =
                    targets.stream().filter(this::changesEntries).toList();
            if (!indexed.isEmpty() || !checkedByRow.isEmpty()) {
                List<TableUse> locked = targets.stream()
                        .filter(use -> indexed.contains(use)
                                || checkedByRow.stream()
                                        .anyMatch(same -> same.table().equals(use.table())))
                        .toList();
                keyed = KeyedWrite.of(change, analysis, locked, this::changes, !indexed.isEmpty(), checkedByRow);
            } else if (scatterRefusal == null && change.query().limit() != null) {
                try {
                    keyed = KeyedWrite.of(change, analysis, targets, this::changes, false, List.of());
                } catch (SqlException refusal) {
                    scatterRefusal = refusal;
                }
            }
        }
        return new Write(
                analysis.dispatch(role, edits),
                copied,
                scatterRefusal,
                List.copyOf(checks),
                analysis.lookup(),
                keyed,
                // Only unsharded tables can have triggers and cascading keys, or be views.
                analysis.callsStoredFunction()
                        || targets.stream().anyMatch(use -> use.table().isUnsharded()),
                inserted != null && inserted.table().isUnsharded());
    }

    /** Whether the statement may change entries of a table's global indexes. Refuses what they could not enforce. */
    private boolean changesEntries(TableUse use) {
        for (List<String> key : use.table().unenforcedKeys()) {
            if (mayChange(use, key)) {
                throw ErrorCode.UNSUPPORTED.exception("changing unique key (" + String.join(", ", key) + ") of '"
                        + use.table().name() + "', which lacks the shard key and has no complete global index");
            }
        }
        for (GlobalIndex index : use.table().completeIndexes()) {
            if (index.unique() && mayChange(use, index.columns()) && StatementReader.ignoresErrors(analysis.tokens)) {
                throw ErrorCode.UNSUPPORTED.exception(
                        "UPDATE IGNORE of unique key " + index + ", which lacks the shard key");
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
        return changed.contains(column)
                || (statement instanceof Statement.Update && (schema.generated() || schema.onUpdate()));
    }

    private void findTargets() {
        if (analysis.inserted != null) {
            targets.add(analysis.inserted);
        } else if (statement instanceof Statement.Delete delete) {
            List<Source> sources = analysis.top.relation().sources();
            if (delete.targets().isEmpty()) {
                targets.add(writable(sources.get(0)));
            }
            delete.targets().forEach(target -> targets.add(writable(deleted(target, sources))));
        } else {
            assignments()
                    .forEach(assignment ->
                            targets.add(writable(assigned(assignment).source())));
        }
    }

    private static Source deleted(From.Table target, List<Source> sources) {
        List<Source> named = sources.stream()
                .filter(source -> source.name().equals(target.name()))
                .toList();
        if (named.size() > 1) {
            throw ErrorCode.DUPLICATE_ALIAS.exception(target.name());
        }
        TableUse use = named.isEmpty() ? null : named.get(0).use();
        if (named.isEmpty()
                || (use != null
                        && target.database() != null
                        && !use.table().database().equals(target.database()))) {
            throw ErrorCode.UNKNOWN_TABLE.exception(target.name());
        }
        return named.get(0);
    }

    private static TableUse writable(Source source) {
        TableUse use = source.use();
        if (use == null) {
            throw ErrorCode.UNSUPPORTED.exception("changing '" + source.name() + "', which is not a stored table");
        }
        return use;
    }

    private List<Statement.Assignment> assignments() {
        return statement instanceof Statement.Update update
                ? update.assignments()
                : statement instanceof Statement.Insert insert ? insert.onDuplicate() : List.of();
    }

    private SourceColumn assigned(Statement.Assignment assignment) {
        Expression.Column name = assignment.column();
        SourceColumn column = meaning(name);
        if (column == null) {
            boolean ambiguous = analysis.inserted == null
                    && analysis.top.relation().sources().size() > 1
                    && analysis.top.scope().mayHave(name);
            throw (ambiguous ? ErrorCode.AMBIGUOUS_COLUMN : ErrorCode.UNKNOWN_COLUMN).exception(name.name(), "SET");
        }
        return column;
    }

    private @Nullable SourceColumn meaning(Expression expression) {
        return expression instanceof Expression.Column
                ? analysis.names.resolved.get(expression.span().from())
                : null;
    }

    /** A key must not move its row, and an id is unique across shards only as the proxy gave it out. */
    private void checkAssignment(Statement.Assignment assignment) {
        SourceColumn column = assigned(assignment);
        TableUse use = writable(column.source());
        if (!use.table().isSharded() || column.equals(meaning(assignment.value()))) {
            return;
        }
        int key = use.keyColumns().indexOf(column);
        Span held = heldTo(column, key >= 0);
        Span value = assignment.value() instanceof Expression.Constant constant ? constant.span() : null;
        if (key >= 0) {
            if (value == null || !(statement instanceof Statement.Update)) {
                throw ErrorCode.SHARD_KEY_CHANGE.exception(
                        column.name(), use.table().name());
            }
            KeyAssignment same =
                    new KeyAssignment(use.table(), use.placement().columns().get(key), value);
            if (held != null) {
                checks.add(execution -> same.requireSame(held, execution));
            } else {
                checkedByRow.add(same);
            }
            return;
        }
        boolean id = Objects.requireNonNull(column.schema()).autoIncrement();
        // An ORM may set every column, the primary key to what it is. That must not keep rows from being found by it.
        boolean identifies = held != null
                && !use.table().completeIndexes().isEmpty()
                && use.rowKeys().stream().limit(1).anyMatch(rowKey -> rowKey.contains(column));
        if (!id && !identifies) {
            changed.add(column);
            return;
        }
        SqlException refusal = ErrorCode.UNSUPPORTED.exception("changing '" + column.name() + "', the "
                + (id ? "AUTO_INCREMENT column" : "primary key") + " of a sharded table");
        if (held == null || value == null) {
            throw refusal;
        }
        checks.add(execution -> {
            if (!execution.sameText(value, held)) {
                throw refusal;
            }
        });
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

    private @Nullable SqlException scatterRefusal(Distribution.@Nullable Role insertedRole) {
        try {
            TableUse driver = analysis.requireSeparableRows();
            Analysis.refuseIf(
                    statement instanceof Statement.Insert && !analysis.colocation.decomposes(analysis.top, driver),
                    "it groups or limits rows of several shards");
            for (TableUse target : targets) {
                String name = "'" + target.table().name() + "'";
                Analysis.refuseIf(
                        !analysis.colocation.isDriven(target) && !(insertedRole instanceof Distribution.Role.Driven),
                        "it changes " + name + " according to rows of other shards");
                Analysis.refuseIf(
                        analysis.names.uses.stream()
                                .anyMatch(use -> !targets.contains(use)
                                        && !analysis.colocation.isDriven(use)
                                        && use.table().equals(target.table())),
                        "it reads rows of " + name + " that it may already have changed");
            }
            return null;
        } catch (SqlException refusal) {
            return refusal;
        }
    }
}
