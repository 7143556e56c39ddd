package io.shardline.server.backend;

/**
 * The connection that a statement would like.
 *
 * @param settings a connection that already has them is preferred
 * @param mayWrite whether only a connection with this way of counting will do
 */
public record Request(Settings settings, RowCounting counting, boolean mayWrite) {
    boolean accepts(BackendConnection connection) {
        return !mayWrite || connection.counting() == counting;
    }
}
