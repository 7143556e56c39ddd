package io.shardline.config;

import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * One version in the history of the rules.
 *
 * @param time when a proxy or a command first saw it; null if none has yet
 * @param author who wrote it and with which command; null for a direct edit
 * @param accepted whether a proxy has run it
 * @param rejection why a proxy refused it, if one did
 */
public record Revision(
        RulesDocument.Text text,
        @Nullable Instant time,
        @Nullable String author,
        boolean accepted,
        @Nullable String rejection) {
    /** Whether a proxy has run it, or a command has checked it and no proxy objected. */
    public boolean isGood() {
        return accepted || (author != null && rejection == null);
    }

    public long version() {
        return text.version();
    }
}
