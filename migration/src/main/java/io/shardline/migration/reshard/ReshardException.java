package io.shardline.migration.reshard;

/** A command cannot do what was asked. The message names the cause and the remedy. */
public final class ReshardException extends RuntimeException {
    private static final long serialVersionUID = 1L;

    ReshardException(String message) {
        super(message);
    }

    ReshardException(String message, Throwable cause) {
        super(message, cause);
    }
}
