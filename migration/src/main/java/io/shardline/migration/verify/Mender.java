package io.shardline.migration.verify;

import com.google.common.collect.Iterators;
import com.google.common.collect.LinkedListMultimap;
import com.google.common.collect.ListMultimap;
import com.google.common.collect.Lists;
import com.google.common.collect.Multimaps;
import io.shardline.migration.table.Columns;
import io.shardline.migration.table.Dataset;
import io.shardline.migration.table.Part;
import io.shardline.migration.table.Row;
import io.shardline.migration.table.RowReader;
import io.shardline.migration.table.UnfitDataException;
import io.shardline.migration.table.Writes;
import io.shardline.migration.verify.Looks.Seen;
import io.shardline.migration.verify.report.Words;
import io.shardline.routing.schema.TableSchema;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.IntStream;

/**
 * Makes given rows of the target what the source has now. It takes no lock on the source, so a row that changes meanwhile
 * can be written as it was; the check that follows every repair finds that. It never overwrites another row to make room.
 */
final class Mender {
    /** More changed rows than this in a batch are deleted and inserted together, which is far quicker. */
    private static final int MOST_UPDATES = 100;

    private static final int LONGEST_SCRIPT = 8 << 20;
    private static final int MOST_REFUSED_ROWS = 1000;
    static final int MOST_REASONS = 5;

    /** Errors about a row that have no SQLSTATE of their own: no default, a bad value, a CHECK, no shard for the key. */
    private static final Set<Integer> ABOUT_A_ROW = Set.of(1364, 1366, 3819, 9004);

    private final Reads reads;
    private final Pairing pairing;
    private final Looks looks;
    private final Repair repair;
    private final Dataset target;
    private final Columns carried;
    private final RowReader sourceRows;
    private final Set<String> reasons = new LinkedHashSet<>();
    private boolean keepsRows;
    private long mended;
    private int refused;

    Mender(Reads reads, Pairing pairing, Looks looks, Repair repair) {
        this.reads = reads;
        this.pairing = pairing;
        this.looks = looks;
        this.repair = repair;
        this.target = pairing.on(Side.TARGET);
        this.carried = carried(pairing.shared());
        this.sourceRows = new RowReader(reads.servers(), pairing.on(Side.SOURCE), carried);
    }

    private static Columns carried(List<ColumnPair> columns) {
        List<ColumnPair> stored =
                columns.stream().filter(column -> !column.target().generated()).toList();
        return Columns.of(
                new TableSchema(Lists.transform(stored, ColumnPair::carried), List.of(), false),
                Lists.transform(stored, ColumnPair::name));
    }

    /** Gives whether it wrote anything. */
    boolean mend(Iterator<RowKey> keys) throws SQLException, InterruptedException {
        long before = mended;
        if (target.schema().view()) {
            reasons.add("the target is a view, which is never written");
        } else if (!target.placing().stream().allMatch(name -> Pairing.hasName(carried.names(), name))) {
            reasons.add("the source lacks a column that places the target's rows");
        } else {
            while (keys.hasNext() && refused < MOST_REFUSED_ROWS) {
                mend(Lists.newArrayList(Iterators.limit(keys, Math.min(pairing.batch(), sourceRows.fitting()))));
            }
        }
        return mended > before;
    }

    /** Writes only the rows that the target lacks. */
    void insert(Iterator<RowKey> keys) throws SQLException, InterruptedException {
        keepsRows = true;
        mend(keys);
    }

    /** Why some rows were not repaired. */
    List<String> reasons() {
        List<String> all = new ArrayList<>(reasons);
        if (refused >= MOST_REFUSED_ROWS) {
            all.add("given up after " + Words.count(refused, "row") + " that the target refused");
        }
        return Lists.transform(all, reason -> "not repaired: " + reason);
    }

    /** A batch that is too large, or that has a row which the target refuses, is done in halves. */
    private void mend(List<RowKey> keys) throws SQLException, InterruptedException {
        String refusal;
        try {
            if (Reads.retrying(() -> write(keys))) {
                mended += keys.size();
                return;
            }
            refusal = "too many rows have one key";
        } catch (UnfitDataException e) {
            refusal = String.valueOf(e.getMessage());
        } catch (SQLException e) {
            if (!String.valueOf(e.getSQLState()).matches("(01|22|23|45)...")
                    && !ABOUT_A_ROW.contains(e.getErrorCode())) {
                throw new SQLException(
                        "cannot repair the target: " + Reads.reason(e), e.getSQLState(), e.getErrorCode(), e);
            }
            refusal = Reads.reason(e);
        }
        if (keys.size() > 1) {
            for (List<RowKey> half : Lists.partition(keys, (keys.size() + 1) / 2)) {
                mend(half);
            }
        } else if (refused++ < MOST_REASONS) {
            reasons.add(refusal);
        }
    }

