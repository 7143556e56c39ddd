package io.shardline.routing.mask;

import io.shardline.config.Mask;
import io.shardline.protocol.ErrorCode;
import io.shardline.routing.lex.Tokens;
import io.shardline.routing.model.Span;
import io.shardline.routing.model.Syntax;
import io.shardline.routing.scan.TableName;
import io.shardline.routing.scan.TableNames;
import io.shardline.routing.schema.ColumnSchema;
import io.shardline.routing.schema.LogicalDatabase;
import io.shardline.routing.schema.Routine;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** The table that a statement writes cannot be replaced by a SELECT, so the statement must keep off its masked columns. */
final class Writes {
    private final Tokens statement;
    private final String verb;
    private final TableName name;
    private final MaskedTable target;
    private final boolean inserts;

    /** @param verb INSERT, REPLACE, LOAD, UPDATE or DELETE */
    Writes(Tokens statement, String verb, TableName name, MaskedTable target) {
        this.statement = statement;
        this.verb = verb;
        this.name = name;
        this.target = target;
        this.inserts = !verb.equals("UPDATE") && !verb.equals("DELETE");
    }

    void check(LogicalDatabase database) {
        String table = "'" + target.table().name() + "'";
        for (Routine trigger : database.triggers().getOrDefault(target.table().name(), Set.of())) {
            refuseIf(
                    !target.isClear() || !Programs.isSafe(trigger, database, statement),
                    "write to " + table + ", whose trigger could read a masked column");
        }
        if (target.isClear()) {
            return;
        }
        // Before ON DUPLICATE KEY, an insert's names mean its own values.
        int changes = inserts ? Masker.find(statement, 0, Set.of("UPDATE")) : 0;
        String column = target.namedColumn(MaskedTable.names(statement, new Span(changes, statement.count())));
        refuseIf(column != null, "name the masked column '" + column + "' while changing rows of " + table);
        refuseIf(
                Masker.find(statement, 0, Set.of("RETURNING", "NATURAL", "PARTITION")) < statement.count(),
                "use RETURNING, NATURAL or PARTITION in a write to " + table);
        if (verb.equals("DELETE")) {
            return;
        }
        Set<String> assigned =
                MaskedTable.names(statement, inserts ? new Span(changes, statement.count()) : setClause());
        Set<String> given = inserts ? insertedColumns() : null;
        for (List<String> key : target.maskedKeys()) {
            boolean collides = inserts && key.stream().noneMatch(part -> staysNull(part, given));
            refuseIf(
                    collides || key.stream().anyMatch(part -> mayChange(part, assigned)),
                    "write the unique key (" + String.join(", ", key) + ") of " + table
                            + ", where a duplicate would tell of a masked value");
        }
        target.masks()
                .forEach((masked, mask) -> refuseIf(
                        inserts && mask == Mask.HASH && !staysNull(masked, given),
                        "insert into the hashed column '" + masked + "' of " + table
                                + ", which would give the hash of any guess"));
        refuseIf(
                target.schema().columns().stream()
                        .anyMatch(each -> each.generated() && target.masks().containsKey(each.name())),
                "write to " + table + ", whose generated column could warn of a masked value");
    }

    private Span setClause() {
        int from = Syntax.find(
                statement,
                new Span(0, statement.count()),
                i -> Syntax.keyword(statement, i).equals("SET"));
        return new Span(
                from,
                Syntax.find(
                        statement,
                        new Span(from, statement.count()),
                        i -> Syntax.keyword(statement, i).equals("WHERE")));
    }

    /** Null if the insert may give every column a value. */
    private @Nullable Set<String> insertedColumns() {
        int at = name.to();
        if (statement.is(at, "SET")) {
            return MaskedTable.names(statement, new Span(at, statement.count()));
        }
        if (!statement.is(at, "(")
                || TableNames.opensQuery(statement, at)
                || statement.is(at + 1, "VALUES")
                || statement.is(at + 1, "TABLE")) {
            return null;
        }
        Span list = Syntax.inside(statement, at);
        boolean plain = IntStream.range(list.from(), list.to())
                .allMatch(i -> Syntax.isName(statement, i) || statement.is(i, ","));
        return plain && !list.isEmpty() ? MaskedTable.names(statement, list) : null;
    }

    private boolean staysNull(String columnName, @Nullable Set<String> given) {
        ColumnSchema column = target.schema().column(columnName);
        return given != null
                && column != null
                && !target.mayBeNamed(columnName, given)
                && column.nullable()
                && !column.generated()
                && !column.autoIncrement()
                && (column.defaultValue() == null || column.defaultValue().equals("NULL"));
    }

    /** A key's part without a column is an expression. */
    private boolean mayChange(String part, Set<String> assigned) {
        ColumnSchema column = target.schema().column(part);
        return !assigned.isEmpty()
                && (column == null || column.generated() || column.onUpdate() || target.mayBeNamed(part, assigned));
    }

    private static void refuseIf(boolean refused, String what) {
        if (refused) {
            throw ErrorCode.MASKED.exception(what);
        }
    }
}
