package io.shardline.server.stats;

import io.shardline.routing.digest.Digest;
import java.time.Duration;
import java.util.EnumSet;
import java.util.Set;

/** The sums over the statements of one shape. A loop's own are changed only by that loop; readers get copies. */
public final class ShapeCounts {
    private final Digest digest;
    private final EnumSet<Tier> tiers = EnumSet.noneOf(Tier.class);
    private long calls;
    private long errors;
    private long nanos;
    private long maxNanos;
    private long shards;
    private long maxShards;
    private long rowsSent;
    private long rowsAffected;
    private long lastNanos = Long.MIN_VALUE;

    ShapeCounts(Digest digest) {
        this.digest = digest;
    }

    void add(Outcome outcome, long now) {
        tiers.add(outcome.tier());
        calls++;
        errors += outcome.errorCode() == 0 ? 0 : 1;
        nanos += outcome.nanos();
        maxNanos = Math.max(maxNanos, outcome.nanos());
        shards += outcome.shards();
        maxShards = Math.max(maxShards, outcome.shards());
        rowsSent += outcome.rowsSent();
        rowsAffected += outcome.rowsAffected();
        lastNanos = now;
    }

    ShapeCounts absorb(ShapeCounts other) {
        tiers.addAll(other.tiers);
        calls += other.calls;
        errors += other.errors;
        nanos += other.nanos;
        maxNanos = Math.max(maxNanos, other.maxNanos);
        shards += other.shards;
        maxShards = Math.max(maxShards, other.maxShards);
        rowsSent += other.rowsSent;
        rowsAffected += other.rowsAffected;
        lastNanos = Math.max(lastNanos, other.lastNanos);
        return this;
    }

    ShapeCounts copy() {
        return new ShapeCounts(digest).absorb(this);
    }

    public Digest digest() {
        return digest;
    }

    /** One shape can take several, depending on its values. */
    public Set<Tier> tiers() {
        return tiers;
    }

    public long calls() {
        return calls;
    }

    public long errors() {
        return errors;
    }

    public long nanos() {
        return nanos;
    }

    public long maxNanos() {
        return maxNanos;
    }

    public double meanShards() {
        return (double) shards / calls;
    }

    public long maxShards() {
        return maxShards;
    }

    public long rowsSent() {
        return rowsSent;
    }

    public long rowsAffected() {
        return rowsAffected;
    }

    public Duration sinceLastCall() {
        return Duration.ofNanos(System.nanoTime() - lastNanos);
    }
}