    /** False if these are too many rows to hold. */
    private boolean write(List<RowKey> keys) throws SQLException, InterruptedException {
        List<Seen> source = looks.at(Side.SOURCE, keys);
        List<Seen> held = looks.at(Side.TARGET, keys);
        List<Integer> wrong = IntStream.range(0, keys.size())
                .filter(at -> !looks.agree(source.get(at), held.get(at))
                        && !(keepsRows && held.get(at).copies() > 0))
                .boxed()
                .toList();
        boolean many = wrong.stream()
                        .filter(at -> isChanged(source.get(at), held.get(at)))
                        .count()
                > MOST_UPDATES;
        ListMultimap<Part, RowKey> deleted = LinkedListMultimap.create();
        ListMultimap<Part, RowKey> inserted = LinkedListMultimap.create();
        List<Integer> updated = new ArrayList<>();
        for (int at : wrong) {
            if (isChanged(source.get(at), held.get(at))
                    && updatesInPlace(looks.differing(source.get(at), held.get(at)), many)) {
                updated.add(at);
            } else if (source.get(at).copies() > 0 && held.get(at).copies() > 0 && losesColumns()) {
                throw new UnfitDataException(
                        "a row would have to be inserted anew, and lose the columns that are not compared");
            } else {
                held.get(at).parts().forEach(part -> deleted.put(part, keys.get(at)));
                source.get(at).parts().forEach(part -> inserted.put(part, keys.get(at)));
            }
        }
        Script script = new Script();
        Multimaps.asMap(deleted)
                .forEach((part, some) -> script.add(
                        part, List.of("DELETE FROM " + part.sql() + " WHERE " + pairing.among(Side.TARGET, some))));
        for (int at : updated) {
            if (script.length() > LONGEST_SCRIPT) {
                return false;
            }
            update(script, keys.get(at), source.get(at), held.get(at));
        }
        if (!insert(script, inserted)) {
            return false;
        }
        script.run(reads.servers(), repair);
        return true;
    }

    private static boolean isChanged(Seen source, Seen held) {
        return source.copies() == 1 && held.copies() == 1;
    }

    /**
     * Rows that have traded unique values can only be deleted first and then inserted. But that would lose the columns
     * which are not compared.
     */
    private boolean updatesInPlace(List<ColumnPair> changed, boolean many) {
        if (changed.stream().anyMatch(column -> Pairing.hasName(target.placing(), column.name()))) {

            return false;
        }
        return losesColumns()
                || (!many
                        && changed.stream()
                                .noneMatch(column -> target.schema().uniqueKeys().stream()
                                        .anyMatch(key -> Pairing.hasName(key, column.name()))));
    }

    private boolean losesColumns() {
        return target.stored().list().size()
                > pairing.columns().stream()
                        .filter(column -> !column.target().generated())
                        .count();
    }

    private void update(Script script, RowKey key, Seen source, Seen held) throws SQLException {
        List<ColumnPair> changed = looks.differing(source, held);
        Columns set = carried(pairing.columns().stream()
                .filter(column -> changed.contains(column) || column.target().onUpdate())
                .toList());
        if (set.list().isEmpty()) {
            throw new UnfitDataException("a column differs that the target generates");
        }
        Part part = held.parts().get(0);
        RowReader reader = new RowReader(reads.servers(), pairing.on(Side.SOURCE), set);
        for (Row row : reader.read(source.parts().get(0), "WHERE " + pairing.among(Side.SOURCE, List.of(key)))
                .rows()) {
            script.add(part, new Writes(set).update(part, row, pairing.among(Side.TARGET, List.of(key))));
        }
    }

    private boolean insert(Script script, ListMultimap<Part, RowKey> keys) throws SQLException {
        Function<Row, List<Part>> homes = target.locator(carried);
        ListMultimap<Part, Row> rows = LinkedListMultimap.create();
        for (Part part : keys.keySet()) {
            RowReader.Batch batch = sourceRows.read(part, "WHERE " + pairing.among(Side.SOURCE, keys.get(part)));
            if (!batch.complete()) {
                return false;
            }
            for (Row row : batch.rows()) {
                List<Part> home = homes.apply(row);
                if (home.size() != 1) {
                    throw new UnfitDataException("the target's layout has no place for a row");
                }
                rows.put(home.get(0), row);
            }
        }
        Multimaps.asMap(rows).forEach((part, some) -> script.add(part, new Writes(carried).insert(part, some, "")));
        return true;
    }
}
