package io.shardline.routing.insert;

import io.shardline.protocol.ErrorCode;
import io.shardline.routing.lex.TokenKind;
import io.shardline.routing.lex.Tokens;
import io.shardline.routing.placement.KeyColumn;
import io.shardline.routing.plan.Functions;
import io.shardline.routing.schema.LogicalTable;
import java.util.List;

/** Refuses the inserts that would not do on the shards what they do on one server. */
final class InsertChecks {
    private InsertChecks() {}

    /** Returns whether the statement calls a stored function. */
    static boolean checkExpressions(Target target, Body body, Head head) {
        boolean inRows = checkExpressions(target.table(), body, head.length(), body.tail());
        boolean inUpdates = checkExpressions(
                target.table(), body, body.updatesAt(), body.tokens().count());
        return inRows || inUpdates;
    }

    private static boolean checkExpressions(LogicalTable table, Body body, int from, int to) {
        Tokens tokens = body.tokens();
        boolean callsFunction = false;
        for (int at = from; at < to; at++) {
            TokenKind kind = tokens.kind(at);
            if (kind == TokenKind.USER_VARIABLE && tokens.is(at + 1, ":=")) {
                throw ErrorCode.UNSUPPORTED.exception("assigning a user variable inside an INSERT");
            }
            if (!kind.isName() && kind != TokenKind.SYSTEM_VARIABLE) {
                continue;
            }
            if (InsertPlanner.startsQuery(tokens, at)) {
                throw ErrorCode.UNSUPPORTED.exception("a subquery in this INSERT");
            }
            Functions.refuseUnsafe(tokens, at);
            if (Functions.isStoredFunction(tokens, at)) {
                if (!table.isUnsharded() || tokens.is(at - 1, ".")) {
                    throw ErrorCode.UNSUPPORTED.exception("stored function " + tokens.name(at) + "() in this INSERT");
                }
                callsFunction = true;
            }
            if (table.isBroadcast()
                    && Functions.isVolatile(tokens, at)
                    && (at >= body.tail() || FixedCalls.at(tokens, at) == null)) {
                throw ErrorCode.UNSUPPORTED.exception(tokens.source(at, at + 1) + " in a row of broadcast table '"
                        + table.name() + "', whose copies would differ");
            }
            boolean seeded = tokens.is(at, "RAND") && tokens.is(at + 1, "(") && !tokens.is(at + 2, ")");
            if (seeded && table.isSharded() && body.rows() > 1) {
                throw ErrorCode.UNSUPPORTED_ACROSS_SHARDS.exception("a seeded RAND() runs through all rows in turn");
            }
        }
        return callsFunction;
    }

    /** On one server a later value that reads the id column sees 0, since the id is generated last. */
    static void checkIdNotRead(KeyColumn id, Body body, Columns columns, RowIds ids) {
        Tokens tokens = body.tokens();
        for (int row = 0; columns.id() >= 0 && row < body.rows(); row++) {
            for (int position = columns.id() + 1; ids.fills(row) && position < body.width(); position++) {
                for (int at = body.valueStart(row, position); at < body.valueEnd(row, position); at++) {
                    if (tokens.kind(at).isName() && tokens.name(at).equalsIgnoreCase(id.name())) {
                        throw ErrorCode.UNSUPPORTED.exception("a value that reads the generated '" + id.name() + "'");
                    }
                }
            }
        }
    }

    static void checkDefaults(Target target, Body body, Columns columns) {
        for (String column : target.volatileDefaults()) {
            boolean fixed = target.fixedDefaults().containsKey(column);
            if ((!fixed && columns.position(column) < 0) || usesDefault(body, fixed)) {
                throw ErrorCode.UNSUPPORTED.exception("the default of '" + column + "' in broadcast table '"
                        + target.table().name() + "', whose copies would differ");
            }
        }
    }

    /** Where the proxy fills a row's DEFAULT, only DEFAULT(column) and those of an update are left. */
    private static boolean usesDefault(Body body, boolean filled) {
        Tokens tokens = body.tokens();
        for (int at = 0; at < tokens.count(); at++) {
            if (tokens.is(at, "DEFAULT") && (!filled || at >= body.tail() || tokens.is(at + 1, "("))) {
                return true;
            }
        }
        return false;
    }

    static void checkUpdates(Target target, Head head, Body body) {
        String table = target.table().name();
        if (target.table().isBroadcast()
                && head.resolvesConflicts()
                && !body.updates().isEmpty()) {
            // A foreign key of a sharded table can stop the update of one copy only, and IGNORE would hide that.
            throw ErrorCode.UNSUPPORTED.exception(
                    "IGNORE with ON DUPLICATE KEY UPDATE on broadcast table '" + table + "'");
        }
        for (Body.Assignment update : body.updates()) {
            for (KeyColumn column : target.placing()) {
                if (changes(update, column, body, table)) {
                    throw ErrorCode.SHARD_KEY_CHANGE.exception(column.name(), table);
                }
            }
            KeyColumn id = target.id();
            if (id != null && target.proxyIds() && changes(update, id, body, table)) {
                throw ErrorCode.UNSUPPORTED.exception(
                        "changing AUTO_INCREMENT column '" + id.name() + "' in ON DUPLICATE KEY UPDATE");
            }
        }
    }

    private static boolean changes(Body.Assignment update, KeyColumn column, Body body, String table) {
        return update.column().equalsIgnoreCase(column.name()) && !body.keepsValue(update, table);
    }

    /** Nothing would notice a duplicate of a key that has no index, so only generated values are safe in it. */
    static void checkUnenforcedKeys(LogicalTable table, Rows rows) {
        for (List<String> key : table.unenforcedKeys()) {
            if (key.stream().noneMatch(rows::generatesAll)) {
                throw ErrorCode.UNSUPPORTED.exception("giving unique key (" + String.join(", ", key) + ") of '"
                        + table.name() + "', which lacks the shard key and has no complete global index; list it under"
                        + " trusted if the application keeps it unique");
            }
        }
    }
}
