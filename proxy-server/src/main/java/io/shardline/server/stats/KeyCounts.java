package io.shardline.server.stats;

import io.shardline.routing.plan.KeySample;

/** Estimates of how many statements read and wrote the rows of one shard key. */
public record KeyCounts(KeySample.Identity identity, KeySample.Use use, long reads, long writes) {
    KeyCounts plus(KeyCounts other) {
        return new KeyCounts(identity, use, reads + other.reads, writes + other.writes);
    }

    public long total() {
        return reads + writes;
    }
}
