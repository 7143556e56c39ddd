package io.shardline.routing.insert;

import com.google.common.primitives.UnsignedLong;
import io.shardline.protocol.ErrorCode;
import io.shardline.routing.lex.SessionReference;
import io.shardline.routing.lex.SessionValue;
import io.shardline.routing.lex.Tokens;
import io.shardline.routing.placement.Key;
import io.shardline.routing.placement.KeyColumn;
import io.shardline.routing.placement.Literal;
import io.shardline.routing.placement.Placement;
import io.shardline.routing.plan.ExplicitIds;
import io.shardline.routing.plan.Route;
import io.shardline.routing.plan.SessionView;
import io.shardline.routing.plan.ShardStatement;
import io.shardline.routing.schema.LogicalTable;
import io.shardline.routing.schema.PhysicalTable;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** One execution of an INSERT: its rows get their ids, and are dealt to the physical tables in their order. */
final class Insertion {
    private final Head head;
    private final Target target;
    private final Body body;
    private final Columns columns;
    private final SessionView session;
    private final Tokens tokens;
    private final boolean callsFunction;
    private final RowIds ids;

    Insertion(Head head, Target target, Body body, Columns columns, SessionView session) {
        this.head = head;
        this.target = target;
        this.body = body;
        this.columns = columns;
        this.session = session;
        this.tokens = body.tokens();
        this.callsFunction = InsertChecks.checkExpressions(target, body, head);
        this.ids = new RowIds(head, target, body, columns, row -> value(body, session, row, columns.id()));
    }

    private static @Nullable Literal value(Body body, SessionView session, int row, int position) {
        int from = body.valueStart(row, position);
        int to = body.valueEnd(row, position);
        SessionReference reference = SessionReference.at(body.tokens(), from);
        if (reference != null
                && reference.value() == SessionValue.LAST_INSERT_ID
                && reference.tokenCount() == to - from) {
            return new Literal.Exact(new BigDecimal(
                    UnsignedLong.fromLongBits(session.lastInsertId()).bigIntegerValue()));
        }
        return Literal.read(body.tokens(), from, to, session.context().connectionCollation());
    }

    Route route() {
        InsertChecks.checkDefaults(target, body, columns);
        InsertChecks.checkUpdates(target, body);
        if (head.resolvesConflicts() || !body.updates().isEmpty()) {
            InsertChecks.checkConflicts(target, ids.wanted() == body.rows());
        }
        KeyColumn id = target.id();
        if (id == null || !target.proxyIds() || ids.wanted() == 0) {
            return write(0);
        }
        return new Route.NeedsIds(target.table(), ids.wanted(), first -> {
            ids.assign(id, first);
            return write(first);
        });
    }

    private Route write(long generatedId) {
        LogicalTable table = target.table();
        Placement placement = table.placement();
        boolean view = target.schema().view();
        return new Route.Write(
                placement == null ? whole(table) : split(table, placement),
                table.isBroadcast(),
                generatedId,
                target.proxyIds() && ids.highestExplicit() > 0 ? new ExplicitIds(table, ids.highestExplicit()) : null,
                callsFunction || view,
                !target.proxyIds() && (ids.wanted() > 0 || view));
    }

    private List<ShardStatement> whole(LogicalTable table) {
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

    private List<ShardStatement> split(LogicalTable table, Placement placement) {
        // Each entry has the table in its high half and the row in its low half, so sorting groups the rows.
        long[] placed = new long[body.rows()];
        int[] slots = new int[body.rows()];
        Key[] keys = new Key[target.placing().size()];
        for (int row = 0; row < placed.length; row++) {
            for (int index = 0; index < keys.length; index++) {
                keys[index] = key(row, index);
            }
            int physical = placement.tableOf(keys);
            if (physical < 0) {
                throw ErrorCode.UNPLACEABLE_ROW.exception(
                        table.name(), "its layout has no shard for the key of row " + (row + 1));
            }
            placed[row] = (long) physical << Integer.SIZE | row;
            slots[row] = placement.slot(keys);
        }
        Arrays.sort(placed);
        List<ShardStatement> statements = new ArrayList<>();
        int at = 0;
        while (at < placed.length) {
            int first = at;
            long physical = placed[first] >> Integer.SIZE;
            InsertText text = begin(table.physicalTables().get((int) physical));
            int slot = slots[(int) placed[first]];
            for (; at < placed.length && placed[at] >> Integer.SIZE == physical; at++) {
                int row = (int) placed[at];
                writeRow(text, row, at == first);
                slot = slot == slots[row] ? slot : ShardStatement.NO_KEY;
            }
            statements.add(finish(text, slot));
        }
        return statements;
    }

    private Key key(int row, int index) {
        KeyColumn column = target.placing().get(index);
        KeyColumn id = target.id();
        if (ids.fills(row) && id != null && id.name().equals(column.name())) {
            return new Key.Whole(ids.id(row));
        }
        int position = columns.placing(index);
        boolean byDefault = body.isDefault(row, position);
        Literal value = byDefault ? target.placingDefault(index) : value(body, session, row, position);
        Key key = value == null ? null : column.stored(value, tokens.dialect());
        if (key == null) {
            throw ErrorCode.UNPLACEABLE_ROW.exception(
                    target.table().name(),
                    "only a server can tell what " + (byDefault ? "the default" : "row " + (row + 1))
                            + " would store in '" + column.name() + "'");
        }
        return key;
    }

    /** The AUTO_INCREMENT column, if the statement does not name it and the proxy must add it. */
    private @Nullable KeyColumn addedId() {
        return target.proxyIds() && columns.id() < 0 ? target.id() : null;
    }

    private InsertText begin(PhysicalTable physical) {
        InsertText text = new InsertText(tokens, session, head, physical);
        KeyColumn added = addedId();
        // Another proxy may just have reordered the columns, so a shard is told the order that placed the rows.
        boolean assumesOrder = head.listed().isEmpty() && (target.table().isSharded() || target.proxyIds());
        if (head.assignments() || (added == null && !assumesOrder)) {
            text.copy(head.listAt(), head.length());
            return text;
        }
        text.text(" (");
        text.text(columns.quoted());
        if (added != null) {
            text.text(body.width() == 0 ? "" : ",");
            text.name(added.name());
        }
        text.text(") VALUES");
        return text;
    }

    private void writeRow(InsertText text, int row, boolean first) {
        if (!first) {
            text.text(",");
        }
        int end = body.rowEnd(row);
        KeyColumn added = addedId();
        if (added != null) {
            text.copy(body.rowStart(row), end);
            text.text(body.width() == 0 ? "" : ",");
            if (head.assignments()) {
                text.name(added.name());
                text.text("=");
            }
            text.text(Long.toString(ids.id(row)));
        } else if (ids.fills(row)) {
            text.copy(body.rowStart(row), body.valueStart(row, columns.id()));
            text.text(Long.toString(ids.id(row)));
            text.copy(body.valueEnd(row, columns.id()), end);
        } else {
            text.copy(body.rowStart(row), end);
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
