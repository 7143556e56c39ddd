package io.shardline.config;

import org.jspecify.annotations.Nullable;

/** The keys from the previous bound up to, and not including, {@code below}. Only the last may be open. */
public record Bound(@Nullable String below, String shard) {}
