package io.shardline.migration.stream;

/** The log shows that a watched table may have changed, but not in which rows. Reading it again would not help. */
public final class UnreadableChangeException extends RuntimeException {
    private static final long serialVersionUID = 1L;

    UnreadableChangeException(String message) {
        super(message);
    }
}
