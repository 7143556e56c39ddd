package io.shardline.routing.gather;

import io.shardline.routing.analysis.Block;
import io.shardline.routing.model.Expression;
import io.shardline.routing.model.Limit;
import io.shardline.routing.model.OrderItem;
import io.shardline.routing.model.Query;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** What a UNION, INTERSECT or EXCEPT lets its branches leave out. */
final class Branches {
    /** Only the first rows of a branch, or its first distinct ones, can be among the first rows of the whole. */
    record Cutting(BlockInput.Cut cut, boolean distinct) {
        void apply(BlockInput input) {
            input.cut(cut);
            if (distinct) {
                input.dropDuplicates();
            }
        }
    }

    private Branches() {}

    /** Whether the block is a branch whose duplicates do not matter. */
    static boolean formsSet(Subject subject, Block block) {
        return subject.analysis.compounds().stream()
                .anyMatch(compound -> !compound.operators().isEmpty()
                        && compound.operators().stream().noneMatch(Query.SetOperator::all)
                        && compound.branches().stream()
                                .anyMatch(branch -> branch.first()
                                                .span()
                                                .equals(block.select().span())
                                        && branch instanceof Query.Select));
    }

    static Map<Block, Cutting> cuts(Subject subject) {
        Map<Block, Cutting> cuts = new HashMap<>();
        if (subject.analysis.traits().countsFoundRows() || !subject.seesThroughBlocks()) {
            return cuts;
        }
        for (Query.Compound compound : subject.analysis.compounds()) {
            if (compound.branches().stream().allMatch(Query.Select.class::isInstance)) {
                List<Block> blocks = compound.branches().stream()
                        .map(branch -> subject.analysis.block(branch.first()))
                        .toList();
                Cutting cutting = cutting(compound, blocks);
                if (cutting != null) {
                    blocks.stream().filter(block -> canCut(block, cutting)).forEach(block -> cuts.put(block, cutting));
                }
            }
        }
        return cuts;
    }

    private static boolean canCut(Block block, Cutting cutting) {
        Query.Select select = block.select();
        return select.limit() == null
                && select.orderBy().isEmpty()
                && select.locking().isEmpty()
                && !select.rollup()
                && !(cutting.distinct() && select.head().length() > 1 && !select.distinct());
    }

    private static @Nullable Cutting cutting(Query.Compound compound, List<Block> blocks) {
        Limit limit = compound.limit();
        List<Block.Output> outputs = blocks.get(0).outputs();
        if (limit == null
                || !limit.plain()
                || outputs == null
                || !compound.operators().stream().allMatch(Query.SetOperator::union)
                || compound.operators().stream().distinct().count() > 1) {
            return null;
        }
        boolean distinct = compound.operators().stream().anyMatch(operator -> !operator.all());
        if (distinct
                && IntStream.range(0, outputs.size())
                        .anyMatch(i -> Block.commonType(blocks, i) == null && !isConstant(blocks, i))) {
            return null;
        }
        StringJoiner order = new StringJoiner(", ", " ORDER BY ", "").setEmptyValue("");
        for (OrderItem item : compound.orderBy()) {
            int position = position(item, outputs);
            if (position < 0 || (Block.commonType(blocks, position) == null && !isConstant(blocks, position))) {
                return null;
            }
            order.add((position + 1) + (item.descending() ? " DESC" : ""));
        }
        return new Cutting(new BlockInput.Cut(order.toString(), limit), distinct);
    }

    /** Whether each branch has one value there, whatever type the UNION gives it. */
    private static boolean isConstant(List<Block> blocks, int position) {
        return blocks.stream()
                .map(Block::outputs)
                .allMatch(outputs -> outputs != null
                        && position < outputs.size()
                        && outputs.get(position).expression() instanceof Expression.Constant);
    }

    private static int position(OrderItem item, List<Block.Output> outputs) {
        if (item.isOrdinal()) {
            return item.ordinal() - 1;
        }
        int[] named = IntStream.range(0, outputs.size())
                .filter(i -> item.expression() instanceof Expression.Column column
                        && column.table() == null
                        && column.name().equalsIgnoreCase(outputs.get(i).name()))
                .toArray();
        return named.length == 1 ? named[0] : -1;
    }
}
