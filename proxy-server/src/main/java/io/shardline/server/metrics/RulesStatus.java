package io.shardline.server.metrics;

import com.google.common.hash.Hashing;
import io.shardline.config.RulesDocument;
import java.nio.charset.StandardCharsets;
import org.jspecify.annotations.Nullable;

/**
 * The rules that a proxy runs.
 *
 * @param checksum of their text. Proxies that read different files count versions differently, so only this compares
 * @param rejection why the latest edit is not in force; null if it is
 */
public record RulesStatus(
        long version, long checksum, @Nullable String rejection) {
    /** Enough to tell edits apart. The text may hold passwords, so no more is given away. */
    private static final int CHECKSUM_MASK = 0xFF_FFFF;

    public static long checksumOf(RulesDocument.Text text) {
        return Hashing.sha256().hashString(text.yaml(), StandardCharsets.UTF_8).asInt() & CHECKSUM_MASK;
    }
}
