package io.shardline.migration.table;

/** A table or a row cannot be moved as it is, however often that is tried. The message names the cause and the remedy. */
public final class UnfitDataException extends RuntimeException {
    private static final long serialVersionUID = 1L;

    public UnfitDataException(String message) {
        super(message);
    }
}
