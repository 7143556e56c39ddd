package io.shardline.routing.mask;

import io.shardline.config.Mask;
import io.shardline.protocol.ErrorCode;
import io.shardline.routing.lex.Tokens;
import io.shardline.routing.schema.LogicalDatabase;
import io.shardline.routing.schema.Routine;
import java.util.List;
import java.util.Set;

/** The table that a statement writes cannot be replaced by a SELECT, so the statement must keep off its masked columns. */
final class Writes {
    private Writes() {}

    /** @param verb INSERT, REPLACE, LOAD, UPDATE or DELETE */
    static void check(Tokens statement, String verb, MaskedTable target, LogicalDatabase database) {
        String table = "'" + target.table().name() + "'";
        for (Routine trigger : database.triggers().getOrDefault(target.table().name(), Set.of())) {
            refuseIf(
                    !target.isClear() || !Programs.isSafe(trigger, database, statement),
                    "write to " + table + ", whose trigger could read a masked column");
        }
        if (target.isClear()) {
            return;
        }
        boolean inserts = !verb.equals("UPDATE") && !verb.equals("DELETE");
        // Before ON DUPLICATE KEY, an insert's names mean its own values.
        String column = target.namedColumn(statement, inserts ? Masker.find(statement, 0, Set.of("UPDATE")) : 0);
        refuseIf(column != null, "name the masked column '" + column + "' while changing rows of " + table);
        refuseIf(
                Masker.find(statement, 0, Set.of("RETURNING", "NATURAL", "PARTITION")) < statement.count(),
                "use RETURNING, NATURAL or PARTITION in a write to " + table);
        if (verb.equals("DELETE")) {
            return;
        }
        List<List<String>> keys = target.maskedKeys();
        refuseIf(
                keys.stream().anyMatch(key -> inserts || key.size() > 1 || key.contains("")),
                "write to " + table + ", where a duplicate key would tell of a masked value");
        refuseIf(
                inserts && target.masks().containsValue(Mask.HASH),
                "insert into " + table + ", which would give the hash of any guess");
        refuseIf(
                target.schema().columns().stream()
                        .anyMatch(each -> each.generated() && target.masks().containsKey(each.name())),
                "write to " + table + ", whose generated column could warn of a masked value");
    }

    private static void refuseIf(boolean refused, String what) {
        if (refused) {
            throw ErrorCode.MASKED.exception(what);
        }
    }
}
