package io.shardline.config;

/** A password, which stays out of logs and messages however its holder is printed. */
public record Secret(String value) {
    static final String HIDDEN = "(hidden)";

    @Override
    public String toString() {
        return HIDDEN;
    }
}
