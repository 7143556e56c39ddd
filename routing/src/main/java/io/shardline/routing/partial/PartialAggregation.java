package io.shardline.routing.partial;

import io.shardline.routing.analysis.Analysis;
import io.shardline.routing.analysis.Block;
import io.shardline.routing.analysis.Colocated;
import io.shardline.routing.analysis.Source;
import io.shardline.routing.analysis.Traits;
import io.shardline.routing.lex.Tokens;
import io.shardline.routing.model.Expression;
import io.shardline.routing.model.From;
import io.shardline.routing.model.Query;
import io.shardline.routing.model.Span;
import io.shardline.routing.model.Syntax;
import io.shardline.routing.plan.Functions;
import io.shardline.routing.rewrite.Execution;
import io.shardline.routing.rewrite.ShardSql;
import io.shardline.routing.term.Fragment;
import io.shardline.routing.term.ValueKind;
import java.util.List;
import java.util.Objects;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A grouping query in two levels: a {@linkplain Query.Select#isPartial partial} derived table in place of its sharded
 * tables, and the client's own text around it, with aggregates that combine the partial ones.
 */
public final class PartialAggregation {
    private final Fragment statement;

    private PartialAggregation(Fragment statement) {
        this.statement = statement;
    }

    /** Null if the query does not group, or cannot be divided exactly, or would move as many rows. */
    public static @Nullable PartialAggregation plan(Analysis analysis, Tokens tokens) {
        if (!(analysis.query() instanceof Query.Select select) || !isDivisible(analysis, select, tokens)) {
            return null;
        }
        Block block = analysis.block(select);
        int keyword = Syntax.find(
                tokens, select.source(), i -> Syntax.keyword(tokens, i).equals("FROM"));
        Span from = new Span(
                keyword + 1,
                Syntax.find(
                        tokens, select.source(), i -> Syntax.keyword(tokens, i).equals("WHERE")));
        Portion.Finder portions = new Portion.Finder(analysis, block, from);
        boolean natural = portions.joins().anyMatch(From.Join::natural);
        return portions.all().stream()
                .filter(portion -> (!natural || portion.place() instanceof Portion.Place.Alone)
                        && keepsNames(analysis, block, portion))
                .map(portion -> new Rewrite(analysis, block, tokens, from, portion).statement())
                .filter(Objects::nonNull)
                .findFirst()
                .map(PartialAggregation::new)
                .orElse(null);
    }

    public Tokens bind(Execution execution) {
        ShardSql sql = ShardSql.logical(execution);
        statement.write(sql);
        return sql.toTokens();
    }

    private static boolean isDivisible(Analysis analysis, Query.Select select, Tokens tokens) {
        Block block = analysis.block(select);
        Traits traits = analysis.traits();
        return (block.aggregates() || (select.distinct() && !block.hasWindows()))
                && select.from() != null
                && !(select.rollup() && select.groupBy().isEmpty())
                && select.span().equals(new Span(0, tokens.count()))
                && select.windows().isEmpty()
                && block.outputs() != null
                && !(select.distinct() && showsBits(block))
                && !traits.locking()
                && !traits.countsRows()
                && !analysis.hasOuterAggregate()
                && !new Colocated(analysis).callsStoredFunction()
                && analysis.blocks().stream().noneMatch(each -> each.select().isPartial())
                && IntStream.range(0, tokens.count())
                        .noneMatch(i -> Functions.isVolatile(tokens, i) || Traits.assigns(tokens, i));
    }

    /** MariaDB gives sorted DISTINCT bits as digits from one table, and as bits from a join. */
    private static boolean showsBits(Block block) {
        return Objects.requireNonNull(block.outputs()).stream()
                .flatMap(output -> Stream.ofNullable(block.copied(output)))
                .flatMap(column -> Stream.ofNullable(column.comparedAs()))
                .anyMatch(type -> ValueKind.of(type) == ValueKind.BIT);
    }

    /** Whether the query's names can all be given their meaning again over one derived table. */
    private static boolean keepsNames(Analysis analysis, Block block, Portion portion) {
        List<Source> sources = portion.sources();
        String alias = sources.get(0).name();
        boolean shadowed = sources.size() > 1
                && analysis.blocks().stream()
                        .filter(Block::hasOuterScope)
                        .flatMap(inner -> inner.sources().stream())
                        .anyMatch(source -> source.name().equalsIgnoreCase(alias));
        boolean starred = block.select().items().stream()
                .anyMatch(item -> item.expression() instanceof Expression.Star star
                        && (star.table() == null
                                || sources.stream()
                                        .anyMatch(source -> source.name().equalsIgnoreCase(star.table()))));
        return !shadowed && !starred && sources.stream().allMatch(source -> source.allColumns() != null);
    }
}
