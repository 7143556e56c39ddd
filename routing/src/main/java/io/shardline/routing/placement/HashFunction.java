package io.shardline.routing.placement;

import io.shardline.config.RulesException;
import java.util.BitSet;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;

/**
 * Hashes a key to one of 1024 buckets, which are dealt to the shards. The columns of a composite key supply the
 * bucket's bits in turn, highest first, so that any one of them rules out buckets.
 */
final class HashFunction implements ShardFunction {
    private static final int BITS = 10;
    private static final int BUCKETS = 1 << BITS;

    private final List<KeyColumn> columns;
    private final int shardCount;
    private final int[] shardOfBucket;

    /** The bits of a bucket that each column supplies. */
    private final int[] masks;

    HashFunction(List<KeyColumn> columns, int shardCount) {
        if (columns.size() > BITS || shardCount > BUCKETS) {
            throw new RulesException("hash takes at most " + BITS + " key columns and " + BUCKETS + " shards");
        }
        this.columns = columns;
        this.shardCount = shardCount;
        this.shardOfBucket = deal(shardCount);
        this.masks = new int[columns.size()];
        for (int bit = 0; bit < BITS; bit++) {
            masks[bit % masks.length] |= (BUCKETS / 2) >> bit;
        }
    }

    /** Each shard in turn takes the highest buckets of those before it, until all have an even share. */
    static int[] deal(int shardCount) {
        int[] shardOfBucket = new int[BUCKETS];
        for (int added = 1; added < shardCount; added++) {
            int[] kept = new int[added];
            for (int bucket = 0; bucket < BUCKETS; bucket++) {
                int owner = shardOfBucket[bucket];
                int share = BUCKETS / (added + 1) + (owner < BUCKETS % (added + 1) ? 1 : 0);
                if (++kept[owner] > share) {
                    shardOfBucket[bucket] = added;
                }
            }
        }
        return shardOfBucket;
    }

    private int bits(int column, Key key) {
        return (int) (key.hash() >>> (Long.SIZE - BITS)) & masks[column];
    }

    @Override
    public int target(Key[] keys) {
        int bucket = 0;
        for (int column = 0; column < masks.length; column++) {
            bucket |= bits(column, keys[column]);
        }
        return shardOfBucket[bucket];
    }

    @Override
    public BitSet targets(KeySet[] values) {
        BitSet buckets = new BitSet(BUCKETS);
        buckets.set(0);
        int known = 0;
        for (int column = 0; column < masks.length; column++) {
            List<Key> keys = columns.get(column).list(values[column]);
            if (keys != null) {
                known |= masks[column];
                buckets = extended(buckets, column, keys);
            }
        }
        if (known == 0) {
            return ShardFunction.all(shardCount);
        }
        BitSet shards = new BitSet(shardCount);
        int free = ~known & (BUCKETS - 1);
        for (int bucket = buckets.nextSetBit(0); bucket >= 0; bucket = buckets.nextSetBit(bucket + 1)) {
            shards.set(shardOfBucket[bucket]);
            for (int rest = free; rest != 0; rest = (rest - 1) & free) {
                shards.set(shardOfBucket[bucket | rest]);
            }
        }
        return shards;
    }

    private BitSet extended(BitSet partial, int column, List<Key> keys) {
        BitSet extended = new BitSet(BUCKETS);
        for (Key key : keys) {
            int bits = bits(column, key);
            for (int bucket = partial.nextSetBit(0); bucket >= 0; bucket = partial.nextSetBit(bucket + 1)) {
                extended.set(bucket | bits);
            }
        }
        return extended;
    }

    @Override
    public Set<Share> share(int target) {
        BitSet buckets = new BitSet(BUCKETS);
        IntStream.range(0, BUCKETS)
                .filter(bucket -> shardOfBucket[bucket] == target)
                .forEach(buckets::set);
        return shardCount == 1 ? Set.of() : Share.of(columns, "buckets " + buckets);
    }

    @Override
    public String canonical() {
        return "hash";
    }
}
