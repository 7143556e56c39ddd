package io.shardline.config;

/**
 * The limits on gathering rows from the shards.
 *
 * @param maxRows for one statement, as is {@code maxBytes}
 * @param connections from one proxy to one address, reserved for evaluating queries over gathered rows
 */
public record GatherRule(long maxRows, long maxBytes, int connections) {
    public static final GatherRule DEFAULT = new GatherRule(5_000_000, 512L << 20, 32);
}
