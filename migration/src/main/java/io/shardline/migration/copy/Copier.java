package io.shardline.migration.copy;

import io.shardline.catalog.Jdbc;
import io.shardline.catalog.flavor.Flavor;
import io.shardline.migration.stream.ChangeStream;
import io.shardline.migration.table.Part;
import io.shardline.migration.table.Row;
import io.shardline.migration.table.ServerPools;
import io.shardline.migration.table.Transfer;
import io.shardline.migration.table.UnfitDataException;
import io.shardline.routing.schema.TableSchema;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * The chunks of a copy. It first sweeps the targets for rows that the sources lack, which takes no time when they are
 * new, and then copies the sources. So it also mends targets that have missed changes. Whatever a chunk cannot settle by
 * a plain insert it reports to the stream as changed. A table without a key, which nobody may write to meanwhile, is
 * copied in one go into emptied targets.
 */
final class Copier {
    /** @param counted whether its rows count as progress, which those of each source part do once */
    private record Task(
            String name,
            int watch,
            Transfer transfer,
            Scan scan,
            boolean sweep,
            boolean counted,
            AtomicInteger workers) {}

    private final ServerPools servers;
    private final ChangeStream stream;
    private final List<Task> tasks = new ArrayList<>();
    private final AtomicLong rows;
    private final Set<Transfer> begunAnew;
    private final boolean hasNewSources;

    Copier(ServerPools servers, List<Transfer> transfers, ChangeStream stream, Checkpoint from) {
        this.servers = servers;
        this.stream = stream;
        this.rows = new AtomicLong(from.rows());
        Set<Part> counted = new HashSet<>();
        for (int watch = 0; watch < transfers.size(); watch++) {
            Transfer transfer = transfers.get(watch);
            TableSchema schema = transfer.source().schema();
            for (Part part : transfer.hasAddresses() ? transfer.target().parts() : List.<Part>of()) {
                Scan scan = new KeyScan(servers, transfer.target(), part, schema, transfer.address());
                tasks.add(new Task("sweep " + part, watch, transfer, scan, true, false, new AtomicInteger()));
            }
            for (Part part : transfer.source().parts()) {
                Scan scan = transfer.hasAddresses()
                        ? new KeyScan(servers, transfer.source(), part, schema, transfer.columns())
                        : new WholeScan(servers, part, transfer.columns());
                String name =
                        "copy " + part + " to " + transfer.target().parts().get(0);
                tasks.add(new Task(name, watch, transfer, scan, false, counted.add(part), new AtomicInteger()));
            }
        }
        List<Task> unbegun = tasks.stream()
                .filter(task -> from.progress(task.name()) == null)
                .toList();
        this.hasNewSources = unbegun.stream().anyMatch(task -> !task.sweep());
        this.begunAnew = unbegun.stream()
                .map(Task::transfer)
                .filter(transfer -> !transfer.hasAddresses())
                .collect(Collectors.toSet());
        for (Task task : tasks) {
            Optional<Row> passed = from.progress(task.name());
            if (passed != null && !begunAnew.contains(task.transfer())) {
                task.scan().resumeAfter(passed);
            }
        }
    }

    /** Whether the stream may not have watched one of the sources so far, as a new period of a split table. */
    boolean hasNewSources() {
        return hasNewSources;
    }

    /** Comes before the first chunk. */
    void emptyTargetsWithoutKey() throws SQLException {
        for (Transfer transfer : begunAnew) {
            for (Part part : transfer.target().parts()) {
                servers.with(part.server(), connection -> new Jdbc(connection).execute("TRUNCATE " + part.sql()));
            }
        }
    }

    void abandon() {
        tasks.forEach(task -> task.scan().abandon());
    }

    /** From the servers' statistics. */
    long estimateRows() throws SQLException {
        long estimate = 0;
        for (Task task : tasks) {
            if (task.counted()) {
                Part part = task.scan().part();
                estimate += servers.with(part.server(), connection -> {
                    Flavor.of(connection).disableStatisticsCache(connection);
                    return part.estimatedRows(connection);
                });
            }
        }
        return estimate;
    }

    long rows() {
        return rows.get();
    }

    /** Like {@link #scans}, it tells what has been written only while no chunk runs. */
    boolean hasEnded() {
        return tasks.stream().allMatch(task -> task.scan().hasEnded());
    }

    Map<String, Optional<Row>> scans() {
        Map<String, Optional<Row>> scans = new HashMap<>();
        for (Task task : tasks) {
            Row passed = task.scan().passed();
            if (task.scan().hasEnded() || passed != null) {
                scans.put(task.name(), task.scan().hasEnded() ? Optional.empty() : Optional.ofNullable(passed));
            }
        }
        return scans;
    }

    /** Works on one chunk of at most this many rows, and gives how many it had. */
    int chunk(int limit) throws SQLException {
        Task task = choose();
        if (task == null) {
            return 0;
        }
        try {
            List<Row> chunk = task.scan().next(limit);
            if (task.sweep()) {
                sweep(task, chunk);
            } else {
                copy(task, chunk);
            }
            rows.addAndGet(task.counted() ? chunk.size() : 0);
            return chunk.size();
        } finally {
            task.workers().decrementAndGet();
        }
    }

    /** Workers on different parts do not queue for one scan, nor split each other's pages in the target. */
    private synchronized @Nullable Task choose() {
        Task chosen = tasks.stream()
                .filter(task -> !task.scan().hasEnded())
                .min(Comparator.comparing((Task task) -> !task.sweep())
                        .thenComparingInt(task -> task.workers().get()))
                .orElse(null);
        if (chosen != null) {
            chosen.workers().incrementAndGet();
        }
        return chosen;
    }

    private void sweep(Task task, List<Row> chunk) throws SQLException {
        List<Row> addresses = chunk.stream().map(task.transfer()::addressOf).toList();
        task.transfer().absentFromSource(addresses).forEach(address -> stream.add(task.watch(), address));
    }

    private void copy(Task task, List<Row> chunk) throws SQLException {
        Transfer transfer = task.transfer();
        List<Row> wanted =
                chunk.stream().filter(transfer::wants).map(transfer::rowOf).toList();
        for (Row row : wanted) {
            if (!transfer.sourcesOf(row).contains(task.scan().part())) {
                throw new UnfitDataException(
                        "the row with " + transfer.address().show(row) + " lies in "
                                + task.scan().part() + ", where the rules do not look for it; move or delete it");
            }
        }
        long skipped = transfer.insertAbsent(wanted);
        if (!transfer.hasAddresses()) {
            if (skipped > 0) {
                throw new UnfitDataException(
                        "rows of " + transfer.source() + " have the same value of a unique key; change or delete them");
            }
            return;
        }
        List<Row> differing = transfer.absentFromTarget(wanted);
        if (differing.size() > skipped) {
            throw new UnfitDataException(transfer.target()
                    + " does not give back what was written to it, as for the row with "
                    + transfer.address().show(differing.get(differing.size() - 1))
                    + "; check that it has the definition of "
                    + task.scan().part() + ", and no trigger");
        }
        Set<Row> others = new HashSet<>(differing);
        transfer.complete(
                task.scan().part(),
                others.isEmpty()
                        ? wanted
                        : wanted.stream().filter(row -> !others.contains(row)).toList());
        // Where two source parts can hold the very same row, finding it in the target does not show that it is this
        // one.
        (skipped > 0 && !transfer.tellsSourcePart() ? wanted : differing)
                .forEach(row -> stream.add(task.watch(), transfer.addressOf(row)));
    }
}
