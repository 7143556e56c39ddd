package io.shardline.routing.placement;

import com.google.common.base.CharMatcher;
import com.google.common.base.Splitter;
import com.google.common.collect.Maps;
import com.google.common.collect.Range;
import com.google.common.collect.RangeSet;
import com.google.common.collect.TreeRangeSet;
import io.shardline.config.FunctionRule;
import io.shardline.config.RulesException;
import io.shardline.config.TableGrid;
import java.util.BitSet;
import java.util.NavigableMap;
import java.util.Set;
import java.util.StringJoiner;
import java.util.TreeMap;
import java.util.function.IntPredicate;

/** Named values of the key. NULL lies with the values that are not named. */
final class ListFunction implements ShardFunction {
    private final NavigableMap<Key, Integer> shards = new TreeMap<>();
    private final int otherwise;
    private final KeyColumn column;

    ListFunction(KeyColumn column, FunctionRule.ListOf rule, TableGrid grid) {
        this.column = column;
        rule.valuesByShard().forEach((shard, values) -> {
            for (String value : values) {
                if (shards.put(column.ruleValue(value), grid.shardIndex(shard)) != null) {
                    throw new RulesException("its layout lists '" + value + "' twice, as column '" + column.name()
                            + "' compares values");
                }
            }
        });
        String rest = rule.otherwise();
        otherwise = rest == null ? -1 : grid.shardIndex(rest);
    }

    @Override
    public int target(Key[] keys) {
        return shards.getOrDefault(keys[0], otherwise);
    }

    @Override
    public BitSet targets(KeySet[] values) {
        BitSet targets = new BitSet();
        for (Range<Key> wanted : values[0].ranges()) {
            NavigableMap<Key, Integer> listed = Maps.subMap(shards, wanted);
            listed.values().forEach(targets::set);
            if (otherwise >= 0 && (listed.isEmpty() || !wanted.equals(Range.singleton(listed.firstKey())))) {
                targets.set(otherwise);
            }
        }
        return targets;
    }

    @Override
    public Set<Share> share(int target) {
        return keysOf(shard -> shard == target);
    }

    @Override
    public Set<Share> coverage() {
        return keysOf(shard -> shard >= 0);
    }

    private Set<Share> keysOf(IntPredicate wanted) {
        boolean rest = wanted.test(otherwise);
        RangeSet<Key> exceptions = TreeRangeSet.create();
        shards.forEach((key, shard) -> {
            if (wanted.test(shard) != rest) {
                exceptions.add(Range.singleton(key));
            }
        });
        return Share.of(column, rest ? exceptions.complement() : exceptions);
    }

    @Override
    public boolean covers(String earlier) {
        String now = canonical();
        if (!earlier.endsWith(NO_OTHERS)) {
            return now.equals(earlier);
        }
        Splitter entries = Splitter.on(CharMatcher.anyOf("(,")).omitEmptyStrings();
        return Set.copyOf(entries.splitToList(now)).containsAll(entries.splitToList(earlier.replace(NO_OTHERS, "")));
    }

    @Override
    public String canonical() {
        StringJoiner text = new StringJoiner(",", "list(", ")");
        shards.forEach((key, shard) -> text.add(key.canonical() + ":" + shard));
        return text.add("else:" + otherwise).toString();
    }
}
