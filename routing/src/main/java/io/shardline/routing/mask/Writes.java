package io.shardline.routing.mask;

import io.shardline.protocol.ErrorCode;
import io.shardline.routing.lex.Tokens;
import io.shardline.routing.model.Span;
import io.shardline.routing.model.Syntax;
import io.shardline.routing.scan.TableName;
import io.shardline.routing.schema.ColumnSchema;
import io.shardline.routing.schema.LogicalDatabase;
import io.shardline.routing.schema.Routine;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;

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
        if (inserts) {
            // A guess would show its hash, or its place among the clear values in the order of an index.
            String filled = target.namedColumn(insertedColumns());
            refuseIf(filled != null, "insert into the masked column '" + filled + "' of " + table);
        }
        for (List<String> key : target.maskedKeys()) {
            boolean collides = inserts && key.stream().noneMatch(part -> staysNull(part));
            refuseIf(
                    collides || key.stream().anyMatch(part -> mayChange(part, assigned)),
                    "write the unique key (" + String.join(", ", key) + ") of " + table
                            + ", where a duplicate would tell of a masked value");
        }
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

    private Set<String> insertedColumns() {
        int at = name.to();
        if (statement.is(at, "SET")) {
            return MaskedTable.names(statement, new Span(at, statement.count()));
        }
        Span list = statement.is(at, "(") ? Syntax.inside(statement, at) : new Span(at, at);
        // An empty list means all columns, and a query may stand in its place.
        refuseIf(
                list.length() % 2 == 0
                        || !IntStream.range(0, list.length())
                                .allMatch(i -> i % 2 == 0
                                        ? Syntax.isName(statement, list.from() + i)
                                        : statement.is(list.from() + i, ",")),
                "fill all columns of '" + name.name() + "'; INSERT into a list of unmasked ones");
        return MaskedTable.names(statement, list);
    }

    /** In an insert, which names no masked column. */
    private boolean staysNull(String columnName) {
        ColumnSchema column = target.schema().column(columnName);
        return column != null
                && target.masks().containsKey(columnName)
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
