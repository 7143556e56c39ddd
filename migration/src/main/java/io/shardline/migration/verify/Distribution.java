package io.shardline.migration.verify;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.shardline.migration.table.Part;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.math.BigDecimal;
import java.sql.SQLException;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * The values of one column of one side, in order, with how often each occurs. Quartiles, distinct counts and top values
 * cannot be put together from the parts' own, so each part counts its values and they are merged here.
 */
final class Distribution implements AutoCloseable {
    /** A large value travels as its length, its SHA-256 in hex, and its start. */
    static final int LENGTH_DIGITS = 10;

    static final int LARGE_HEAD = LENGTH_DIGITS + 64;
    static final int LARGE_START = 40;

    /** @param number the same value, in a column of numbers */
    record Group(byte[] value, @Nullable BigDecimal number, long rows) implements Spool.Item {
        static final Comparator<Group> ORDER = (left, right) -> left.number == null || right.number == null
                ? Arrays.compareUnsigned(left.value, right.value)
                : left.number.compareTo(right.number);

        @Override
        public void write(DataOutput out) throws IOException {
            out.writeInt(value.length);
            out.write(value);
            out.writeLong(rows);
        }

        @Override
        public int weight() {
            return 96 + value.length;
        }
    }

    private final ColumnPair column;
    private final boolean numeric;
    private final Spool<Group> groups = new Spool<>(this::read, Group.ORDER);
    private final LongAdder nulls = new LongAdder();
    private final LongAdder values = new LongAdder();

    Distribution(ColumnPair column) {
        this.column = column;
        this.numeric = column.family().isNumber() || column.family() == Family.TIME;
    }

    void load(Reads reads, Pairing pairing, Side side) throws SQLException, InterruptedException {
        boolean unique = pairing.key().equals(List.of(column));
        Parallel.Work<Part> load = part -> reads.each(
                part,
                unique ? expression(side) + ", 1" : "SQL_BIG_RESULT " + expression(side) + ", COUNT(*)",
                unique ? "" : "GROUP BY 1",
                row -> add(column.read(row, 1), row.getLong(2)));
        Parallel.each(pairing.parts(side), reads.width(), load);
    }

    private String expression(Side side) {
        String readable = column.readable(side);
        String value;
        if (column.isJsonOfTwoSpellings()) {
            value = "LEFT(" + readable + ", 0)";
        } else if (column.isLarge()) {
            value = "CONCAT(LPAD(CHAR_LENGTH(" + readable + "), " + LENGTH_DIGITS + ", '0'), SHA2(" + column.value(side)
                    + ", 256), CAST(LEFT(" + readable + ", " + LARGE_START + ") AS BINARY))";
        } else if (column.family() == Family.TIME) {
            // MySQL's TIME_TO_SEC drops the fraction.
            value =
                    "SIGN(%1$s + 0) * (HOUR(%1$s) * 3600 + MINUTE(%1$s) * 60 + SECOND(%1$s) + MICROSECOND(%1$s) * 0.000001)"
                            .formatted(column.quoted(side));
        } else if (column.family().isString()) {
            value = readable;
        } else {
            return column.bytes(side);
        }
        return "CAST(" + value + " AS BINARY)";
    }

    private void add(byte @Nullable [] value, long rows) {
        (value == null ? nulls : values).add(rows);
        if (value != null) {
            groups.add(group(value, rows));
        }
    }

    private Group group(byte[] value, long rows) {
        return new Group(value, numeric ? new BigDecimal(new String(value, UTF_8)) : null, rows);
    }

    private Group read(DataInput in) throws IOException {
        byte[] value = new byte[in.readInt()];
        in.readFully(value);
        return group(value, in.readLong());
    }

    long nulls() {
        return nulls.sum();
    }

    /** The rows that are not NULL. */
    long values() {
        return values.sum();
    }

    /** Each value once. */
    void forEach(Consumer<Group> action) {
        Spool.Cursor<Group> sorted = groups.sorted();
        while (sorted.hasNext()) {
            Group first = sorted.next();
            long rows = first.rows();
            while (sorted.hasNext() && Group.ORDER.compare(first, sorted.peek()) == 0) {
                rows += sorted.next().rows();
            }
            action.accept(new Group(first.value(), first.number(), rows));
        }
    }

    @Override
    public void close() {
        groups.close();
    }
}
