package io.shardline.local;

/** A local server could not be started or set up. The message is for the user, and names the remedy if there is one. */
public final class LocalClusterException extends RuntimeException {
    private static final long serialVersionUID = 1L;

    public LocalClusterException(String message) {
        super(message);
    }

    public LocalClusterException(String message, Throwable cause) {
        super(message + ": " + cause.getMessage(), cause);
    }
}
