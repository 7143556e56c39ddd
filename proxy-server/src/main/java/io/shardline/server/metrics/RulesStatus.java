package io.shardline.server.metrics;

import org.jspecify.annotations.Nullable;

/**
 * The rules that a proxy runs.
 *
 * @param checksum of their text. Proxies that read different files count versions differently, so only this compares
 * @param rejection why the latest edit is not in force; null if it is
 */
public record RulesStatus(
        long version, long checksum, @Nullable String rejection) {}
