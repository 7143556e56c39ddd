package io.shardline.server.session;

import io.shardline.protocol.SqlException;
import org.jspecify.annotations.Nullable;

/**
 * A row of SHOW WARNINGS.
 *
 * @param sqlState null for a server's warning, since it shows none
 */
public record Condition(
        String level, int code, String message, @Nullable String sqlState) {
    /** How many a session keeps of one statement, at most. */
    public static final int MAX_KEPT = 1024;

    private static final String ERROR = "Error";

    public Condition(String level, int code, String message) {
        this(level, code, message, null);
    }

    public static Condition of(SqlException error) {
        return new Condition(ERROR, error.code(), error.getMessage(), error.sqlState());
    }

    public boolean isError() {
        return level.equals(ERROR);
    }
}
