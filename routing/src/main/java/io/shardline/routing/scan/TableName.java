package io.shardline.routing.scan;

import org.jspecify.annotations.Nullable;

/** A table as a statement names it, in the tokens from {@code from} up to {@code to}. */
public record TableName(@Nullable String database, String name, int from, int to) {}
