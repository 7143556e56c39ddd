package io.shardline.server.session;

import io.shardline.protocol.SqlException;

/** A row of SHOW WARNINGS. */
public record Condition(String level, int code, String message) {
    /** How many a session keeps of one statement. */
    public static final int MAX_KEPT = 64;

    private static final String ERROR = "Error";

    public static Condition of(SqlException error) {
        return new Condition(ERROR, error.code(), error.getMessage());
    }

    public boolean isError() {
        return level.equals(ERROR);
    }
}
