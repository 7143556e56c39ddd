package io.shardline.routing.analysis;

import io.shardline.config.IdKind;
import io.shardline.protocol.ErrorCode;
import io.shardline.routing.model.Expression;
import io.shardline.routing.model.Span;
import io.shardline.routing.model.Statement;
import io.shardline.routing.placement.Key;
import io.shardline.routing.placement.Literal;
import io.shardline.routing.placement.Placement;
import io.shardline.routing.plan.Functions;
import io.shardline.routing.rewrite.Execution;
import io.shardline.routing.schema.ColumnSchema;
import io.shardline.routing.schema.LogicalTable;
import io.shardline.routing.schema.TableSchema;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Proves where the rows of an INSERT belong when the proxy does not see their values. */
final class InsertedRows {
    private InsertedRows() {}

    /** The role of the target; null if the proxy must see the rows. */
    static Distribution.@Nullable Role place(Statement.Insert insert, TableUse target, Analysis analysis) {
        LogicalTable table = target.table();
        TableSchema schema = target.schema();
        IdKind ids = table.rule().ids();
        if (ids == IdKind.UUID
                || (schema.autoIncrement() != null && (!table.isUnsharded() || ids != IdKind.SEGMENT))
                || !table.completeIndexes().isEmpty()
                || !table.unenforcedKeys().isEmpty()) {
            return null;
        }
        List<String> columns = insert.columns().isEmpty()
                ? schema.columns().stream()
                        .filter(column -> !column.invisible())
                        .map(ColumnSchema::name)
                        .toList()
                : insert.columns();
        if (!table.isSharded()) {
            boolean defaultsDiffer = table.isBroadcast()
                    && schema.columns().stream()
                            .anyMatch(column -> indexOf(columns, column.name()) < 0
                                    && Functions.hasVolatileDefault(column, analysis.tokens.dialect()));
            return defaultsDiffer ? null : new Distribution.Role.Whole(table);
        }
        List<Block.Output> outputs = insert.aligned() ? analysis.top.outputs() : null;
        if (outputs != null && outputs.size() != columns.size()) {
            throw ErrorCode.VALUE_COUNT.exception(1);
        }
        List<Block.Output> keys = new ArrayList<>();
        for (SourceColumn key : target.keyColumns()) {
            int position = indexOf(columns, key.name());
            if (outputs == null || position < 0) {
                return null;
            }
            keys.add(outputs.get(position));
        }
        return keys.stream().allMatch(key -> key.expression() instanceof Expression.Constant)
                ? constant(target, keys)
                : copied(target, keys, analysis);
    }

    private static Distribution.Role constant(TableUse target, List<Block.Output> keys) {
        List<Span> values = keys.stream()
                .map(key -> Objects.requireNonNull(key.expression()).span())
                .toList();
        LogicalTable table = target.table();
        Placement placement = target.placement();
        return new Distribution.Role.Placed(table, execution -> indexOf(table, placement, values, execution));
    }

    private static int indexOf(LogicalTable table, Placement placement, List<Span> values, Execution execution) {
        Key[] keys = new Key[values.size()];
        for (int i = 0; i < keys.length; i++) {
            Literal literal = execution.literal(values.get(i));
            Key key = literal == null
                    ? null
                    : placement
                            .columns()
                            .get(i)
                            .stored(literal, execution.tokens().dialect());
            if (key == null) {
                throw ErrorCode.UNSUPPORTED_ACROSS_SHARDS.exception("the key that the server stores is in doubt");
            }
            keys[i] = key;
        }
        int index = placement.tableFor(keys);
        if (index < 0) {
            throw ErrorCode.UNSUPPORTED_ACROSS_SHARDS.exception(
                    "the layout of '" + table.name() + "' has no shard for its key");
        }
        return index;
    }

    /** Rows whose key is copied, unchanged, from the driving table belong beside the rows that they come from. */
    private static Distribution.@Nullable Role copied(TableUse target, List<Block.Output> keys, Analysis analysis) {
        TableUse driver = analysis.colocation.driver();
        if (driver == null || !driver.placement().colocatedWith(target.placement())) {
            return null;
        }
        Facts facts = analysis.colocation.guaranteedBy(analysis.top);
        for (int i = 0; i < keys.size(); i++) {
            SourceColumn from = analysis.top.copied(keys.get(i));
            if (from == null
                    || !facts.equalTo(driver.keyColumns().get(i)).contains(from)
                    || !keepsValues(from, target.keyColumns().get(i))) {
                return null;
            }
        }
        return new Distribution.Role.Driven(target.table(), new ShardPruner(target.placement(), List.of()), List.of());
    }

    // IGNORE and a lenient sql_mode would clamp, cut or replace a value that does not fit.
    private static boolean keepsValues(SourceColumn from, SourceColumn to) {
        ColumnSchema source = Objects.requireNonNull(from.schema());
        ColumnSchema target = Objects.requireNonNull(to.schema());
        return source.columnType().equals(target.columnType()) && (target.nullable() || !source.nullable());
    }

    private static int indexOf(List<String> columns, String name) {
        return IntStream.range(0, columns.size())
                .filter(i -> columns.get(i).equalsIgnoreCase(name))
                .findFirst()
                .orElse(-1);
    }
}
