package io.shardline.routing.plan;

import java.util.List;

/**
 * What is to be made of the servers' answers to a write, beyond adding up their counts.
 *
 * @param assignedVariables as in {@link Route.Read}; only a write of one statement can have any
 * @param rowNumbers for each statement of an insert, the numbers that the client knows its rows by; empty if they are
 *     the server's own
 * @param returnsRows whether the statements have RETURNING
 */
public record WriteReply(List<String> assignedVariables, List<int[]> rowNumbers, boolean returnsRows) {
    public static final WriteReply PLAIN = new WriteReply(List.of(), List.of(), false);
}
