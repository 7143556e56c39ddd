package io.shardline.config;

/** Rules that cannot be used. The message is for the operator: it names the place and the fix, and no password. */
public sealed class RulesException extends RuntimeException permits ReshardNeededException {
    private static final long serialVersionUID = 1L;

    public RulesException(String message) {
        super(message);
    }

    public RulesException(String message, Throwable cause) {
        super(message, cause);
    }
}
