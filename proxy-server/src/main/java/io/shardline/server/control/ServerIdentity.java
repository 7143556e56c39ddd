package io.shardline.server.control;

import io.shardline.config.Address;
import io.shardline.protocol.ErrorCode;
import org.jspecify.annotations.Nullable;

/** Tells whether an address leads to the server that the rules say, which catches swapped or reused addresses. */
public final class ServerIdentity {
    /** Gives one row of one column, or fails where the server has no {@code _shardline} schema. */
    public static final String QUERY = "SELECT (SELECT name FROM _shardline.server)";

    private ServerIdentity() {}

    /** Checks what {@link #QUERY} gave, or null if it failed. Throws {@link SqlException}. */
    public static void verify(String serverName, Address address, @Nullable String found) {
        if (!serverName.equals(found)) {
            throw ErrorCode.SERVER_UNAVAILABLE.exception(
                    serverName + " at " + address,
                    found == null
                            ? "the server there has no recorded identity, so it does not hold this data"
                            : "the server there is recorded as '" + found + "'");
        }
    }
}
