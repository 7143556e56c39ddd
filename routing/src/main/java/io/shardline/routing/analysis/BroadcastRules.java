package io.shardline.routing.analysis;

import io.shardline.routing.lex.Tokens;
import io.shardline.routing.model.OrderItem;
import io.shardline.routing.model.Query;
import io.shardline.routing.model.Statement;
import io.shardline.routing.model.StatementReader;
import io.shardline.routing.plan.Functions;
import io.shardline.routing.schema.LogicalTable;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;

/** Proves that a write to a broadcast table does the same to every copy. */
final class BroadcastRules {
    private BroadcastRules() {}

    static boolean hold(WrittenTables written, LogicalTable table) {
        Analysis analysis = written.analysis;
        return hasSameInputs(analysis, table)
                // The copies may be read in different orders.
                && !analysis.names.limitedCompound
                && analysis.names.blocks.stream().allMatch(block -> hasCertainRows(block, analysis.tokens))
                && !(written.statement() instanceof Statement.Update && readsJoinedRow(written));
    }

    private static boolean hasSameInputs(Analysis analysis, LogicalTable table) {
        Tokens tokens = analysis.tokens;
        boolean volatileDefault = analysis.names.uses.stream()
                .flatMap(use -> use.schema().columns().stream())
                .anyMatch(column -> Functions.hasVolatileDefault(column, tokens.dialect()));
        return analysis.names.uses.stream()
                        .map(TableUse::table)
                        .allMatch(read -> read.isBroadcast() && read.database().equals(table.database()))
                // Each copy has its own shard's rows referring to it, so a foreign key may stop the change in only
                // some.
                && !StatementReader.ignoresErrors(tokens)
                && !analysis.callsStoredFunction()
                && !analysis.traits().carriesState()
                && IntStream.range(0, tokens.count())
                        .noneMatch(
                                i -> Functions.isVolatile(tokens, i) || (volatileDefault && tokens.is(i, "DEFAULT")));
    }

    /** Several rows may be joined to one, and a server takes its values from the first that it meets. */
    private static boolean readsJoinedRow(WrittenTables written) {
        return written.all().stream()
                .anyMatch(table -> table.assignments().stream()
                        .flatMap(assignment -> assignment.value().walk())
                        .map(written::meaning)
                        .anyMatch(read -> read != null && !table.has(read)));
    }

    private static boolean hasCertainRows(Block block, Tokens tokens) {
        Query.Select select = block.select();
        if (select.limit() == null) {
            return true;
        }
        List<Source> sources = block.relation().sources();
        TableUse use = sources.size() == 1 ? sources.get(0).use() : null;
        Set<SourceColumn> fixed = block.plainColumns(
                select.orderBy().stream().map(OrderItem::expression).toList());
        fixed.addAll(block.heldToOneValue(tokens));
        return use != null && use.rowKeys().stream().anyMatch(fixed::containsAll);
    }
}
