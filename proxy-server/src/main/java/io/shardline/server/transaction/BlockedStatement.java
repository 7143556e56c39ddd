package io.shardline.server.transaction;

import java.util.List;

/**
 * A statement that has been on the shards for a while, in a transaction that spans servers.
 *
 * @param abortAsDeadlock ends it with error 1213 and rolls back every branch; callable from any thread, and does
 *     nothing once the statement has ended
 */
public record BlockedStatement(
        long clientId, long statementNumber, long transactionStartMillis, List<Link> links, Runnable abortAsDeadlock) {}
