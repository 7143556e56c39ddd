package io.shardline.routing.insert;

import io.shardline.protocol.ErrorCode;
import io.shardline.protocol.SqlException;
import io.shardline.routing.lex.Tokens;
import io.shardline.routing.placement.Key;
import io.shardline.routing.placement.KeyColumn;
import io.shardline.routing.placement.Literal;
import io.shardline.routing.placement.Placement;
import io.shardline.routing.placement.Split;
import io.shardline.routing.plan.KeySample;
import io.shardline.routing.plan.SessionView;
import io.shardline.routing.schema.ColumnSchema;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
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
    private final Portion portion;

    /** By position, the literals that have been read. */
    private final @Nullable Literal[][] read;

    private final RowIds ids;
    private final List<Fill> fills = new ArrayList<>();

    /** By column, the keys that have been worked out. */
    private final Map<String, @Nullable Key[]> keys = new HashMap<>();

    Rows(Given given) {
        this.target = given.target();
        this.body = given.body();
        this.columns = given.columns();
        this.session = given.session();
        this.portion = given.portion();
        this.read = new Literal[body.width()][];
        this.ids = new RowIds(given, row -> given(row, columns.id()));
        KeyColumn id = target.id();
        if (id != null && target.proxyIds()) {
            fills.add(new Fill(id.name(), columns.id(), row -> ids.fills(row) ? new Literal.Whole(ids.id(row)) : null));
        }
        ColumnSchema uuid = target.uuid();
        if (uuid != null) {
            fills.add(uuids(uuid));
        }
    }

    private Fill uuids(ColumnSchema column) {
        int position = columns.position(column.name());
        @Nullable Literal[] generated = new Literal[body.rows()];
        for (int row = 0; row < generated.length; row++) {
            if (body.isDefault(row, position) || given(row, position) instanceof Literal.Null) {
                generated[row] = Uuids.literal(column.dataType().endsWith("binary"));
            }
        }
        return new Fill(column.name(), position, row -> generated[row]);
    }

    private @Nullable Literal given(int row, int position) {
        if (read[position] == null) {
            read[position] = new Literal[body.rows()];
        }
        if (read[position][row] == null) {
            Tokens tokens = body.tokens();
            int from = body.valueStart(row, position);
            int to = body.valueEnd(row, position);
            Literal literal = Literal.read(tokens, from, to, session.context().connectionCollation());
            read[position][row] = literal != null ? literal : session.literal(tokens, from, to);
        }
        return read[position][row];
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

    /** Where a NOT NULL column is given no value, a lenient server stores its type's zero; a strict one fails. */
    Values stored(String name) {
        Values values = column(name);
        ColumnSchema column = target.column(name);
        if (column.nullable()) {
            return values;
        }
        Literal zero = column.isString()
                ? Literal.text("")
                : column.isTemporal() ? Literal.text("0000-00-00") : new Literal.Whole(0);
        return row -> {
            Literal value = values.of(row);
            return value instanceof Literal.Null ? zero : value;
        };
    }

    /** Why only a server can tell where a row or one of its index entries belongs; null if the proxy can. */
    @Nullable
    SqlException doubt() {
        for (String name : target.needed()) {
            KeyColumn type = target.keyed(name);
            Values values = column(name);
            boolean numbered = target.column(name).autoIncrement();
            @Nullable Key[] known = type != null ? keys(name) : null;
            for (int row = 0; row < count(); row++) {
                Literal value = values.of(row);
                Key key = value == null || type == null
                        ? null
                        : type.stored(value, body.tokens().dialect());
                if (value == null || (type != null && key == null)) {
                    return unknown(name, row);
                }
                if (known != null && !(numbered && ids.fills(row))) {
                    known[row] = key;
                }
            }
        }
        return null;
    }

    /** After {@link #doubt}. Asks for all the missing periods at once, and before any id is spent or any row written. */
    void requirePeriods() {
        Placement placement = target.table().placement();
        Split split = placement == null ? null : placement.split();
        if (placement != null && split != null) {
            split.requirePeriods(
                    Arrays.asList(keys(placement.columns().get(split.column()).name())));
        }
    }

    private @Nullable Key[] keys(String column) {
        return keys.computeIfAbsent(column, name -> new Key[count()]);
    }

    Placed place(Placement placement) {
        List<KeyColumn> placing = placement.columns();
        Key[] key = new Key[placing.size()];
        Values[] values = new Values[key.length];
        @Nullable Key[][] known = new Key[key.length][];
        for (int index = 0; index < key.length; index++) {
            values[index] = column(placing.get(index).name());
            known[index] = keys(placing.get(index).name());
        }
        Placed placed = new Placed(new int[count()], new int[count()]);
        for (int row = 0; row < count(); row++) {
            for (int index = 0; index < key.length; index++) {
                Key found = known[index][row];
                key[index] = found != null ? found : key(placing.get(index), values[index].of(row), row);
            }
            placed.tables[row] = placement.tableFor(key);
            placed.slots[row] = placement.slot(key);
            if (placed.tables[row] < 0) {
                throw ErrorCode.UNPLACEABLE_ROW.exception(
                        target.table().name(), "its layout has no shard for the key of row " + portion.number(row));
            }
        }
        KeySample sample = session.keySample();
        if (sample != null) {
            noteKeys(values, sample);
        }
        return placed;
    }

    private void noteKeys(Values[] columns, KeySample sample) {
        for (int row = 0; row < count() && !sample.isFull(); row++) {
            List<@Nullable Literal> key = new ArrayList<>();
            for (int column = 0; column < KeySample.keyLength(target.table()); column++) {
                key.add(columns[column].of(row));
            }
            sample.add(target.table(), key, body.tokens().dialect());
        }
    }

    private Key key(KeyColumn column, @Nullable Literal value, int row) {
        Key key = value == null ? null : column.stored(value, body.tokens().dialect());
        if (key == null) {
            throw unknown(column.name(), row);
        }
        return key;
    }

    private SqlException unknown(String column, int row) {
        return ErrorCode.UNPLACEABLE_ROW.exception(
                target.table().name(),
                "what row " + portion.number(row) + " stores in '" + column + "' cannot be a key");
    }
}
