package io.shardline.routing.placement;

import io.shardline.config.FunctionRule;
import io.shardline.config.LayoutRule;
import io.shardline.config.Periods;
import io.shardline.config.RulesException;
import io.shardline.config.TableFunction;
import io.shardline.config.TableGrid;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Builds the functions that a layout's rule describes. */
final class ShardFunctions {
    private ShardFunctions() {}

    /** Picks the table within a shard. Null if there is only one, or the main function deals to all tables at once. */
    static @Nullable ShardFunction withinShard(LayoutRule layout, int index, KeyColumn column) {
        TableFunction rule = layout.tableFunction();
        if (rule == TableFunction.INTERVAL) {
            return RangeFunction.of(
                    index, column, Objects.requireNonNull(layout.scheme().periods()));
        }
        // Two remainders of one column would leave most tables empty, so mod deals to all tables at once.
        boolean dealsTables = layout.function() instanceof FunctionRule.Mod
                ? rule == null || rule == TableFunction.MOD
                : layout.function() instanceof FunctionRule.Interval && rule == null;
        boolean hashed = rule == null || rule == TableFunction.HASH;
        return layout.tablesPerShard() == 1 || (dealsTables && index == 0)
                ? null
                : new ModFunction(
                        index, column, layout.tablesPerShard(), hashed ? ModFunction.Dividend.HASH : dividend(layout));
    }

    private static ModFunction.Dividend dividend(LayoutRule layout) {
        return layout.scheme().absolute() ? ModFunction.Dividend.ABSOLUTE_VALUE : ModFunction.Dividend.VALUE;
    }

    static ShardFunction main(LayoutRule layout, List<KeyColumn> key, TableGrid grid, int targets) {
        FunctionRule rule = layout.function();
        if (rule instanceof FunctionRule.Hash) {
            return new HashFunction(key, targets);
        }
        if (key.size() > 1) {
            throw new RulesException("a key of several columns needs a hash layout");
        }
        if (rule instanceof FunctionRule.Range range) {
            return RangeFunction.of(
                    key.get(0), range.ranges(), grid, layout.scheme().tablePerRange());
        }
        if (rule instanceof FunctionRule.ListOf list) {
            return new ListFunction(key.get(0), list, grid);
        }
        if (rule instanceof FunctionRule.Interval interval) {
            Periods periods = layout.scheme().periods();
            return periods != null && layout.tablesPerShard() == 1
                    ? RangeFunction.of(0, key.get(0), periods)
                    : new IntervalFunction(key.get(0), interval.every(), targets);
        }
        return new ModFunction(0, key.get(0), targets, dividend(layout));
    }
}
