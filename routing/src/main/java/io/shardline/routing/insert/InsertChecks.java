package io.shardline.routing.insert;

import io.shardline.protocol.ErrorCode;
import io.shardline.routing.lex.Tokens;
import io.shardline.routing.schema.LogicalTable;
import java.util.List;
import java.util.stream.IntStream;

/** Finds what keeps an INSERT from doing on the shards what it does on one server. */
final class InsertChecks {
    private InsertChecks() {}

    /** On one server a later value that reads the id column sees 0, since the id is generated last. */
    static boolean readsGeneratedId(Given given, RowIds ids) {
        Tokens tokens = given.tokens();
        Body body = given.body();
        int id = given.columns().id();
        for (int row = 0; id >= 0 && id + 1 < body.width() && row < body.rows(); row++) {
            for (int at = body.valueStart(row, id + 1); ids.fills(row) && at < body.rowEnd(row); at++) {
                if (tokens.kind(at).isName()
                        && tokens.name(at)
                                .equalsIgnoreCase(given.columns().names().get(id))) {
                    return true;
                }
            }
        }
        return false;
    }

    /** Whether the rows take a default that would differ between the copies of a broadcast table. */
    static boolean takeVolatileDefault(Given given) {
        List<String> columns = given.target().volatileDefaults();
        return columns.stream().anyMatch(column -> given.columns().position(column) < 0)
                || (!columns.isEmpty()
                        && given.portion().stage() != Portion.Stage.STORED
                        && hasDefault(
                                given.tokens(),
                                given.head().length(),
                                given.body().tail()));
    }

    private static boolean hasDefault(Tokens tokens, int from, int to) {
        return IntStream.range(from, to).anyMatch(at -> tokens.is(at, "DEFAULT"));
    }

    /** Whether each shard can carry out ON DUPLICATE KEY UPDATE on its own rows. */
    static boolean shardsCanUpdate(Given given, Expressions inUpdates) {
        Body body = given.body();
        Target target = given.target();
        LogicalTable table = target.table();
        if (body.updates().isEmpty()) {
            return true;
        }
        if (inUpdates.unsteady() && table.isSharded() && given.portion().many() && hasSeededRand(body)) {
            throw ErrorCode.UNSUPPORTED_ACROSS_SHARDS.exception("a seeded RAND() runs through all rows in turn");
        }
        // What one row's statement assigns is read back from its server.
        boolean assignsOnce = table.isSharded() && body.rows() == 1 && !inUpdates.subquery() && !inUpdates.function();
        // A foreign key of a sharded table can stop the update of one copy only, and IGNORE would hide that.
        boolean copiesDiffer = inUpdates.differIn(table)
                || (table.isBroadcast() && given.head().ignores())
                || (!target.volatileDefaults().isEmpty()
                        && hasDefault(body.tokens(), body.updatesAt(), body.returningAt()));
        return (assignsOnce || !inUpdates.needQuery(table))
                && !copiesDiffer
                && body.updates().stream()
                        .allMatch(
                                update -> !target.isKeyOrId(update.column()) || body.keepsValue(update, table.name()));
    }

    private static boolean hasSeededRand(Body body) {
        Tokens tokens = body.tokens();
        return IntStream.range(body.updatesAt(), body.returningAt())
                .anyMatch(at -> tokens.is(at, "RAND") && tokens.is(at + 1, "(") && !tokens.is(at + 2, ")"));
    }

    /** Nothing would notice a duplicate of a key that has no index, so only generated values are safe in it. */
    static void checkUnenforcedKeys(LogicalTable table, Rows rows) {
        for (List<String> key : table.unenforcedKeys()) {
            if (key.stream().noneMatch(rows::generatesAll)) {
                throw ErrorCode.UNSUPPORTED.exception("giving unique key (" + String.join(", ", key) + ") of '"
                        + table.name() + "', which lacks the shard key and has no complete global index; build it with"
                        + " 'shardline reshard run', or list it under trusted if the application keeps it unique");
            }
        }
    }
}
