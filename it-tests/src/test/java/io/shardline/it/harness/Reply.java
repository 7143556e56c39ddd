package io.shardline.it.harness;

import java.util.List;

/** A server's answer to one statement, as {@link WireClient} read it. */
public sealed interface Reply {
    record Ok(long affectedRows, long lastInsertId, int status, int warnings, String info) implements Reply {}

    record Failure(int code, String sqlState, String message) implements Reply {}

    /**
     * A value is null for NULL, and otherwise has one char for each byte that the server sent. Numbers and times of the
     * binary protocol are spelled out, times always with six fractional digits.
     */
    record Rows(List<Column> columns, List<List<String>> rows, int status, int warnings) implements Reply {}

    record Column(
            String schema,
            String table,
            String originalTable,
            String label,
            String originalName,
            int collation,
            long length,
            int type,
            int flags,
            int decimals) {}
}
