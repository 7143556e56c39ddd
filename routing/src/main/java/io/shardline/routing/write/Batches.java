package io.shardline.routing.write;

import io.shardline.protocol.ErrorCode;
import io.shardline.routing.index.Entries;
import io.shardline.routing.index.RowImage;
import io.shardline.routing.lex.Dialect;
import io.shardline.routing.plan.StoredRows;
import io.shardline.routing.transfer.Transfer;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.Iterator;
import java.util.List;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Reads the result of a {@link ChangedTable#query}, a batch at a time. Each row comes once, however often it was joined. */
final class Batches {
    private static final int MAX_BYTES = 1 << 20;

    /** Rows that move are held whole, whatever their size. */
    private static final int LARGE_MOVES = 50;

    /** Without a key each statement reads its whole table, so there should be few. */
    private static final int KEYLESS_DELETES = 20_000;

    /** An updated row may become like one of a later batch, so without a key there can only be one. */
    private static final int KEYLESS_UPDATES = 100_000;

    private final ChangedTable target;
    private final Dialect dialect;
    private final Iterator<List<byte @Nullable []>> rows;
    private final List<Function<byte @Nullable [], String>> literals = new ArrayList<>();
    private final int firstValue;
    private final int size;
    private final boolean repeatsTogether;
    private final Set<String> seen = new HashSet<>();

    /** @param repeatsTogether whether the result is in the order of the rows' identities */
    Batches(ChangedTable target, StoredRows found, boolean repeatsTogether, Dialect dialect) {
        this.target = target;
        this.dialect = dialect;
        this.rows = found.iterator();
        this.repeatsTogether = repeatsTogether;
        this.firstValue =
                target.image.columns().size() + (target.identity.digested().isEmpty() ? 0 : 1);
        for (Setting setting : target.settings) {
            Transfer transfer = setting.transfer();
            if (transfer != null) {
                literals.add(transfer.literals(found.columns().get(firstValue + literals.size()), dialect));
            }
        }
        this.size = size(target);
    }

    private static int size(ChangedTable target) {
        if (!target.identity.unique()) {
            return target.deletes ? KEYLESS_DELETES : Integer.MAX_VALUE;
        }
        // IGNORE skips single rows: those that would be duplicates on another shard, or that one copy must keep.
        boolean singly = target.ignores
                && (target.table.isBroadcast() || (target.ordered && !target.deletes && target.table.isSharded()));
        if (singly || (target.table.isUnsharded() && target.losesIdentityEarly(target.settings))) {
            return 1;
        }
        boolean large = target.schema.columns().stream()
                .anyMatch(column -> column.dataType().matches("(medium|long)(text|blob)|json"));
        return large && target.mayMove(target.settings) ? LARGE_MOVES : Entries.VALUES_PER_CONDITION;
    }

    /** Empty after the last. */
    List<FoundRow> next() {
        List<FoundRow> batch = new ArrayList<>();
        long bytes = 0;
        while (batch.size() < size && (bytes < MAX_BYTES || !target.identity.unique()) && rows.hasNext()) {
            FoundRow row = read(rows.next());
            if (row != null && isNew(row)) {
                batch.add(row);
                bytes += row.values().stream().mapToInt(String::length).sum();
            }
            if (batch.size() > KEYLESS_UPDATES) {
                throw ErrorCode.LIMIT_EXCEEDED.exception("it updates over " + KEYLESS_UPDATES + " rows of '"
                        + target.table.name() + "' in steps, and that table has no primary key");
            }
        }
        return batch;
    }

    /** Null for the row of NULLs that an outer join adds. */
    private @Nullable FoundRow read(List<byte @Nullable []> fields) {
        boolean digested = !target.identity.digested().isEmpty();
        byte[] first = fields.get(digested ? firstValue - 1 : 0);
        if (first == null) {
            return null;
        }
        RowImage image = target.image.read(fields);
        List<String> values = new ArrayList<>(literals.size());
        for (int i = 0; i < literals.size(); i++) {
            values.add(literals.get(i).apply(fields.get(firstValue + i)));
        }
        return new FoundRow(
                image, target.identity.of(image, digested ? first : null), target.tableOf(image, dialect), values);
    }

    /** To delete a row twice does no harm. */
    private boolean isNew(FoundRow row) {
        if (!target.joins || target.deletes) {
            return true;
        }
        String key = row.table() + " " + row.identity();
        if (repeatsTogether && !seen.contains(key)) {
            seen.removeIf(other -> !other.endsWith(" " + row.identity()));
        }
        return seen.add(key);
    }

    /** A batch's rows by physical table, each in their order. */
    static Collection<List<FoundRow>> byTable(List<FoundRow> batch) {
        return batch.stream()
                .collect(Collectors.groupingBy(FoundRow::table, TreeMap::new, Collectors.toList()))
                .values();
    }

    /** A batch cut wherever the physical table changes. */
    static List<List<FoundRow>> runs(List<FoundRow> batch) {
        List<List<FoundRow>> runs = new ArrayList<>();
        int from = 0;
        for (int to = 1; to <= batch.size(); to++) {
            if (to == batch.size() || batch.get(to).table() != batch.get(from).table()) {
                runs.add(batch.subList(from, to));
                from = to;
            }
        }
        return runs;
    }
}
