package io.shardline.routing.placement;

import io.shardline.config.RulesException;
import java.math.BigInteger;
import java.util.BitSet;
import java.util.List;
import java.util.Set;

/**
 * The non-negative remainder of a column's value, or of its hash. NULL has remainder 0.
 */
record ModFunction(int index, KeyColumn column, int count, Dividend dividend) implements ShardFunction {
    enum Dividend {
        VALUE,
        ABSOLUTE_VALUE,
        /** The low 32 bits of the hash; buckets come from the high ones. */
        HASH
    }

    ModFunction {
        if (dividend != Dividend.HASH && !column.type().holdsIntegers()) {
            throw new RulesException("mod needs an integer column, and '" + column.name() + "' is not one; use hash");
        }
    }

    @Override
    public int target(Key[] keys) {
        return remainder(keys[index]);
    }

    private int remainder(Key key) {
        if (dividend == Dividend.HASH) {
            return Integer.remainderUnsigned((int) key.hash(), count);
        }
        boolean absolute = dividend == Dividend.ABSOLUTE_VALUE;
        if (key instanceof Key.Decimal large) {
            BigInteger value = large.value().toBigInteger();
            return (absolute ? value.abs() : value)
                    .mod(BigInteger.valueOf(count))
                    .intValue();
        }
        long value = key instanceof Key.Whole whole ? whole.value() : 0;
        return absolute ? (int) Math.abs(value % count) : Math.floorMod(value, count);
    }

    @Override
    public BitSet targets(KeySet[] values) {
        List<Key> keys = column.list(values[index]);
        if (keys == null) {
            return ShardFunction.all(count);
        }
        BitSet targets = new BitSet(count);
        keys.forEach(key -> targets.set(remainder(key)));
        return targets;
    }

    @Override
    public Set<Share> share(int target) {
        return count == 1 ? Set.of() : Share.of(List.of(column), canonical() + target);
    }

    @Override
    public String canonical() {
        String name = switch (dividend) {
            case VALUE -> "mod";
            case ABSOLUTE_VALUE -> "abs-mod";
            case HASH -> "hash-mod";
        };
        return name + "(" + count + ")";
    }
}
