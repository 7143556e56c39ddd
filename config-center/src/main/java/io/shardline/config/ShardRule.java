package io.shardline.config;

/** One schema on one server. */
public record ShardRule(String name, String server, String schema) {}
