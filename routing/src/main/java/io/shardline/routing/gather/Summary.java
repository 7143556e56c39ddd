package io.shardline.routing.gather;

import io.shardline.routing.analysis.Block;
import io.shardline.routing.analysis.Source;
import io.shardline.routing.analysis.SourceColumn;
import io.shardline.routing.lex.Dialect;
import io.shardline.routing.model.Expression;
import io.shardline.routing.model.Query;
import io.shardline.routing.rewrite.Edit;
import io.shardline.routing.schema.ColumnSchema;
import java.util.List;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Lets the shards group the table of a correlated subquery that aggregates it, such as {@code (SELECT COUNT(*) FROM
 * orders o WHERE o.merchant_id = m.merchant_id)}. They group by the columns that the correlation needs, and the
 * evaluation combines the groups that match.
 */
record Summary(List<Expression.Aggregate> aggregates) {
    /** Null unless the source is all that its block reads, and all of the block's aggregates can be combined. */
    static @Nullable Summary of(Subject subject, Source source) {
        Block block = source.block();
        Query.Select select = block.select();
        List<Expression.Aggregate> aggregates = select.outputExpressions()
                .flatMap(Expression::walk)
                .flatMap(node -> node instanceof Expression.Aggregate aggregate ? Stream.of(aggregate) : Stream.empty())
                .toList();
        boolean fits = block.hasOuterScope()
                && block.sources().size() == 1
                && !aggregates.isEmpty()
                && !block.hasWindows()
                && !subject.analysis.traits().locking()
                && subject.seesThroughBlocks()
                && subject.isPure(select.span())
                && !subject.hasWord(select.span(), "AGAINST", "DEFAULT")
                && aggregates.stream().allMatch(aggregate -> combines(subject, aggregate, source));
        return fits ? new Summary(aggregates) : null;
    }

    private static boolean combines(Subject subject, Expression.Aggregate aggregate, Source source) {
        if (aggregate.distinct() || aggregate.arguments().size() != 1) {
            return false;
        }
        Expression argument = aggregate.arguments().get(0);
        boolean own = source.equals(subject.onlySourceOf(argument));
        SourceColumn column = subject.column(argument);
        ColumnSchema type = column == null ? null : column.schema();
        return switch (aggregate.name()) {
            case "COUNT" -> own || argument instanceof Expression.Star || argument instanceof Expression.Constant;
            case "SUM" -> own && !BlockItems.isInexact(subject, argument.span());
            case "AVG" -> own && !BlockItems.isInexact(subject, argument.span()) && subject.mayDivideAverages();
            case "MIN", "MAX" ->
                own
                        && type != null
                        && (type.isTemporal()
                                || Keys.isInteger(type)
                                || type.dataType().equals("decimal"));
            default -> false;
        };
    }

    /** Has the input group its rows, and returns the edits that combine the groups. */
    List<Edit> apply(TableInput input, Dialect dialect) {
        input.group();
        return aggregates.stream()
                .<Edit>map(aggregate -> Edit.Text.of(aggregate.span(), " " + combined(aggregate, input), dialect))
                .toList();
    }

    private static String combined(Expression.Aggregate aggregate, TableInput input) {
        Sql arguments = Sql.copy(aggregate.span().from() + 1, aggregate.span().to());
        UnaryOperator<String> part =
                function -> input.compute(Sql.text(function).then(arguments));
        return switch (aggregate.name()) {
            case "COUNT" -> "CAST(COALESCE(SUM(" + part.apply("COUNT") + "), 0) AS SIGNED)";
            case "AVG" -> "(SUM(" + part.apply("SUM") + ") / SUM(" + part.apply("COUNT") + "))";
            default -> aggregate.name() + "(" + part.apply(aggregate.name()) + ")";
        };
    }
}
