package io.shardline.routing.mergeplan;

import io.shardline.routing.merge.Aggregate;
import io.shardline.routing.merge.Condition;
import io.shardline.routing.merge.Condition.Relation;
import io.shardline.routing.merge.Operand;
import io.shardline.routing.merge.Step;
import io.shardline.routing.model.Expression;
import io.shardline.routing.term.Refusals;
import io.shardline.routing.term.Scope;
import io.shardline.routing.term.Term;
import io.shardline.routing.term.Terms;
import io.shardline.routing.term.ValueKind;
import java.util.List;

/**
 * Plans a HAVING clause over groups that span tables. The shards evaluate its parts that have no aggregate, literals
 * included, and the merge only compares numbers.
 */
record HavingPlanner(Scope scope, Terms terms, ShardColumns columns, Aggregates aggregates) {
    Step.Filter plan(Expression having) {
        Term whole = scope.havingTerm(having);
        // A subquery here would resolve names by other rules in the select list.
        if (terms.has(whole, Expression.Subquery.class) || terms.isVolatile(whole)) {
            throw cannotEvaluate(whole);
        }
        return new Step.Filter(whole.label(), condition(whole));
    }

    private Condition condition(Term term) {
        Expression expression = term.expression();
        if (expression == null || !terms.hasAggregate(term)) {
            aggregates.include(term);
            return new Condition.Evaluated(columns.add(columns.sql(term).between("(", ") <> 0")));
        }
        List<Term> operands = terms.arguments(expression);
        if (expression instanceof Expression.And) {
            return new Condition.And(operands.stream().map(this::condition).toList());
        }
        if (expression instanceof Expression.Or) {
            return new Condition.Or(operands.stream().map(this::condition).toList());
        }
        if (expression instanceof Expression.Not) {
            return new Condition.Not(condition(operands.get(0)));
        }
        if (expression instanceof Expression.IsNull isNull) {
            aggregates.include(operands.get(0));
            return negatedIf(isNull.negated(), new Condition.IsNull(columns.position(operands.get(0))));
        }
        if (expression instanceof Expression.Between between) {
            return negatedIf(between.negated(), between(term, operands));
        }
        if (expression instanceof Expression.Binary binary) {
            return new Condition.Comparison(side(operands.get(0)), relation(term, binary), side(operands.get(1)));
        }
        throw cannotEvaluate(term);
    }

    private Condition between(Term term, List<Term> operands) {
        // BETWEEN compares all three as doubles if any is one, which two comparisons would not.
        ValueKind tested = ValueKind.of(operands.get(0), terms);
        if (tested != ValueKind.DOUBLE
                && !operands.stream()
                        .allMatch(operand ->
                                terms.isString(operand) || ValueKind.of(operand, terms) == ValueKind.EXACT)) {
            throw cannotEvaluate(term);
        }
        Condition.Side value = side(operands.get(0));
        return new Condition.And(List.of(
                new Condition.Comparison(value, Relation.GREATER_OR_EQUAL, side(operands.get(1))),
                new Condition.Comparison(value, Relation.LESS_OR_EQUAL, side(operands.get(2)))));
    }

    private static Condition negatedIf(boolean negated, Condition condition) {
        return negated ? new Condition.Not(condition) : condition;
    }

    private static Relation relation(Term term, Expression.Binary binary) {
        return switch (binary.operator()) {
            case EQUAL -> Relation.EQUAL;
            case NOT_EQUAL -> Relation.NOT_EQUAL;
            case LESS -> Relation.LESS;
            case LESS_OR_EQUAL -> Relation.LESS_OR_EQUAL;
            case GREATER -> Relation.GREATER;
            case GREATER_OR_EQUAL -> Relation.GREATER_OR_EQUAL;
            default -> throw cannotEvaluate(term);
        };
    }

    private Condition.Side side(Term term) {
        Aggregate aggregate = aggregates.include(term);
        if (aggregate instanceof Aggregate.Average || ValueKind.of(term, terms) != ValueKind.EXACT) {
            columns.doubt();
        }
        if (terms.isString(term)) {
            return new Condition.Side(Operand.plain("a string", columns.position(term)), null, true);
        }
        if (aggregate instanceof Aggregate.Variance) {
            throw Refusals.because("the last digits of " + term.label() + " could decide HAVING");
        }
        boolean counts = aggregate instanceof Aggregate.Count;
        if (!counts && aggregates.mayHideDigits(term)) {
            throw Refusals.because("HAVING compares " + term.label() + ", which may have more digits than it shows");
        }
        return new Condition.Side(
                columns.operand(term), aggregate instanceof Aggregate.Average average ? average : null, false);
    }

    private static RuntimeException cannotEvaluate(Term term) {
        return Refusals.because("HAVING has " + term.label() + ", which is more than a comparison of aggregates");
    }
}
