package io.shardline.routing.placement;

import io.shardline.config.HotKey;
import io.shardline.config.RulesException;
import io.shardline.config.TableGrid;
import java.util.Arrays;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** The keys that a layout places by name, on one shard or salted over several. */
final class HotKeys {
    /** A hot key's shards, of which {@code salt} picks one. */
    private record Spread(List<Integer> shards, ModFunction salt) {}

    private final Map<List<Key>, Spread> spreads = new HashMap<>();
    private final int keyCount;

    /** {@code saltIndex} is the salt's place among the columns; any column will do where no key is salted. */
    HotKeys(List<HotKey> rules, List<KeyColumn> columns, int keyCount, int saltIndex, TableGrid grid) {
        this.keyCount = keyCount;
        for (HotKey rule : rules) {
            if (rule.key().size() != keyCount) {
                throw new RulesException("hot key " + rule.key() + " needs one value for each key column");
            }
            List<Key> key = IntStream.range(0, keyCount)
                    .mapToObj(column -> columns.get(column).ruleValue(rule.key().get(column)))
                    .toList();
            List<Integer> shards = rule.shards().stream().map(grid::shardIndex).toList();
            ModFunction salt =
                    new ModFunction(saltIndex, columns.get(saltIndex), shards.size(), ModFunction.Dividend.HASH);
            if (spreads.put(key, new Spread(shards, salt)) != null) {
                throw new RulesException("its layout names hot key " + rule.key() + " twice");
            }
        }
    }

    /** The shard of a row whose key is hot, or -1. */
    int shardOf(Key[] keys) {
        Spread spread =
                spreads.isEmpty() ? null : spreads.get(Arrays.asList(keys).subList(0, keyCount));
        return spread == null ? -1 : spread.shards.get(spread.salt.target(keys));
    }

    /** The shards of the hot keys among these values. */
    BitSet shardsOf(KeySet[] values) {
        BitSet shards = new BitSet();
        spreads.forEach((key, spread) -> {
            if (IntStream.range(0, keyCount).allMatch(column -> values[column].contains(key.get(column)))) {
                spread.salt.targets(values).stream().map(spread.shards::get).forEach(shards::set);
            }
        });
        return shards;
    }

    boolean isHot(@Nullable List<Key> key) {
        return key != null && spreads.containsKey(key);
    }

    Set<List<Key>> keys() {
        return spreads.keySet();
    }

    /** The conditions that a key's rows meet on one of its shards: none unless it is salted. */
    Set<Share> shareOn(int shard, List<Key> key) {
        Spread spread = spreads.get(key);
        return spread == null ? Set.of() : spread.salt.share(spread.shards.indexOf(shard));
    }

    boolean isEmpty() {
        return spreads.isEmpty();
    }

    String canonical() {
        return spreads.entrySet().stream()
                .map(hot -> hot.getKey().stream().map(Key::canonical).collect(Collectors.joining("+")) + ":"
                        + hot.getValue().shards.stream().map(String::valueOf).collect(Collectors.joining("/")))
                .sorted()
                .collect(Collectors.joining(",", "(", ")"));
    }
}
