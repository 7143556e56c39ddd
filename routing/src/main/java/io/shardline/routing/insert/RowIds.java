package io.shardline.routing.insert;

import io.shardline.protocol.ErrorCode;
import io.shardline.routing.lex.Dialect;
import io.shardline.routing.lex.SqlMode;
import io.shardline.routing.placement.Key;
import io.shardline.routing.placement.KeyColumn;
import io.shardline.routing.placement.Literal;
import java.math.BigDecimal;
import java.util.BitSet;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;

/** The AUTO_INCREMENT value of each row of one statement. */
final class RowIds {
    private static final Key ZERO = new Key.Whole(0);
    private static final Literal HUGE = new Literal.Exact(new BigDecimal("1e20"));

    private final Target target;
    private final Dialect dialect;

    private final boolean[] generated;
    private final long[] ids;
    private int wanted;
    private long highestExplicit;
    private boolean inDoubt;

    /** {@code values} gives the literal in a row's AUTO_INCREMENT column, or null for an expression. */
    RowIds(Given given, IntFunction<@Nullable Literal> values) {
        Body body = given.body();
        Columns columns = given.columns();
        this.target = given.target();
        this.dialect = body.tokens().dialect();
        this.generated = new boolean[body.rows()];
        this.ids = new long[body.rows()];
        KeyColumn column = target.id();
        for (int row = 0; column != null && row < body.rows(); row++) {
            if (columns.id() < 0) {
                generate(row);
            } else if (!body.isDefault(row, columns.id())) {
                read(row, column, values.apply(row));
            } else if (dialect.has(SqlMode.NO_AUTO_VALUE_ON_ZERO)
                    && dialect.version().mariaDb()) {
                // MariaDB then stores the default, where MySQL generates an id.
                read(row, column, new Literal.Whole(0));
            } else {
                generate(row);
            }
        }
    }

    private void generate(int row) {
        generated[row] = true;
        wanted++;
    }

    private void read(int row, KeyColumn column, @Nullable Literal value) {
        Key stored = value == null ? null : column.stored(value, dialect);
        Key written = value == null ? null : column.compared(value, dialect);
        boolean zeroGenerates = ZERO.equals(stored) && !dialect.has(SqlMode.NO_AUTO_VALUE_ON_ZERO);
        if (value instanceof Literal.Null || (zeroGenerates && ZERO.equals(written))) {
            generate(row);
        } else {
            inDoubt |= stored == null || zeroGenerates || isClamped(column, stored, written);
            long otherwise = stored == null ? 0 : Long.MAX_VALUE;
            ids[row] = stored instanceof Key.Whole whole ? whole.value() : otherwise;
            highestExplicit = Math.max(highestExplicit, ids[row]);
        }
    }

    private boolean isClamped(KeyColumn column, Key stored, @Nullable Key written) {
        return written == null ? stored.equals(column.stored(HUGE, dialect)) : !written.equals(stored);
    }

    /** How many rows leave their id to be generated. */
    int wanted() {
        return wanted;
    }

    /** Whether a row wants an id, or gives one that the server may find to be NULL or 0. */
    boolean mayGenerate() {
        return wanted > 0 || inDoubt;
    }

    /** Whether the proxy cannot tell which rows need an id of it, or which ids the others store. */
    boolean doubted() {
        return inDoubt && target.proxyIds();
    }

    /** The rows that want an id after a new highest explicit one. A server continues above that, and so must a new run. */
    BitSet restarts() {
        BitSet restarts = new BitSet();
        long highest = 0;
        boolean raised = false;
        for (int row = 0; highestExplicit > 0 && row < ids.length; row++) {
            if (generated[row]) {
                restarts.set(row, raised);
                raised = false;
            } else if (ids[row] > highest) {
                highest = ids[row];
                raised = true;
            }
        }
        return restarts;
    }

    /** 0 if no row gives a positive id. */
    long highestExplicit() {
        return highestExplicit;
    }

    /** Numbers the rows that want an id. */
    void assign(KeyColumn column, long first) {
        long next = first;
        for (int row = 0; row < ids.length; row++) {
            if (generated[row]) {
                ids[row] = next++;
                if (!new Key.Whole(ids[row]).equals(column.stored(new Literal.Whole(ids[row]), dialect))) {
                    throw ErrorCode.OUT_OF_RANGE.exception(column.name(), row + 1);
                }
            }
        }
    }

    /** Whether the proxy writes an id into this row. */
    boolean fills(int row) {
        return generated[row] && target.proxyIds();
    }

    long id(int row) {
        return ids[row];
    }
}
