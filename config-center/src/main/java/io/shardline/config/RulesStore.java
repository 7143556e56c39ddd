package io.shardline.config;

import java.util.Optional;
import java.util.function.Consumer;

/**
 * Where one proxy gets its rules, and leaves its verdict on them. A store also keeps the last accepted text, for
 * proxies that start while a rejected edit is in place.
 */
public interface RulesStore extends AutoCloseable {
    /** The file or key, for messages. */
    String location();

    /** What this proxy is called wherever proxies are listed: {@code PID@HOST-RANDOM}. */
    String proxyName();

    /** What the store holds now. Throws {@link RulesException} if it cannot be reached. */
    RulesDocument read();

    /** The last text that was accepted here, if any. Throws {@link RulesException} if the store cannot be reached. */
    Optional<RulesDocument.Text> lastAccepted();

    /** Passes on each change since {@link #read}, on the store's thread. Changes in quick succession may be skipped. */
    void watch(Consumer<RulesDocument> listener);

    /** False while edits could not be seen. Does not wait. */
    boolean isReachable();

    /** Notes that this proxy now runs the text. Never fails, and does not wait for a store that is down. */
    void accepted(RulesDocument.Text text);

    /** Notes that this proxy refuses a version. Never fails, and does not wait for a store that is down. */
    void rejected(long version, String reason);

    @Override
    void close();
}
