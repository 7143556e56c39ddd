package io.shardline.routing.derived;

import com.google.common.base.CharMatcher;
import io.shardline.routing.analysis.Analysis;
import io.shardline.routing.analysis.Block;
import io.shardline.routing.analysis.Source;
import io.shardline.routing.analysis.SourceColumn;
import io.shardline.routing.analysis.TableUse;
import io.shardline.routing.derived.Lineage.Origin;
import io.shardline.routing.lex.Tokens;
import io.shardline.routing.model.Expression;
import io.shardline.routing.model.From;
import io.shardline.routing.model.OrderItem;
import io.shardline.routing.model.Query;
import io.shardline.routing.model.SelectItem;
import io.shardline.routing.model.Span;
import io.shardline.routing.schema.LogicalTable;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Follows the names in a query down to the columns of its tables. */
final class Tracing {
    private static final int ALL = -1;

    private final Analysis analysis;
    private final Tokens tokens;
    private final Set<Span> visited = new HashSet<>();
    private Set<Origin> found = new LinkedHashSet<>();

    Tracing(Analysis analysis, Tokens tokens) {
        this.analysis = analysis;
        this.tokens = tokens;
    }

    static List<Origin> allOf(LogicalTable table) {
        return Objects.requireNonNull(table.schema()).columns().stream()
                .map(column -> new Origin(table.database(), table.name(), column.name()))
                .toList();
    }

    Set<Origin> column(int position) {
        return collect(() -> outputs(analysis.query(), position));
    }

    @Nullable
    Origin copied(int position) {
        SourceColumn column = analysis.query() instanceof Query.Select select
                ? Objects.requireNonNull(analysis.block(select).outputs())
                        .get(position)
                        .column()
                : null;
        while (column != null && column.source().use() == null) {
            column = column.origin();
        }
        TableUse use = column == null ? null : column.source().use();
        return column == null || use == null ? null : origin(use, column);
    }

    List<Set<Origin>> comparisons() {
        List<Set<Origin>> all = new ArrayList<>();
        for (Block block : analysis.blocks()) {
            Query.Select select = block.select();
            Stream.of(select.where(), select.having())
                    .filter(Objects::nonNull)
                    .forEach(condition -> compared(condition, all));
            Stream.ofNullable(select.from()).forEach(from -> compared(from, all));
        }
        for (Query.Compound compound : analysis.compounds()) {
            if (!compound.operators().stream().allMatch(Query.SetOperator::union)) {
                all.add(collect(() -> outputs(compound, ALL)));
            }
        }
        return all;
    }

    private void compared(From from, List<Set<Origin>> all) {
        if (from instanceof From.Join join) {
            compared(join.left(), all);
            compared(join.right(), all);
            Stream.ofNullable(join.on()).forEach(condition -> compared(condition, all));
            join.using().forEach(name -> all.add(collect(() -> named(name))));
            if (join.natural()) {
                all.add(collect(this::everything));
            }
        }
    }

    private void compared(Expression condition, List<Set<Origin>> all) {
        if (condition instanceof Expression.And
                || condition instanceof Expression.Or
                || condition instanceof Expression.Not) {
            condition.children().forEach(child -> compared(child, all));
        } else if (condition
                        .walk()
                        .filter(part -> part instanceof Expression.Column || part instanceof Expression.Subquery)
                        .count()
                > 1) {
            all.add(collect(() -> expression(condition)));
        }
    }

    Set<Origin> shaping() {
        return collect(this::addShaping);
    }

    Set<Origin> mentioned() {
        return collect(() -> {
            addShaping();
            analysis.blocks().forEach(block -> outputs(block.select(), ALL));
        });
    }

    private Set<Origin> collect(Runnable walk) {
        visited.clear();
        found = new LinkedHashSet<>();
        walk.run();
        return found;
    }

