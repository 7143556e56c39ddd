package io.shardline.migration.copy;

import com.google.common.collect.Iterables;
import io.shardline.migration.stream.ChangeStream;
import io.shardline.migration.stream.Changes;
import io.shardline.migration.table.Row;
import io.shardline.migration.table.ServerPools;
import io.shardline.migration.table.Step;
import io.shardline.migration.table.Transfer;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Future;
import org.jspecify.annotations.Nullable;

/** Rewrites the rows that have changed. Each method gives the clashes that it could not settle. */
final class Applier implements AutoCloseable {
    /** A value can pass along a chain of rows, of which each try reaches one more. */
    private static final int TRIES = 3;

    private final ServerPools servers;
    private final List<Transfer> transfers;
    private final ExecutorService workers;
    private @Nullable Step unfinished;

    Applier(ServerPools servers, List<Transfer> transfers, ExecutorService workers) {
        this.servers = servers;
        this.transfers = transfers;
        this.workers = workers;
    }

    /**
     * Takes each target server to a state that the sources had, in one transaction. For that it must rewrite every row
     * that changed before the snapshots. When those are too many, it falls back on batches.
     *
     * @param whole whether it rather goes on with the same transactions in later calls, until they hold such a state
     */
    List<Clashes.Pair> inOneStep(ChangeStream stream, Changes changes, boolean whole)
            throws SQLException, InterruptedException {
        if (changes.full() && !whole) {
            return inBatches(changes);
        }
        Step step = unfinished == null ? new Step(servers) : unfinished;
        unfinished = step;
        for (String server : changes.read().keySet()) {
            step.takeSnapshot(server);
        }
        boolean complete = !changes.full() && stream.extendToNow(changes);
        if (!complete && !whole) {
            close();
            return inBatches(changes);
        }
        List<Clashes.Pair> left = rewrite(changes.rows(), step);
        if (complete && (left.isEmpty() || !whole)) {
            step.commit();
            close();
        }
        return left;
    }

    /** Whether rows have been rewritten, but not committed. */
    boolean isInStep() {
        return unfinished != null;
    }

    /** Undoes an unfinished step. */
    @Override
    public void close() {
        if (unfinished != null) {
            unfinished.close();
            unfinished = null;
        }
    }

    List<Clashes.Pair> inBatches(Changes changes) throws SQLException, InterruptedException {
        return rewrite(changes.rows(), null);
    }

    private List<Clashes.Pair> rewrite(List<Set<Row>> addresses, @Nullable Step step)
            throws SQLException, InterruptedException {
        List<Clashes.Pair> left = once(addresses, step);
        List<Set<Row>> involved = transfers.stream()
                .<Set<Row>>map(transfer -> new LinkedHashSet<>())
                .toList();
        for (int tries = 1; tries < TRIES && !left.isEmpty(); tries++) {
            involved.forEach(Set::clear);
            Clashes.add(left, involved);
            left = once(involved, step);
        }
        return left;
    }

    private List<Clashes.Pair> once(List<Set<Row>> addresses, @Nullable Step step)
            throws SQLException, InterruptedException {
        List<Clashes.Pair> left = new ArrayList<>();
        List<Callable<List<Clashes.Pair>>> batches = new ArrayList<>();
        for (int index = 0; index < transfers.size(); index++) {
            int watch = index;
            Transfer transfer = transfers.get(watch);
            for (List<Row> batch : Iterables.partition(
                    Iterables.filter(addresses.get(watch), transfer::wants), Transfer.KEYS_PER_STATEMENT)) {
                if (step == null) {
                    batches.add(() -> sync(watch, batch, null));
                } else {
                    left.addAll(sync(watch, batch, step));
                }
            }
        }
        for (Future<List<Clashes.Pair>> batch : workers.invokeAll(batches)) {
            try {
                left.addAll(batch.get());
            } catch (ExecutionException e) {
                throw Attempt.rethrow(Objects.requireNonNull(e.getCause()));
            }
        }
        return left;
    }

    private List<Clashes.Pair> sync(int watch, List<Row> batch, @Nullable Step step) throws SQLException {
        return transfers.get(watch).sync(batch, step).stream()
                .map(clash -> new Clashes.Pair(watch, clash))
                .toList();
    }
}
