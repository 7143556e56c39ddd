package io.shardline.routing.plan;

/**
 * The reply to a {@link Route.Change}.
 *
 * @param generatedId what it would have made LAST_INSERT_ID(), or 0
 */
public record Changed(long affectedRows, long insertId, long generatedId, int warnings, String info) {
    /** Ends the steps with this reply. */
    public Route done() {
        return new Route.Done(affectedRows, insertId, generatedId, warnings -> info);
    }
}
