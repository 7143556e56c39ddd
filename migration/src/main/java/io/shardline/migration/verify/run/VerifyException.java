package io.shardline.migration.verify.run;

/** A mistake that the user can mend. Its message holds no password. */
public final class VerifyException extends RuntimeException {
    private static final long serialVersionUID = 1;

    public VerifyException(String message) {
        super(message);
    }
}
