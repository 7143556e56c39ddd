package io.shardline.server.stats;

/**
 * How one statement went.
 *
 * @param shards how many it reached, in all its steps
 * @param errorCode 0 if it succeeded
 */
public record Outcome(Tier tier, int shards, long nanos, long rowsSent, long rowsAffected, int errorCode) {}
