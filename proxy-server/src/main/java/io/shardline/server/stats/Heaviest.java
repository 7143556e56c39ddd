package io.shardline.server.stats;

import java.util.Collection;
import java.util.HashMap;
import java.util.Iterator;
import java.util.Map;
import java.util.function.ToLongFunction;
import org.jspecify.annotations.Nullable;

/** A map that stays small: when it is full, it forgets the lighter half of its entries. One thread. */
final class Heaviest<K, V> {
    private final Map<K, V> entries = new HashMap<>();
    private final int capacity;
    private final ToLongFunction<V> weight;

    Heaviest(int capacity, ToLongFunction<V> weight) {
        this.capacity = capacity;
        this.weight = weight;
    }

    @Nullable
    V get(K key) {
        return entries.get(key);
    }

    void put(K key, V value) {
        if (entries.size() >= capacity && !entries.containsKey(key)) {
            forgetLighterHalf();
        }
        entries.put(key, value);
    }

    private void forgetLighterHalf() {
        long median = entries.values().stream().mapToLong(weight).sorted().toArray()[capacity / 2];
        entries.values().removeIf(value -> weight.applyAsLong(value) < median);
        Iterator<V> rest = entries.values().iterator();
        while (entries.size() > capacity / 2) {
            if (weight.applyAsLong(rest.next()) == median) {
                rest.remove();
            }
        }
    }

    Collection<V> values() {
        return entries.values();
    }
}
