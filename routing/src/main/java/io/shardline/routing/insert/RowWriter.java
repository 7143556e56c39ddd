package io.shardline.routing.insert;

import io.shardline.routing.lex.Tokens;
import io.shardline.routing.placement.Literal;
import io.shardline.routing.plan.SessionView;
import io.shardline.routing.plan.ShardStatement;
import io.shardline.routing.schema.LogicalTable;
import io.shardline.routing.schema.PhysicalTable;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/** Writes each physical table's statement: its rows in their order, with the generated values filled in. */
final class RowWriter {
    private final Head head;
    private final LogicalTable table;
    private final Body body;
    private final Columns columns;
    private final SessionView session;
    private final Tokens tokens;
    private final boolean callsFunction;
    private final Map<Integer, Literal> fixed;

    /** The fills of columns that the statement names, in its order; and those that are added after them. */
    private final List<Rows.Fill> replaced = new ArrayList<>(2);

    private final List<Rows.Fill> added = new ArrayList<>(2);

    RowWriter(
            Head head,
            LogicalTable table,
            Body body,
            Columns columns,
            List<Rows.Fill> fills,
            SessionView session,
            boolean callsFunction) {
        this.head = head;
        this.table = table;
        this.body = body;
        this.columns = columns;
        this.session = session;
        this.tokens = body.tokens();
        this.callsFunction = callsFunction;
        this.fixed = table.isBroadcast() ? FixedCalls.in(head, body) : Map.of();
        fills.forEach(fill -> (fill.position() < 0 ? added : replaced).add(fill));
        replaced.sort(Comparator.comparingInt(Rows.Fill::position));
    }

    /** All rows, for each physical table. */
    List<ShardStatement> whole() {
        List<ShardStatement> statements = new ArrayList<>();
        for (PhysicalTable physical : table.physicalTables()) {
            InsertText text = begin(physical);
            for (int row = 0; row < body.rows(); row++) {
                writeRow(text, row, row == 0);
            }
            statements.add(finish(text, ShardStatement.NO_KEY));
        }
        return statements;
    }

    List<ShardStatement> split(Rows.Placed placed) {
        // Each entry has the table in its high half and the row in its low half, so sorting groups the rows.
        long[] order = new long[body.rows()];
        Arrays.setAll(order, row -> (long) placed.tables()[row] << Integer.SIZE | row);
        Arrays.sort(order);
        List<ShardStatement> statements = new ArrayList<>();
        int at = 0;
        while (at < order.length) {
            int first = at;
            int physical = placed.tables()[(int) order[first]];
            InsertText text = begin(table.physicalTables().get(physical));
            int slot = placed.slots()[(int) order[first]];
            for (; at < order.length && placed.tables()[(int) order[at]] == physical; at++) {
                int row = (int) order[at];
                writeRow(text, row, at == first);
                slot = slot == placed.slots()[row] ? slot : ShardStatement.NO_KEY;
            }
            statements.add(finish(text, slot));
        }
        return statements;
    }

    private InsertText begin(PhysicalTable physical) {
        InsertText text = new InsertText(tokens, session, head, physical, fixed);
        // Another proxy may just have reordered the columns, so a shard is told the order that was assumed.
        boolean assumesOrder = head.listed().isEmpty() && (table.isSharded() || !replaced.isEmpty());
        if (head.assignments() || (added.isEmpty() && !assumesOrder)) {
            text.copy(head.listAt(), head.length());
            return text;
        }
        text.text(" (");
        text.text(columns.quoted());
        for (int index = 0; index < added.size(); index++) {
            text.text(body.width() + index == 0 ? "" : ",");
            text.name(added.get(index).column());
        }
        text.text(") VALUES");
        return text;
    }

    private void writeRow(InsertText text, int row, boolean first) {
        if (!first) {
            text.text(",");
        }
        int copied = body.rowStart(row);
        for (Rows.Fill fill : replaced) {
            Literal value = fill.values().of(row);
            if (value != null) {
                text.copy(copied, body.valueStart(row, fill.position()));
                text.text(value.sql());
                copied = body.valueEnd(row, fill.position());
            }
        }
        text.copy(copied, body.rowEnd(row));
        for (int index = 0; index < added.size(); index++) {
            text.text(body.width() + index == 0 ? "" : ",");
            if (head.assignments()) {
                text.name(added.get(index).column());
                text.text("=");
            }
            text.text(Objects.requireNonNull(added.get(index).values().of(row)).sql());
        }
        if (!head.assignments()) {
            text.text(")");
        }
    }

    private ShardStatement finish(InsertText text, int keySlot) {
        text.copy(body.tail(), tokens.count());
        return text.statement(keySlot, callsFunction);
    }
}
