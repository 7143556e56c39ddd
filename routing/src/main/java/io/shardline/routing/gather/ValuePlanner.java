package io.shardline.routing.gather;

import io.shardline.routing.analysis.Block;
import io.shardline.routing.analysis.Source;
import io.shardline.routing.analysis.SourceColumn;
import io.shardline.routing.model.Expression;
import io.shardline.routing.model.Query;
import io.shardline.routing.model.Span;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Set;
import java.util.function.IntPredicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Finds the {@link SubqueryValue}s of a statement. */
final class ValuePlanner {
    private final Subject subject;
    private final List<Input> inputs;

    private ValuePlanner(Subject subject, List<Input> inputs) {
        this.subject = subject;
        this.inputs = inputs;
    }

    /** @param live tells the tokens that the evaluation reads */
    static List<SubqueryValue> plan(Subject subject, List<Input> inputs, IntPredicate live) {
        List<SubqueryValue> values = new ArrayList<>();
        if (!subject.mayFilter() || subject.analysis.hasOuterAggregate()) {
            return values;
        }
        Set<Expression> clauses = Collections.newSetFromMap(new IdentityHashMap<>());
        for (Block block : subject.analysis.blocks()) {
            // Only a block that reads tables has anything to gain.
            for (Source source : block.sources()) {
                source.clauses().forEach(clause -> clauses.add(clause.expression()));
                Stream.ofNullable(block.select().having()).forEach(clauses::add);
            }
        }
        List<Expression> conditions = clauses.stream()
                .flatMap(Expression::walk)
                .filter(node -> node instanceof Expression.In
                        || node instanceof Expression.Between
                        || (node instanceof Expression.Binary binary
                                && binary.operator().isComparison()))
                .filter(node -> live.test(node.span().from()) && subject.isPure(node.span()))
                .sorted(Comparator.comparingInt((Expression node) -> node.span().from())
                        .thenComparingInt(node -> -node.span().to()))
                .toList();
        ValuePlanner planner = new ValuePlanner(subject, inputs);
        int covered = 0;
        for (Expression condition : conditions) {
            if (condition.span().from() >= covered && values.addAll(planner.valuesOf(condition))) {
                covered = condition.span().to();
            }
        }
        return values;
    }

    private List<SubqueryValue> valuesOf(Expression condition) {
        List<Expression> operands = condition.children();
        List<SubqueryValue> values = new ArrayList<>();
        for (int i = condition instanceof Expression.Binary ? 0 : 1; i < operands.size(); i++) {
            Expression operand = operands.get(i);
            Expression other = operands.get(i == 0 ? 1 : 0);
            SourceColumn column = subject.column(other);
            SourceColumn compared = column == null || column.comparedAs() == null ? null : column;
            if (!(other instanceof Expression.Row)) {
                Stream.ofNullable(
                                operand instanceof Expression.Subquery subquery
                                        ? subquery(condition, subquery, compared)
                                        : computed(condition, operand, compared))
                        .forEach(values::add);
            }
        }
        return values;
    }

    /** MariaDB rounds the two operands of a comparison to their scales. MySQL does not, and no other condition does. */
    private boolean needsDigits(Expression condition, Span value) {
        return BlockItems.isInexact(subject, value) && !(subject.isMariaDb() && condition instanceof Expression.Binary);
    }

    private static Sql withAllDigits(Span value) {
        return Sql.text("CAST(").then(Sql.copy(value)).then(" AS DECIMAL(65, 30))");
    }

    private @Nullable SubqueryValue subquery(
            Expression condition, Expression.Subquery subquery, @Nullable SourceColumn compared) {
        if (!(subquery.query() instanceof Query.Select select)
                || select.items().size() != 1
                || select.items().get(0).expression() instanceof Expression.Star) {
            return null;
        }
        boolean in = condition instanceof Expression.In;
        Expression item = select.items().get(0).expression();
        boolean needsDigits = needsDigits(condition, item.span());
        if ((in && isPinned(compared)) || (needsDigits && (in || !BlockItems.isNumber(item) || select.distinct()))) {
            return null;
        }
        Block block = subject.analysis.block(select);
        BlockInput staged = inputs.stream()
                .flatMap(each ->
                        each instanceof BlockInput input && input.block().equals(block)
                                ? Stream.of(input)
                                : Stream.empty())
                .findFirst()
                .orElse(null);
        BlockInput query = staged != null ? staged : BlockInput.of(subject, block, false);
        if (query == null) {
            return null;
        }
        boolean limited = staged == null && query.takesLimit();
        if (in && limited && select.head().length() == 1 && select.orderBy().isEmpty() && !query.locks()) {
            query.dropDuplicates();
        }
        int digits = needsDigits ? query.alsoFetch(withAllDigits(item.span())) : 0;
        long limit = !limited ? Input.Request.ALL : in ? Gathering.FEW + 1 : 2;
        Sql sql = query.query(new Input.Request(List.of(), Sql.NONE, limit));
        return new SubqueryValue(
                condition, subquery.span(), sql, limit, staged, compared, subject.column(item), digits);
    }

    /** The few rows of such a table had better give the subquery their keys. */
    private boolean isPinned(@Nullable SourceColumn column) {
        return column != null
                && inputs.stream()
                        .anyMatch(input -> input.narrowable().contains(column.source()) && input.isPinned(Set.of()));
    }

    /** Such as {@code 2 * (SELECT AVG(...) ...)}. Its subqueries must be sure to give one row, so that it cannot fail. */
    private @Nullable SubqueryValue computed(
            Expression condition, Expression operand, @Nullable SourceColumn compared) {
        Span span = operand.span();
        boolean constant = !(condition instanceof Expression.In)
                && !(operand instanceof Expression.Row)
                && !subject.usesIn(span).isEmpty()
                && subject.commonReadsIn(span).isEmpty()
                && !subject.hasWord(Span.at(span.from()), "ANY", "SOME", "ALL", "ROW")
                && operand.walk().allMatch(this::isConstant)
                && Excerpt.of(span, subject) != null;
        boolean needsDigits = constant && needsDigits(condition, span);
        if (!constant || (needsDigits && !BlockItems.isNumber(operand))) {
            return null;
        }
        Sql sql = Sql.text("SELECT ")
                .then(Sql.copy(span))
                .then(" AS value")
                .then(needsDigits ? Sql.text(", ").then(withAllDigits(span)).then(" AS digits") : Sql.NONE);
        return new SubqueryValue(condition, span, sql, Input.Request.ALL, null, compared, null, needsDigits ? 1 : 0);
    }

    private boolean isConstant(Expression node) {
        if (node instanceof Expression.Subquery subquery) {
            return subquery.query() instanceof Query.Select select
                    && select.aggregates()
                    && select.groupBy().isEmpty();
        }
        return !(node instanceof Expression.Column
                || node instanceof Expression.Aggregate
                || node instanceof Expression.Window);
    }
}
