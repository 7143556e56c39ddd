package io.shardline.protocol;

/** The status flags of OK and EOF packets. */
public final class ServerStatus {
    public static final int IN_TRANSACTION = 1;
    public static final int AUTOCOMMIT = 1 << 1;
    public static final int MORE_RESULTS = 1 << 3;
    public static final int NO_GOOD_INDEX_USED = 1 << 4;
    public static final int NO_INDEX_USED = 1 << 5;
    public static final int CURSOR_EXISTS = 1 << 6;
    public static final int LAST_ROW_SENT = 1 << 7;
    public static final int NO_BACKSLASH_ESCAPES = 1 << 9;
    public static final int QUERY_WAS_SLOW = 1 << 11;
    public static final int IN_READ_ONLY_TRANSACTION = 1 << 13;

    /** The flags that describe a statement rather than the connection that ran it. */
    public static final int OF_STATEMENT = NO_GOOD_INDEX_USED | NO_INDEX_USED | QUERY_WAS_SLOW;

    private ServerStatus() {}
}
