package io.shardline.routing.lex;

/** A value that only the proxy knows: a pooled backend connection would answer for itself, or for another client. */
public enum SessionValue {
    DATABASE,
    DATABASE_CHARSET,
    DATABASE_COLLATION,
    USER,
    CURRENT_USER,
    CONNECTION_ID,
    LAST_INSERT_ID,
    ROW_COUNT,
    FOUND_ROWS,
    WARNING_COUNT,
    ERROR_COUNT,
    AUTOCOMMIT,
    IN_TRANSACTION,
    WAIT_TIMEOUT,
    NET_WRITE_TIMEOUT,
    /** This and the next three have different names on different backends. */
    ISOLATION,
    READ_ONLY,
    GLOBAL_ISOLATION,
    GLOBAL_READ_ONLY,
    VERSION_COMMENT
}
