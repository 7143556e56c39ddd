package io.shardline.routing.analysis;

import io.shardline.protocol.ErrorCode;
import io.shardline.routing.lex.Tokens;
import io.shardline.routing.model.Expression;
import io.shardline.routing.model.OrderItem;
import io.shardline.routing.model.Query;
import io.shardline.routing.model.Statement;
import io.shardline.routing.model.StatementReader;
import io.shardline.routing.plan.Functions;
import io.shardline.routing.rewrite.Edit;
import io.shardline.routing.schema.LogicalTable;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Refuses a write to a broadcast table unless it is certain to do the same to every copy. */
final class BroadcastRules {
    private final Analysis analysis;
    private final LogicalTable table;

    private BroadcastRules(Analysis analysis, LogicalTable table) {
        this.analysis = analysis;
        this.table = table;
    }

    /** Returns the edits that make the statement's random values the same in every copy. */
    static List<Edit> check(Analysis analysis, Statement statement, LogicalTable table) {
        BroadcastRules rules = new BroadcastRules(analysis, table);
        List<Edit> edits = statement instanceof Statement.Change ? RowRandoms.edits(analysis) : List.of();
        rules.checkInputs(edits.stream().map(edit -> edit.span().from()).collect(Collectors.toSet()));
        rules.checkOrder(statement);
        return edits;
    }

    private void checkInputs(Set<Integer> replaced) {
        for (TableUse use : analysis.names.uses) {
            refuseIf(
                    !use.table().isBroadcast() || !use.table().database().equals(table.database()),
                    "'" + use.table().name() + "', which not every shard has in full");
        }
        // Each copy has its own shard's rows referring to it, so a foreign key may stop the change in only some.
        refuseIf(
                StatementReader.ignoresErrors(analysis.tokens),
                "the errors that IGNORE skips, which may differ between its copies");
        refuseIf(analysis.callsStoredFunction(), "a stored function");
        Tokens tokens = analysis.tokens;
        for (int i = 0; i < tokens.count(); i++) {
            if (Functions.isVolatile(tokens, i) && !replaced.contains(i)) {
                refuseIf(true, tokens.name(i) + ", whose value would differ between its copies");
            }
            refuseIf(
                    tokens.is(i, "DEFAULT") && hasVolatileDefault(),
                    "a default whose value would differ between its copies");
        }
    }

    private boolean hasVolatileDefault() {
        return analysis.names.uses.stream()
                .flatMap(use -> use.schema().columns().stream())
                .anyMatch(column -> Functions.hasVolatileDefault(column, analysis.tokens.dialect()));
    }

    /** The copies may be read in different orders. */
    private void checkOrder(Statement statement) {
        String limit = "a LIMIT whose ORDER BY lacks a unique key";
        refuseIf(analysis.names.limitedCompound, limit);
        refuseIf(!analysis.names.blocks.stream().allMatch(this::hasCertainRows), limit);
        if (statement instanceof Statement.Update update) {
            for (Statement.Assignment assignment : update.assignments()) {
                Source written = sourceOf(assignment.column());
                refuseIf(
                        assignment
                                .value()
                                .walk()
                                .map(this::sourceOf)
                                .anyMatch(read -> read != null && !read.equals(written)),
                        "a joined row, of which there may be several");
            }
        }
    }

    private @Nullable Source sourceOf(Expression expression) {
        SourceColumn column = expression instanceof Expression.Column
                ? analysis.names.resolved.get(expression.span().from())
                : null;
        return column == null ? null : column.source();
    }

    private boolean hasCertainRows(Block block) {
        Query.Select select = block.select();
        if (select.limit() == null) {
            return true;
        }
        List<Source> sources = block.relation().sources();
        TableUse use = sources.size() == 1 ? sources.get(0).use() : null;
        Set<SourceColumn> fixed = block.plainColumns(
                select.orderBy().stream().map(OrderItem::expression).toList());
        fixed.addAll(block.heldToOneValue(analysis.tokens));
        return use != null && use.rowKeys().stream().anyMatch(fixed::containsAll);
    }

    private void refuseIf(boolean condition, String dependency) {
        if (condition) {
            throw ErrorCode.UNSUPPORTED.exception(
                    "a change to broadcast table '" + table.name() + "' that depends on " + dependency);
        }
    }
}
