package io.shardline.catalog;

import io.shardline.config.RulesException;
import io.shardline.protocol.ErrorCode;
import io.shardline.protocol.SqlException;

/** A server that is needed cannot be used at the moment. */
public final class UnreachableException extends RuntimeException {
    private static final long serialVersionUID = 1L;

    private final String server;
    private final String reason;

    UnreachableException(String server, String reason) {
        super("cannot use " + server + ": " + reason);
        this.server = server;
        this.reason = reason;
    }

    /** Without the driver's connection number, so that one cause always reads the same. */
    static String reason(Throwable cause) {
        String message = String.valueOf(cause.getMessage()).replaceFirst("^\\(conn=\\d+\\) ", "");
        // The driver advises its own options, which are no keys of the rules.
        return message.contains("sslMode=disable")
                ? "it does not offer TLS; enable TLS there, or remove its 'tls' from the rules"
                : message;
    }

    RulesException toRejection() {
        return new RulesException(String.valueOf(getMessage()), this);
    }

    public SqlException toSqlException() {
        return ErrorCode.SERVER_UNAVAILABLE.exception(server, reason);
    }
}
