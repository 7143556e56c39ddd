package io.shardline.server.storage;

/** A server's own estimates, for a table or several. The bytes are those of rows and indexes. */
public record Size(long rows, long bytes) {
    static final Size NONE = new Size(0, 0);

    Size plus(Size other) {
        return new Size(rows + other.rows, bytes + other.bytes);
    }
}
