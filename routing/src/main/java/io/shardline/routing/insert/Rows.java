package io.shardline.routing.insert;

import com.google.common.primitives.UnsignedLong;
import io.shardline.protocol.ErrorCode;
import io.shardline.routing.lex.SessionReference;
import io.shardline.routing.lex.SessionValue;
import io.shardline.routing.placement.Key;
import io.shardline.routing.placement.KeyColumn;
import io.shardline.routing.placement.Literal;
import io.shardline.routing.placement.Placement;
import io.shardline.routing.plan.SessionView;
import io.shardline.routing.schema.ColumnSchema;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The values of one execution's rows, as far as the proxy can know them: given, generated, or by default. */
final class Rows {
    /** One column's value in each row; null where there is none to tell. */
    interface Values {
        @Nullable
        Literal of(int row);
    }

    /** A column that the proxy writes into the rows for which it has a value. */
    record Fill(String column, int position, Values values) {}

    /** The table of each row, and the slot of its key. */
    record Placed(int[] tables, int[] slots) {}

    private final Target target;
    private final Body body;
    private final Columns columns;
    private final SessionView session;
    private final RowIds ids;
    private final List<Fill> fills = new ArrayList<>();

    Rows(Head head, Target target, Body body, Columns columns, SessionView session) {
        this.target = target;
        this.body = body;
        this.columns = columns;
        this.session = session;
        this.ids = new RowIds(head, target, body, columns, row -> given(row, columns.id()));
        KeyColumn id = target.id();
        if (id != null && target.proxyIds()) {
            fills.add(new Fill(id.name(), columns.id(), row -> ids.fills(row) ? new Literal.Whole(ids.id(row)) : null));
        }
        ColumnSchema uuid = target.uuid();
        if (uuid != null) {
            fills.add(generated(
                    uuid.name(), true, () -> Uuids.literal(uuid.dataType().endsWith("binary"))));
        }
        target.fixedDefaults().forEach((column, values) -> fills.add(generated(column, false, values)));
    }

    private Fill generated(String column, boolean alsoForNull, Supplier<Literal> values) {
        int position = columns.position(column);
        @Nullable Literal[] generated = new Literal[body.rows()];
        for (int row = 0; row < generated.length; row++) {
            if (body.isDefault(row, position) || (alsoForNull && given(row, position) instanceof Literal.Null)) {
                generated[row] = values.get();
            }
        }
        return new Fill(column, position, row -> generated[row]);
    }

    private @Nullable Literal given(int row, int position) {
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

    int count() {
        return body.rows();
    }

    RowIds ids() {
        return ids;
    }

    List<Fill> fills() {
        return fills;
    }

    /** Whether the proxy generates this column in every row, so that no row can conflict on it. */
    boolean generatesAll(String column) {
        for (Fill fill : fills) {
            if (fill.column().equals(column)) {
                int row = 0;
                while (row < count() && fill.values().of(row) != null) {
                    row++;
                }
                return row == count();
            }
        }
        return false;
    }

    /** What the rows store in a column, which is named as its table spells it. */
    Values column(String name) {
        int position = columns.position(name);
        Literal byDefault = target.literalDefault(name);
        Values written = row -> body.isDefault(row, position) ? byDefault : given(row, position);
        for (Fill fill : fills) {
            if (fill.column().equals(name)) {
                return row -> {
                    Literal filled = fill.values().of(row);
                    return filled == null ? written.of(row) : filled;
                };
            }
        }
        return written;
    }

    Placed place(Placement placement) {
        Key[] keys = new Key[placement.columns().size()];
        Values[] values = new Values[keys.length];
        for (int index = 0; index < keys.length; index++) {
            values[index] = column(placement.columns().get(index).name());
        }
        Placed placed = new Placed(new int[count()], new int[count()]);
        for (int row = 0; row < count(); row++) {
            for (int index = 0; index < keys.length; index++) {
                keys[index] = key(placement.columns().get(index), values[index].of(row), row);
            }
            placed.tables[row] = placement.tableOf(keys);
            placed.slots[row] = placement.slot(keys);
            if (placed.tables[row] < 0) {
                throw ErrorCode.UNPLACEABLE_ROW.exception(
                        target.table().name(), "its layout has no shard for the key of row " + (row + 1));
            }
        }
        return placed;
    }

    private Key key(KeyColumn column, @Nullable Literal value, int row) {
        Key key = value == null ? null : column.stored(value, body.tokens().dialect());
        if (key == null) {
            throw unknown(column.name(), row);
        }
        return key;
    }

    private RuntimeException unknown(String column, int row) {
        return ErrorCode.UNPLACEABLE_ROW.exception(
                target.table().name(),
                "only a server can tell what row " + (row + 1) + " would store in '" + column + "'");
    }
}
