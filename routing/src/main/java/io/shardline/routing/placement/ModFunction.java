package io.shardline.routing.placement;

import io.shardline.config.RulesException;
import java.math.BigInteger;
import java.util.BitSet;
import java.util.List;

/**
 * The non-negative remainder of a column's value, or of its hash. NULL has remainder 0.
 *
 * @param hashed whether the low 32 bits of the hash are divided; buckets come from the high ones
 */
record ModFunction(int index, KeyColumn column, int count, boolean hashed) implements ShardFunction {
    ModFunction {
        if (!hashed && !column.type().holdsIntegers()) {
            throw new RulesException("mod needs an integer column, and '" + column.name() + "' is not one; use hash");
        }
    }

    @Override
    public int target(Key[] keys) {
        return remainder(keys[index]);
    }

    private int remainder(Key key) {
        if (hashed) {
            return Integer.remainderUnsigned((int) key.hash(), count);
        }
        if (key instanceof Key.Decimal large) {
            return large.value().toBigInteger().mod(BigInteger.valueOf(count)).intValue();
        }
        return key instanceof Key.Whole whole ? Math.floorMod(whole.value(), count) : 0;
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
    public String canonical() {
        return (hashed ? "hash-mod(" : "mod(") + count + ")";
    }
}
