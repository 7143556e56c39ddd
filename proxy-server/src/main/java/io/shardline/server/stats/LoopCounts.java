package io.shardline.server.stats;

import io.shardline.routing.digest.Digest;
import java.util.EnumMap;
import java.util.List;
import java.util.Objects;

/** All that one event loop counts. Only the latencies may be read from other threads. */
final class LoopCounts {
    private static final int MAX_SHAPES = 2000;

    private final Heaviest<Digest, ShapeCounts> shapes = new Heaviest<>(MAX_SHAPES, ShapeCounts::nanos);
    private final RecentKeys keys = new RecentKeys(System.nanoTime());
    private final EnumMap<Tier, Latencies> latencies = new EnumMap<>(Tier.class);

    LoopCounts() {
        for (Tier tier : Tier.values()) {
            latencies.put(tier, new Latencies());
        }
    }

    void add(Digest digest, Outcome outcome, long now) {
        ShapeCounts shape = shapes.get(digest);
        if (shape == null) {
            shape = new ShapeCounts(digest);
            shapes.put(digest, shape);
        }
        shape.add(outcome, now);
    }

    List<ShapeCounts> shapes() {
        return shapes.values().stream().map(ShapeCounts::copy).toList();
    }

    RecentKeys keys() {
        return keys;
    }

    Latencies latencies(Tier tier) {
        return Objects.requireNonNull(latencies.get(tier));
    }
}
