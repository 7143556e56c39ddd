package io.shardline.routing.gather;

import io.shardline.protocol.ColumnDefinition;
import io.shardline.protocol.ColumnType;
import io.shardline.routing.analysis.Block;
import io.shardline.routing.analysis.SourceColumn;
import io.shardline.routing.lex.Dialect;
import io.shardline.routing.lex.Tokens;
import io.shardline.routing.model.Expression;
import io.shardline.routing.model.Query;
import io.shardline.routing.plan.StoredRows;
import io.shardline.routing.rewrite.Edit;
import io.shardline.routing.rewrite.Execution;
import io.shardline.routing.schema.ColumnSchema;
import io.shardline.routing.stage.Literals;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * An uncorrelated subquery that a condition compares with. If its result can be written as literals that compare as it
 * does, the statement is routed again with those, and may then prune or merge.
 *
 * @param condition a comparison, or IN
 * @param staged whether the query is one of the statement's inputs too
 * @param operand the column on the other side, if it is one whose type is known
 * @param digits where the rows have the value with the digits that its scale hides; 0 if those do not matter
 */
record SubqueryValue(
        Expression condition,
        Expression.Subquery subquery,
        BlockInput query,
        boolean staged,
        @Nullable SourceColumn operand,
        int digits) {

    static List<SubqueryValue> plan(Subject subject, InputPlanner planner, List<Input> inputs) {
        List<SubqueryValue> values = new ArrayList<>();
        if (!subject.mayFilter() || subject.analysis.hasOuterAggregate()) {
            return values;
        }
        Set<Expression> clauses = Collections.newSetFromMap(new IdentityHashMap<>());
        for (Block block : subject.analysis.blocks()) {
            // Only a block that reads tables has anything to gain.
            if (planner.isLive(block.select().span().from()) && !block.sources().isEmpty()) {
                block.sources().forEach(source -> source.clauses().forEach(clause -> clauses.add(clause.expression())));
                Stream.ofNullable(block.select().having()).forEach(clauses::add);
            }
        }
        List<Expression> conditions = clauses.stream()
                .flatMap(Expression::walk)
                .filter(node -> node instanceof Expression.In
                        || (node instanceof Expression.Binary binary
                                && binary.operator().isComparison()))
                .sorted(Comparator.comparingInt(node -> node.span().from()))
                .toList();
        int covered = 0;
        for (Expression condition : conditions) {
            SubqueryValue value = condition.span().from() < covered
                            || !planner.isLive(condition.span().from())
                    ? null
                    : of(subject, condition, inputs);
            if (value != null) {
                values.add(value);
                covered = condition.span().to();
            }
        }
        return values;
    }

    private static @Nullable SubqueryValue of(Subject subject, Expression condition, List<Input> inputs) {
        boolean in = condition instanceof Expression.In;
        int side = in || condition.children().get(1) instanceof Expression.Subquery ? 1 : 0;
        Expression other = condition.children().get(1 - side);
        if (!(condition.children().get(side) instanceof Expression.Subquery subquery)
                || !(subquery.query() instanceof Query.Select select)
                || other instanceof Expression.Row
                || select.items().size() != 1
                || select.items().get(0).expression() instanceof Expression.Star
                || !subject.isPure(condition.span())) {
            return null;
        }
        Block block = subject.analysis.block(select);
        SourceColumn column = subject.column(other);
        Expression item = select.items().get(0).expression();
        boolean hidesDigits = BlockItems.isInexact(subject, item.span());
        // MariaDB rounds the operands of a comparison to their scales, and MySQL does not.
        boolean needsDigits = hidesDigits && !subject.isMariaDb();
        if ((in && (hidesDigits || isPinned(column, inputs)))
                || (needsDigits && (!BlockItems.isNumber(item) || select.distinct()))) {
            return null;
        }
        BlockInput input = inputs.stream()
                .flatMap(each ->
                        each instanceof BlockInput found && found.block().equals(block)
                                ? Stream.of(found)
                                : Stream.empty())
                .findFirst()
                .orElse(null);
        BlockInput query = input != null ? input : BlockInput.of(subject, block, false);
        if (query == null) {
            return null;
        }
        if (in
                && input == null
                && select.head().length() == 1
                && select.orderBy().isEmpty()
                && query.takesLimit()
                && !query.locks()) {
            query.dropDuplicates();
        }
        int digits = needsDigits
                ? query.alsoFetch(Sql.text("CAST(").then(Sql.copy(item.span())).then(" AS DECIMAL(65, 30))"))
                : 0;
        return new SubqueryValue(
                condition,
                subquery,
                query,
                input != null,
                column == null || column.comparedAs() == null ? null : column,
                digits);
    }

    /** The few rows of such a table had better give the subquery their keys. */
    private static boolean isPinned(@Nullable SourceColumn column, List<Input> inputs) {
        return column != null
                && inputs.stream()
                        .anyMatch(input -> input.narrowable().contains(column.source()) && input.isPinned(Set.of()));
    }

    private long limit() {
        return staged || !query.takesLimit()
                ? Input.Request.ALL
                : condition instanceof Expression.In ? Gathering.FEW + 1 : 2;
    }

    Tokens query(Execution execution) {
        return query.query(new Input.Request(List.of(), Sql.NONE, limit())).toTokens(execution);
    }

    /** The edit that puts its result in its place; null if it must stay a subquery. */
    @Nullable
    Edit edit(StoredRows rows, Dialect dialect) {
        ColumnDefinition column = rows.columns().get(0);
        boolean in = condition instanceof Expression.In;
        if (rows.count() == limit() || (!in && rows.count() > 1) || !comparesAlike(column)) {
            return null;
        }
        int position = column.type() == ColumnType.NEWDECIMAL ? digits : 0;
        Keys keys = Keys.collect(rows, position, Literals.of(rows.columns().get(position), dialect), true);
        if (keys == null) {
            return null;
        }
        if (keys.size() > 0 || !(condition instanceof Expression.In empty)) {
            return Edit.Text.of(subquery.span(), keys.size() > 0 ? keys.list() : "(NULL)", dialect);
        }
        return operand == null
                ? Edit.Text.of(subquery.span(), "(SELECT NULL FROM DUAL WHERE FALSE)", dialect)
                : Edit.Text.of(condition.span(), empty.negated() ? " TRUE " : " FALSE ", dialect);
    }

    /** A server converts a literal to the type of a column that it is compared with, and a subquery not always. */
    private boolean comparesAlike(ColumnDefinition result) {
        ColumnSchema type = operand == null ? null : operand.comparedAs();
        if (Keys.isExactNumber(result)
                || (result.type() == ColumnType.DOUBLE && result.decimals() >= ColumnDefinition.FLOATING_DECIMALS)) {
            return type == null || Keys.isInteger(type) || type.columnType().matches("decimal.*|float|double");
        }
        if (result.type() == ColumnType.DATE || result.type() == ColumnType.DATETIME) {
            return type == null ? !(condition instanceof Expression.In) : type.isTemporal();
        }
        SourceColumn selected = query.selectedColumn();
        return operand != null
                && type != null
                && selected != null
                && Keys.canPass(type)
                && selected.comparesLike(operand);
    }
}
