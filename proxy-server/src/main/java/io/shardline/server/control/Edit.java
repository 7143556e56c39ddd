package io.shardline.server.control;

import io.shardline.config.RulesDocument;
import io.shardline.config.RulesException;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A version of the rules that is not in force: new, waiting for other proxies, or rejected and due to be retried. */
final class Edit {
    /** Below the life of a fence, so that a table is not withdrawn again and again for one edit. */
    static final Duration LONGEST_WAIT = Duration.ofSeconds(5);

    private static final Duration FIRST_RETRY = Duration.ofSeconds(1);
    private static final Duration SLOWEST_RETRY = Duration.ofSeconds(15);

    private final RulesDocument document;
    private long dueNanos = System.nanoTime();
    private Duration retryDelay = FIRST_RETRY;
    private @Nullable Long waitingSinceNanos;
    private @Nullable String reason;

    Edit(RulesDocument document) {
        this.document = document;
    }

    RulesDocument document() {
        return document;
    }

    boolean isDue() {
        return System.nanoTime() - dueNanos >= 0;
    }

    /** Notes another round of waiting for the proxies, or throws {@link RulesException} if it has gone on too long. */
    void keepWaiting() {
        long now = System.nanoTime();
        if (waitingSinceNanos == null) {
            waitingSinceNanos = now;
        } else if (now - waitingSinceNanos > LONGEST_WAIT.toNanos()) {
            throw new RulesException("a table is to change its layout, but a proxy has not confirmed that it stopped"
                    + " using the table; look for a frozen proxy");
        }
    }

    /** The last reason for which it was rejected. */
    @Nullable
    String reason() {
        return reason;
    }

    /** The cause may pass, and a proxy that started later would then accept what the running ones refuse. */
    void retryLater(String rejection) {
        reason = rejection;
        waitingSinceNanos = null;
        dueNanos = System.nanoTime() + retryDelay.toNanos();
        retryDelay = Collections.min(List.of(retryDelay.multipliedBy(2), SLOWEST_RETRY));
    }
}
