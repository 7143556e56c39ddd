package io.shardline.routing.gather;

import io.shardline.routing.analysis.Block;
import io.shardline.routing.analysis.Source;
import io.shardline.routing.analysis.SourceColumn;
import io.shardline.routing.model.Expression;
import io.shardline.routing.model.From;
import io.shardline.routing.model.Limit;
import io.shardline.routing.model.OrderItem;
import io.shardline.routing.model.Query;
import io.shardline.routing.model.SelectItem;
import io.shardline.routing.schema.ColumnSchema;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;
import java.util.function.ToIntFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A limit that a block can take from what reads it, because only its first rows can matter there.
 *
 * @param clauses an ORDER BY and a LIMIT, after a space
 * @param distinct whether it must count distinct rows
 */
record Cut(Sql clauses, boolean distinct) {
    private static final Cut ANY_ROW = new Cut(Sql.text(" LIMIT 1"), false);

    /** @param positions gives the output that a sort key is, or -1 */
    private record Page(List<OrderItem> orderBy, ToIntFunction<OrderItem> positions, Limit limit) {}

    static Map<Block, Cut> find(Subject subject) {
        Map<Block, Cut> cuts = new HashMap<>();
        if (subject.analysis.traits().countsFoundRows() || !subject.seesThroughBlocks()) {
            return cuts;
        }
        for (Query.Compound compound : subject.analysis.compounds()) {
            Limit limit = compound.limit();
            List<Block.Output> outputs =
                    subject.analysis.block(compound.first()).outputs();
            if (limit != null && outputs != null) {
                addBranches(
                        subject, compound, new Page(compound.orderBy(), item -> position(item, outputs), limit), cuts);
            }
        }
        for (Block block : subject.analysis.blocks()) {
            addDerived(subject, block, cuts);
            if (subject.isOperandOfExists(block) && computesNothing(block.select())) {
                cuts.put(block, ANY_ROW);
            }
        }
        cuts.entrySet().removeIf(each -> !each.getValue().fits(each.getKey().select()));
        return cuts;
    }

    /** A server does not evaluate the select list under EXISTS, and so meets none of its errors. */
    private static boolean computesNothing(Query.Select select) {
        return select.items().stream()
                .map(SelectItem::expression)
                .allMatch(item -> item instanceof Expression.Star
                        || item instanceof Expression.Column
                        || item instanceof Expression.Constant);
    }

    private boolean fits(Query.Select select) {
        return select.limit() == null
                && select.orderBy().isEmpty()
                && select.locking().isEmpty()
                && !select.rollup()
                && !(distinct && select.head().length() > 1 && !select.distinct());
    }

    /** For a block that only takes a page of a derived table, view or common table. */
    private static void addDerived(Subject subject, Block reader, Map<Block, Cut> cuts) {
        Query.Select select = reader.select();
        Limit limit = select.limit();
        if (limit == null
                || reader.sources().size() != 1
                || select.where() != null
                || select.having() != null
                || select.distinct()
                || reader.aggregates()
                || reader.hasWindows()) {
            return;
        }
        Source source = reader.sources().get(0);
        Query query = queryOf(subject, source);
        List<SourceColumn> columns = source.allColumns();
        if (query == null || columns == null || query.limit() != null) {
            return;
        }
        Block first = subject.analysis.block(query.first());
        if (first.reader() == null) {
            return;
        }
        Page page = new Page(
                select.orderBy(),
                item -> {
                    SourceColumn column = reader.sortedColumn(item);
                    return column == null ? -1 : columns.indexOf(column);
                },
                limit);
        if (query instanceof Query.Compound compound) {
            addBranches(subject, compound, page, cuts);
        } else if (!BlockInput.reduces(first)
                && !first.hasWindows()
                // Whether a server sorts by a quotient's hidden digits depends on how it reads the derived table.
                && !BlockItems.isInexact(subject, query.first().span())) {
            add(List.of(first), page, false, cuts);
        }
    }

    private static @Nullable Query queryOf(Subject subject, Source source) {
        if (source.syntax() instanceof From.Table read && source.use() == null) {
            Query.CommonTable table = subject.commonTable(read);
            // In a chain of common tables, each would be planned and evaluated as a statement of its own.
            return subject.commonReadsIn(table.span()).isEmpty() ? table.query() : null;
        }
        return source.syntax() instanceof From.Derived derived ? derived.query() : null;
    }

    private static void addBranches(Subject subject, Query.Compound compound, Page page, Map<Block, Cut> cuts) {
        if (!compound.branches().stream().allMatch(Query.Select.class::isInstance)
                || !compound.operators().stream().allMatch(Query.SetOperator::union)
                || compound.operators().stream().distinct().count() > 1) {
            return;
        }
        List<Block> blocks = compound.branches().stream()
                .map(branch -> subject.analysis.block(branch.first()))
                .toList();
        List<Block.Output> outputs = blocks.get(0).outputs();
        boolean distinct = compound.operators().stream().anyMatch(operator -> !operator.all());
        if (outputs != null
                && (distinct
                                ? IntStream.range(0, outputs.size())
                                : page.orderBy().stream().mapToInt(page.positions()))
                        .allMatch(position -> position >= 0 && comparesAsInTheUnion(blocks, position))) {
            add(blocks, page, distinct, cuts);
        }
    }

    private static void add(List<Block> blocks, Page page, boolean distinct, Map<Block, Cut> cuts) {
        StringJoiner order = new StringJoiner(", ", " ORDER BY ", "").setEmptyValue("");
        for (OrderItem item : page.orderBy()) {
            int position = page.positions().applyAsInt(item);
            if (position < 0) {
                return;
            }
            order.add((position + 1) + (item.descending() ? " DESC" : ""));
        }
        Limit limit = page.limit();
        if (limit.plain()) {
            Sql count = out -> out.text(" LIMIT " + RowCounts.reach(limit, out.execution()));
            Cut cut = new Cut(Sql.text(order.toString()).then(count), distinct);
            blocks.forEach(block -> cuts.put(block, cut));
        }
    }

    /** So it does if a UNION only widens its type, or if each branch has one value there. */
    private static boolean comparesAsInTheUnion(List<Block> blocks, int position) {
        List<Block.Output> outputs = blocks.stream()
                .map(Block::outputs)
                .flatMap(all -> all == null
                        ? Stream.empty()
                        : all.stream().skip(position).limit(1))
                .toList();
        return outputs.size() == blocks.size()
                && (Block.commonType(blocks, position) != null
                        || outputs.stream().allMatch(Cut::isDate)
                        || outputs.stream().allMatch(output -> output.expression() instanceof Expression.Constant));
    }

    private static boolean isDate(Block.Output output) {
        SourceColumn column = output.column();
        ColumnSchema type = column == null ? null : column.comparedAs();
        return type != null && type.dataType().matches("date|datetime");
    }

    private static int position(OrderItem item, List<Block.Output> outputs) {
        if (item.isOrdinal()) {
            return item.ordinal() <= outputs.size() ? item.ordinal() - 1 : -1;
        }
        int[] named = IntStream.range(0, outputs.size())
                .filter(i -> item.expression() instanceof Expression.Column column
                        && column.table() == null
                        && column.name().equalsIgnoreCase(outputs.get(i).name()))
                .toArray();
        return named.length == 1 ? named[0] : -1;
    }
}
