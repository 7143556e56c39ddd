package io.shardline.routing.insert;

import io.shardline.routing.lex.Tokens;
import io.shardline.routing.placement.Literal;
import io.shardline.routing.plan.ShardStatement;
import io.shardline.routing.schema.PhysicalTable;
import io.shardline.routing.transfer.WriteReads;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.stream.IntStream;

/** Writes each physical table's statement: its rows in their order, with the generated values filled in. */
final class RowWriter {
    /** @param rowNumbers see {@link WriteReply#rowNumbers} */
    record Statements(List<ShardStatement> all, List<int[]> rowNumbers) {}

    private final Given given;
    private final Head head;
    private final Body body;
    private final Tokens tokens;
    private final boolean verbatim;
    private final boolean callsFunction;

    /** The fills of columns that the statement names, in its order; and those that are added after them. */
    private final List<Rows.Fill> replaced = new ArrayList<>(2);

    private final List<Rows.Fill> added = new ArrayList<>(2);

    /** @param verbatim whether the rows can be copied as they are */
    RowWriter(Given given, List<Rows.Fill> fills, boolean verbatim, boolean callsFunction) {
        this.given = given;
        this.head = given.head();
        this.body = given.body();
        this.tokens = body.tokens();
        this.verbatim = verbatim;
        this.callsFunction = callsFunction;
        fills.forEach(fill -> (fill.position() < 0 ? added : replaced).add(fill));
        replaced.sort(Comparator.comparingInt(Rows.Fill::position));
    }

    /** All rows, for each physical table. */
    Statements whole() {
        Statements statements = new Statements(new ArrayList<>(), new ArrayList<>());
        int[] rows = IntStream.range(0, body.rows()).toArray();
        given.table().physicalTables().forEach(physical -> write(physical, rows, ShardStatement.NO_KEY, statements));
        return statements;
    }

    Statements split(Rows.Placed placed) {
        int[] tables = placed.tables();
        // Returned rows must come in the order of the given ones.
        int[] order = body.returnsRows() ? IntStream.range(0, tables.length).toArray() : byTable(tables);
        Statements statements = new Statements(new ArrayList<>(), new ArrayList<>());
        for (int from = 0, to = 0; from < order.length; from = to) {
            int slot = placed.slots()[order[from]];
            for (; to < order.length && tables[order[to]] == tables[order[from]]; to++) {
                slot = slot == placed.slots()[order[to]] ? slot : ShardStatement.NO_KEY;
            }
            PhysicalTable physical = given.table().physicalTables().get(tables[order[from]]);
            write(physical, Arrays.copyOfRange(order, from, to), slot, statements);
        }
        return statements;
    }

    /** A counting sort, which keeps each table's rows in their order. */
    private int[] byTable(int[] tables) {
        int[] order = new int[tables.length];
        if (tables.length > 1) {
            int[] next = new int[given.table().physicalTables().size() + 1];
            for (int table : tables) {
                next[table + 1]++;
            }
            for (int table = 1; table < next.length; table++) {
                next[table] += next[table - 1];
            }
            for (int row = 0; row < tables.length; row++) {
                order[next[tables[row]]++] = row;
            }
        }
        return order;
    }

    /** Takes {@code rows}. */
    private void write(PhysicalTable physical, int[] rows, int slot, Statements statements) {
        InsertText text = new InsertText(tokens, given.session(), head, physical);
        if (rows.length == 1 && needsSelect(rows[0])) {
            listColumns(text, " SELECT");
            writeValues(text, rows[0], body.valueStart(rows[0], 0));
            text.text(" FROM DUAL");
        } else {
            // Another proxy may just have reordered the columns, so a shard is told the order that was assumed.
            boolean assumesOrder = head.listed().isEmpty() && (given.table().isSharded() || !replaced.isEmpty());
            if (head.assignments() || (added.isEmpty() && !assumesOrder)) {
                text.copy(head.listAt(), head.length());
            } else {
                listColumns(text, " VALUES");
            }
            writeRows(text, rows);
        }
        text.copy(body.tail(), tokens.count());
        statements.all().add(text.statement(slot, callsFunction));
        if (given.portion().many()) {
            statements
                    .rowNumbers()
                    .add(Arrays.stream(rows).map(given.portion()::number).toArray());
        }
    }

    /** A lenient server takes NULL for a NOT NULL column in one of several rows, or of a SELECT, but not in an only row. */
    private boolean needsSelect(int row) {
        return given.portion().many()
                && !head.ignores()
                && !head.assignments()
                && !body.hasAlias()
                && !WriteReads.isStrict(tokens)
                && IntStream.range(0, body.width())
                        .noneMatch(position -> given.readsRow(row, position) && !isReplaced(row, position))
                && IntStream.range(0, body.width())
                        .mapToObj(position -> body.value(row, position))
                        .anyMatch(value ->
                                tokens.is(value.from(), "NULL") || Literal.end(tokens, value.from()) != value.to());
    }

    private boolean isReplaced(int row, int position) {
        return replaced.stream()
                .anyMatch(fill -> fill.position() == position && fill.values().of(row) != null);
    }

    private void listColumns(InsertText text, String keyword) {
        text.text(" (" + given.columns().quoted());
        for (int index = 0; index < added.size(); index++) {
            text.text(body.width() + index == 0 ? "" : ",");
            text.name(added.get(index).column());
        }
        text.text(")" + keyword);
    }

    private void writeRows(InsertText text, int[] rows) {
        for (int index = 0; index < rows.length; index++) {
            if (index > 0) {
                text.text(",");
            }
            writeValues(text, rows[index], body.rowStart(rows[index]));
            if (!head.assignments()) {
                text.text(")");
            }
        }
    }

    private void writeValues(InsertText text, int row, int from) {
        int copied = from;
        for (Rows.Fill fill : replaced) {
            Literal value = fill.values().of(row);
            if (value != null) {
                copy(text, copied, body.valueStart(row, fill.position()));
                text.text(copied == body.valueStart(row, fill.position()) ? " " + value.sql() : value.sql());
                copied = body.valueEnd(row, fill.position());
            }
        }
        copy(text, copied, body.rowEnd(row));
        for (int index = 0; index < added.size(); index++) {
            text.text(body.width() + index == 0 ? "" : ",");
            if (head.assignments()) {
                text.name(added.get(index).column());
                text.text("=");
            }
            text.text(Objects.requireNonNull(added.get(index).values().of(row)).sql());
        }
    }

    private void copy(InsertText text, int from, int to) {
        if (verbatim) {
            text.verbatim(from, to);
        } else {
            text.copy(from, to);
        }
    }
}