    private void addShaping() {
        for (Block block : analysis.blocks()) {
            Query.Select select = block.select();
            Stream.of(select.where(), select.having()).filter(Objects::nonNull).forEach(this::expression);
            Stream.concat(select.groupBy().stream(), select.orderBy().stream()).forEach(item -> ordered(item, select));
            Stream.ofNullable(select.from()).forEach(this::conditions);
            IntStream.range(select.windows().from(), select.windows().to())
                    .filter(i -> tokens.kind(i).isName())
                    .forEach(i -> named(tokens.name(i)));
            if (select.distinct()) {
                outputs(select, ALL);
            }
        }
        for (Query.Compound compound : analysis.compounds()) {
            if (compound.limit() != null
                    || !compound.operators().stream().allMatch(each -> each.union() && each.all())) {
                outputs(compound, ALL);
            }
        }
    }

    private void ordered(OrderItem item, Query.Select select) {
        if (item.isOrdinal()) {
            outputs(select, item.ordinal() - 1);
        } else {
            expression(item.expression());
        }
    }

    private void conditions(From from) {
        if (from instanceof From.TableFunction function) {
            expression(function.call());
        } else if (from instanceof From.Join join) {
            conditions(join.left());
            conditions(join.right());
            Stream.ofNullable(join.on()).forEach(this::expression);
            join.using().forEach(this::named);
            if (join.natural()) {
                everything();
            }
        }
    }

    private void outputs(Query query, int position) {
        if (query instanceof Query.Compound compound) {
            compound.branches().forEach(branch -> outputs(branch, position));
            return;
        }
        List<Block.Output> outputs = analysis.block(query.first()).outputs();
        if (outputs == null) {
            everything();
            return;
        }
        boolean one = position >= 0 && position < outputs.size();
        for (Block.Output output : one ? List.of(outputs.get(position)) : outputs) {
            Expression expression = output.expression();
            if (expression == null) {
                sourceColumn(Objects.requireNonNull(output.column()));
            } else {
                expression(expression);
            }
        }
    }

    private void expression(Expression root) {
        if (!visited.add(root.span())) {
            return;
        }
        root.walk().forEach(expression -> {
            if (expression instanceof Expression.Subquery subquery) {
                outputs(subquery.query(), ALL);
            } else if (expression instanceof Expression.Column name) {
                SourceColumn column = analysis.columnAt(name.span().from());
                if (column == null) {
                    named(name.name());
                    return;
                }
                sourceColumn(column);
                if (name.table() == null) {
                    aliases(Stream.of(column.source().block()), name.name());
                }
            }
        });
    }

    private void sourceColumn(SourceColumn column) {
        Source source = column.source();
        TableUse use = source.use();
        List<SourceColumn> all = source.allColumns();
        int position = all == null ? ALL : all.indexOf(column);
        if (use != null) {
            found.add(origin(use, column));
        } else if (source.syntax() instanceof From.TableFunction function) {
            expression(function.call());
        } else if (source.syntax() instanceof From.Derived derived) {
            outputs(derived.query(), position);
        } else {
            Query.CommonTable common =
                    Objects.requireNonNull(analysis.commonReads().get(source.syntax()));
            if (common.recursive()) {
                everything();
            } else {
                outputs(common.query(), position);
            }
        }
    }

    /** Whatever has this name. If nothing is known to, what has no known name may. */
    private void named(String name) {
        boolean known = aliases(analysis.blocks().stream(), name);
        boolean doubt = !CharMatcher.ascii().matchesAllOf(name);
        for (Block block : analysis.blocks()) {
            for (Source source : block.sources()) {
                List<SourceColumn> all = source.allColumns();
                doubt |= all == null;
                for (SourceColumn column : all == null ? List.<SourceColumn>of() : all) {
                    if (column.name().equalsIgnoreCase(name)) {
                        known = true;
                        sourceColumn(column);
                    }
                }
            }
        }
        if (!known && doubt) {
            everything();
        }
    }

    private boolean aliases(Stream<Block> blocks, String name) {
        List<SelectItem> items = blocks.flatMap(block -> block.select().items().stream())
                .filter(item -> name.equalsIgnoreCase(item.alias()))
                .toList();
        items.forEach(item -> expression(item.expression()));
        return !items.isEmpty();
    }

    private void everything() {
        analysis.uses().forEach(use -> found.addAll(allOf(use.table())));
    }

    private static Origin origin(TableUse use, SourceColumn column) {
        return new Origin(use.table().database(), use.table().name(), column.name());
    }
}
