package io.shardline.config;

/** Rules that are refused only because existing rows would have to move, or be indexed, first. */
public final class ReshardNeededException extends RulesException {
    private static final long serialVersionUID = 1L;

    public ReshardNeededException(String message) {
        super(message);
    }
}
