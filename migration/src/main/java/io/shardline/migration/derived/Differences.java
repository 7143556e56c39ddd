package io.shardline.migration.derived;

import com.google.common.hash.Hasher;
import com.google.common.hash.Hashing;
import io.shardline.migration.verify.Spool;
import io.shardline.routing.derived.Part;
import io.shardline.routing.derived.Units;
import io.shardline.routing.lex.SqlText;
import io.shardline.routing.schema.ColumnSchema;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.math.BigDecimal;
import java.math.MathContext;
import java.nio.charset.StandardCharsets;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Types;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Compares a part of a build with what its SELECT gives now, in bounded memory. */
final class Differences {
    /** A sum of doubles depends on the order of its terms. */
    private static final MathContext APPROXIMATE = new MathContext(12);

    private static final Comparator<Stray> ORDER =
            Comparator.comparing(Stray::unit, Literals.ORDER).thenComparingLong(Stray::hash);

    /**
     * A row that one side has more often than the other.
     *
     * @param excess how many more times the build has it; negative if it lacks it
     */
    record Stray(Literals unit, long hash, long excess) implements Spool.Item {
        /** Its values, and the side that has it. */
        long signature() {
            return hash * Long.signum(excess);
        }

        static Stray read(DataInput in) throws IOException {
            return new Stray(Literals.read(in), in.readLong(), in.readLong());
        }

        @Override
        public void write(DataOutput out) throws IOException {
            unit.write(out);
            out.writeLong(hash);
            out.writeLong(excess);
        }

        @Override
        public int weight() {
            return unit.weight() + 4 * Long.BYTES;
        }
    }

    interface Pages {
        void take(List<Stray> strays) throws SQLException, InterruptedException;
    }

    private interface Sink {
        void row(ResultSet row, int[] types, int side) throws SQLException;
    }

    private final Plan plan;
    private final Clients clients;
    private final int[] unitFields;

    /** The columns that are compared as their collations do, and not byte by byte. */
    private final List<ColumnSchema> collated;

    private final BitSet weighed = new BitSet();

    Differences(Plan plan, Clients clients) {
        this(plan, clients, List.of());
    }

    private Differences(Plan plan, Clients clients, List<ColumnSchema> collated) {
        this.collated = collated;
        collated.forEach(column -> weighed.set(plan.columns().indexOf(column)));
        this.plan = plan;
        this.clients = clients;
        Units units = plan.definition().units();
        List<String> names = plan.columns().stream().map(ColumnSchema::name).toList();
        this.unitFields = units == null
                ? new int[0]
                : units.columns().stream().mapToInt(names::indexOf).toArray();
    }

    /**
     * A comparison that minds that a group of 'Ann' and 'ANN' may show either; null if no group has a text. It gives its
     * strays in no order.
     */
    @Nullable
    Differences minding() {
        Units units = plan.definition().units();
        List<ColumnSchema> texts = plan.columns().stream()
                .filter(column ->
                        column.collation() != null && !column.dataType().matches("enum|set"))
                .filter(column -> units != null
                        && !units.isRowByRow()
                        && (units.columns().contains(column.name())
                                || units.identity().contains(column.name())))
                .toList();
        return texts.isEmpty() ? null : new Differences(plan, clients, texts);
    }

    boolean isEqual(Part part) throws SQLException {
        long[] sum = {0};
        read(part, (row, types, side) -> sum[0] += side * hash(row, types));
        return sum[0] == 0;
    }

    /** Gives them in the order of their units, a page at a time. Both sides have been read by then. */
    void find(Part part, Pages pages) throws SQLException, InterruptedException {
        if (!isEqual(part)) {
            list(part, pages);
        }
    }

    /** The same, where some are expected. */
    void list(Part part, Pages pages) throws SQLException, InterruptedException {
        Comparator<Stray> order = collated.isEmpty() ? ORDER : Comparator.comparingLong(Stray::hash);
        try (Spool<Stray> rows = new Spool<>(Stray::read, order)) {
            read(
                    part,
                    (row, types, side) ->
                            rows.add(new Stray(Literals.of(row, types, unitFields), hash(row, types), side)));
            List<Stray> page = new ArrayList<>();
            for (Spool.Cursor<Stray> sorted = rows.sorted(); sorted.hasNext(); ) {
                Stray first = sorted.next();
                long excess = first.excess();
                while (sorted.hasNext() && order.compare(first, sorted.peek()) == 0) {
                    excess += sorted.next().excess();
                }
                if (excess != 0) {
                    page.add(new Stray(first.unit(), first.hash(), excess));
                }
                boolean unitEnds = !sorted.hasNext() || !sorted.peek().unit().equals(first.unit());
                if (!page.isEmpty() && (!sorted.hasNext() || page.size() >= (unitEnds ? 1 : 4) * Rewriter.BATCH)) {
                    pages.take(page);
                    page = new ArrayList<>();
                }
            }
        }
    }

    private void read(Part part, Sink sink) throws SQLException {
        String list = plan.columnList()
                + collated.stream()
                        .map(column -> ", WEIGHT_STRING(RTRIM(" + SqlText.quoteName(column.name()) + "))")
                        .collect(Collectors.joining());
        read(
                collated.isEmpty() ? part.select() : "SELECT " + list + " FROM (" + part.select() + ") computed",
                -1,
                sink);
        read("SELECT " + list + " FROM " + plan.sqlName() + " WHERE " + part.condition(), 1, sink);
    }

    private void read(String query, int side, Sink sink) throws SQLException {
        clients.queryInTransaction(query, result -> {
            int[] types = Literals.typesOf(result);
            while (result.next()) {
                sink.row(result, types, side);
            }
        });
    }

    private long hash(ResultSet row, int[] types) throws SQLException {
        Hasher hasher = Hashing.farmHashFingerprint64().newHasher();
        for (int field = 0; field < types.length; field++) {
            byte[] value = weighed.get(field) ? null : value(row, field + 1, types[field]);
            if (value == null) {
                hasher.putInt(-1);
            } else {
                hasher.putInt(value.length).putBytes(value);
            }
        }
        return hasher.hash().asLong();
    }

    private static byte @Nullable [] value(ResultSet row, int field, int type) throws SQLException {
        if (Literals.isBinary(type)) {
            return row.getBytes(field);
        }
        String text = row.getString(field);
        if (text != null && (type == Types.DECIMAL || Literals.isApproximate(type))) {
            text = new BigDecimal(text, type == Types.DECIMAL ? MathContext.UNLIMITED : APPROXIMATE)
                    .stripTrailingZeros()
                    .toPlainString();
        }
        return text == null ? null : text.getBytes(StandardCharsets.UTF_8);
    }
}
