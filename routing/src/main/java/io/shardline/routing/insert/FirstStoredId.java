package io.shardline.routing.insert;

import io.shardline.config.ReadMode;
import io.shardline.routing.index.Entries;
import io.shardline.routing.lex.Dialect;
import io.shardline.routing.lex.SqlText;
import io.shardline.routing.plan.Changed;
import io.shardline.routing.plan.Route;
import io.shardline.routing.plan.ShardStatement;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Objects;

/**
 * The last steps of an IGNORE or upsert. LAST_INSERT_ID() is the first generated id whose row was inserted,
 * which the shards' replies do not tell.
 */
record FirstStoredId(String column, long first, int count, Dialect dialect) {
    /** Finds the id in the tables that a write went to, and ends with its reply. */
    Route after(Route.Write write, Changed reply) {
        String name = SqlText.quoteName(column);
        String condition = name + " BETWEEN " + first + " AND " + (first + count - 1);
        List<ShardStatement> queries = write.statements().stream()
                .map(statement -> statement.tables().get(0))
                .distinct()
                .map(table -> Entries.statement(
                        table,
                        Entries.query("MIN(" + name + ")", Entries.nameOf(table), condition, false),
                        ShardStatement.NO_KEY,
                        dialect))
                .toList();
        return Route.Fetch.of(queries, ReadMode.PRIMARY, true, "the first id that was stored", rows -> {
            long stored = rows.stream()
                    .map(row -> row.get(0))
                    .filter(Objects::nonNull)
                    .mapToLong(digits -> Long.parseLong(new String(digits, StandardCharsets.US_ASCII)))
                    .min()
                    .orElse(0);
            return done(stored, reply);
        });
    }

    /** @param stored the id, or 0 for none */
    Route done(long stored, Changed reply) {
        return new Route.Done(
                reply.affectedRows(), stored == 0 ? reply.insertId() : stored, stored, warnings -> reply.info());
    }
}
