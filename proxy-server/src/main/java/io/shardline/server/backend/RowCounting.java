package io.shardline.server.backend;

/** Which rows an UPDATE reports. The FOUND_ROWS capability fixes it for the life of a connection. */
public enum RowCounting {
    CHANGED,
    MATCHED
}
