package io.shardline.routing.partial;

import io.shardline.routing.analysis.Block;
import io.shardline.routing.lex.Dialect;
import io.shardline.routing.model.Expression;
import io.shardline.routing.model.Query;
import io.shardline.routing.model.Span;
import io.shardline.routing.model.Syntax;
import io.shardline.routing.plan.Functions;
import io.shardline.routing.term.Terms;
import io.shardline.routing.term.ValueKind;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Writes a query's averages as quotients, which have the same hidden digits, except in a few places. */
final class Averages {
    private static final Set<String> OF_DOUBLES = Functions.words(
            "ACOS ASIN ATAN ATAN2 COS COT DEGREES EXP LN LOG LOG10 LOG2 POW POWER RADIANS SIN SQRT TAN");

    private final Set<Span> irreplaceable = new HashSet<>();
    private final Set<Span> floating = new HashSet<>();

    Averages(Block block, Terms terms, Dialect dialect) {
        Query.Select select = block.select();
        List<Expression> nodes =
                select.outputExpressions().flatMap(Expression::walk).toList();
        // A server that takes one group after another divides in floating point if it is asked for a double, and
        // rounds the average if it has to store the groups.
        boolean inTurn = select.groupBy().isEmpty()
                || select.rollup()
                || nodes.stream().anyMatch(node -> node instanceof Expression.Aggregate call && call.distinct());
        boolean stores = inTurn
                && !select.groupBy().isEmpty()
                && (block.hasWindows() || !select.orderBy().isEmpty());
        // MySQL stores the groups before its windows read them, and keeps other digits of a quotient than of an
        // average.
        stores |= block.hasWindows() && !dialect.version().mariaDb();
        for (Expression node : nodes) {
            if (stores || isCall(node, Syntax.TO_INTEGER)) {
                node.walk().skip(1).forEach(inner -> irreplaceable.add(inner.span()));
            } else if (inTurn && (isCall(node, OF_DOUBLES) || hasDoubleOperand(node, terms))) {
                node.children().forEach(child -> floating.add(child.span()));
            }
        }
    }

    /** Null where only AVG itself gives the server's type and digits. */
    @Nullable
    String quotient(Expression.Aggregate average, String sum, String count) {
        if (irreplaceable.contains(average.span())) {
            return null;
        }
        return "(" + (floating.contains(average.span()) ? "(" + sum + " + 0e0)" : sum) + " / " + count + ")";
    }

    private static boolean isCall(Expression node, Set<String> names) {
        return node instanceof Expression.Call call && names.contains(call.name());
    }

    private static boolean hasDoubleOperand(Expression node, Terms terms) {
        return node instanceof Expression.Binary
                && terms.arguments(node).stream().anyMatch(operand -> ValueKind.of(operand, terms) == ValueKind.DOUBLE);
    }
}
