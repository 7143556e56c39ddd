package io.shardline.server.admin;

import io.shardline.routing.lex.Tokens;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What one client is doing.
 *
 * @param statement null between statements
 * @param time since that statement began, or since the last one ended
 * @param servers those on which its transaction or its session holds a connection
 * @param statementCount since its login or reset
 */
public record ClientStatus(
        long id,
        String user,
        String host,
        @Nullable String database,
        @Nullable Tokens statement,
        Duration time,
        boolean inTransaction,
        List<String> servers,
        long statementCount) {}
