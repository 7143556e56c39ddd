package io.shardline.migration.verify;

import com.google.common.collect.Iterators;
import com.google.common.collect.Lists;
import io.shardline.migration.verify.Looks.Seen;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.OptionalLong;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * Tells the suspects that differ from those that were only read at two moments, and takes no lock to do so.
 *
 * <p>A suspect is cleared when the target has what the source had just before or after. It is wrong when one of its cells
 * was never equal during a whole window, in which at least one side's stood still: a target that merely lags would have
 * moved, and would have reached a source that stands still. So a busy row can be wrong in its other columns. The window is
 * the patience, and more if rows are seen to arrive late. Rows whose source changes are read without a pause, so that the
 * values which the two sides go through can be {@linkplain Watched compared}.
 */
final class Recheck {
    /** A value that flips to and fro can look still a few times in a row. */
    private static final int FEWEST_LOOKS = 6;

    private static final int LOOKS_PER_WINDOW = 30;
    private static final int MOST_CELLS = 100_000;
    private static final int MOST_ROWS = 20_000;
    private static final int LONGEST_LAG_IN_PATIENCES = 10;

    private final Looks looks;
    private final Options options;
    private final Verdicts verdicts;
    private final Pairing pairing;
    private final List<RowKey> waiting = new ArrayList<>();

    /** When the latest catch-up that has ended began. The target has nothing older than what the source had then. */
    private volatile long caughtUpNanos = System.nanoTime();

    private interface Task {
        void run() throws SQLException, InterruptedException;
    }

    Recheck(Pairing pairing, Looks looks, Options options, Verdicts verdicts) {
        this.looks = looks;
        this.options = options;
        this.verdicts = verdicts;
        this.pairing = pairing;
    }

    void judge(Checksums scan) throws SQLException, InterruptedException {
        Iterator<Suspect> suspects = scan.suspects();
        if (suspects.hasNext()) {
            options.settle().await();
        }
        while (suspects.hasNext()) {
            if (verdicts.anyWrong() && pairing.key().isEmpty()) {
                siftByScan(suspects, scan);
            } else {
                sift(Lists.newArrayList(Iterators.limit(suspects, pairing.batch())));
            }
        }
        if (!waiting.isEmpty()) {
            watch();
        }
    }

    private void keepWatching(RowKey key) throws SQLException, InterruptedException {
        waiting.add(key);
        if (waiting.size() >= Math.min(MOST_ROWS, MOST_CELLS / looks.cells())) {
            watch();
        }
    }

    /** Without a key each look reads the whole table, so one more pass serves all the suspects that are left. */
    private void siftByScan(Iterator<Suspect> suspects, Checksums first) throws SQLException, InterruptedException {
        try (Checksums second = first.again()) {
            Spool.Cursor<Suspect> later = second.suspects();
            while (suspects.hasNext()) {
                Suspect scanned = suspects.next();
                while (later.hasNext() && later.peek().key().compareTo(scanned.key()) < 0) {
                    later.next();
                }
                if (later.hasNext() && later.peek().equals(scanned)) {
                    verdicts.wrong(scanned.key(), Seen.copies(scanned.source()), Seen.copies(scanned.target()));
                } else if (later.hasNext() && later.peek().key().equals(scanned.key())) {
                    keepWatching(scanned.key());
                }
            }
        }
    }

    private void sift(List<Suspect> suspects) throws SQLException, InterruptedException {
        List<RowKey> keys = suspects.stream().map(Suspect::key).toList();
        List<Seen> source = looks.at(Side.SOURCE, keys);
        List<Seen> target = looks.at(Side.TARGET, keys);
        // Once rows have been found wrong, a whole window has passed since the scan.
        boolean late = verdicts.anyWrong();
        for (int at = 0; at < keys.size(); at++) {
            Suspect scanned = suspects.get(at);
            if (looks.agree(source.get(at), target.get(at))) {
                continue;
            }
            if (late
                    && scanned.source() == source.get(at).digest()
                    && scanned.target() == target.get(at).digest()) {
                verdicts.wrong(scanned.key(), source.get(at), target.get(at));
            } else {
                keepWatching(scanned.key());
            }
        }
    }

    private void watch() throws SQLException, InterruptedException {
        long patience = options.patience().toNanos();
        List<Seen> first = looks.at(Side.SOURCE, waiting);
        List<Watched> rows = new ArrayList<>();
        IntStream.range(0, waiting.size()).forEach(at -> rows.add(new Watched(looks, waiting.get(at), first.get(at))));
        waiting.clear();
        List<Long> times = new ArrayList<>();
        long lag = 0;
        while (!rows.isEmpty()) {
            int look = times.size();
            // Uneven pauses cannot fall into step with a writer.
            awaitLook(rows, look, look == 0 ? 0 : (long) (Math.random() * 2 * patience / LOOKS_PER_WINDOW));
            times.add(System.nanoTime());
            long elapsed = times.get(look) - times.get(0);
            look(rows, look);
            if (rows.stream().anyMatch(row -> row.isCleared() && !row.isBusy())) {
                lag = Math.min(elapsed, LONGEST_LAG_IN_PATIENCES * patience);
            }
            rows.stream().filter(Watched::isClearedOnlyAsLagging).forEach(row -> verdicts.lagging());
            rows.removeIf(Watched::isCleared);
            int start = windowStart(times, patience + lag);
            boolean overdue = start >= 0 && windowStart(times.subList(0, start + 1), patience + lag) >= 0;
            if (overdue || rows.stream().allMatch(row -> row.isWrongSince(start))) {
                boolean last =
                        elapsed > 2 * (patience + lag) + options.overtime().toNanos();
                rows.removeIf(row -> isReported(row, start, last));
            }
        }
    }

    private boolean isReported(Watched row, int windowStart, boolean lastChance) {
        boolean wrong = row.isWrongSince(windowStart) || row.hasStrangeValues();
        if (wrong) {
            verdicts.wrong(row.key(), row.source(), row.target());
        } else if (lastChance) {
            verdicts.unsettled(row.key(), row.source(), row.target());
        }
        return wrong || lastChance;
    }

    /** Pauses and lets the target catch up, while the busy rows are read again and again. */
    private void awaitLook(List<Watched> rows, int look, long pauseNanos) throws SQLException, InterruptedException {
        AtomicBoolean over = new AtomicBoolean();
        Task wait = () -> {
            try {
                TimeUnit.NANOSECONDS.sleep(pauseNanos);
                long began = System.nanoTime();
                options.settle().await();
                caughtUpNanos = began;
            } finally {
                over.set(true);
            }
        };
        List<Watched> busy = rows.stream().filter(Watched::isBusy).collect(Collectors.toCollection(ArrayList::new));
        Task follow = () -> {
            while (!over.get() && !busy.isEmpty()) {
                look(busy, look);
                busy.removeIf(Watched::isCleared);
            }
        };
        Parallel.each(busy.isEmpty() ? List.of(wait) : List.of(wait, follow), 2, Task::run);
    }

    /** The latest look from which on there have been enough looks and enough time; negative if there is none. */
    private static int windowStart(List<Long> times, long window) {
        int start = times.size() - FEWEST_LOOKS;
        while (start >= 0 && times.get(times.size() - 1) - times.get(start) < window) {
            start--;
        }
        return start;
    }

    private void look(List<Watched> rows, int look) throws SQLException, InterruptedException {
        OptionalLong caughtUp =
                options.settle() instanceof Settle.ByTime ? OptionalLong.empty() : OptionalLong.of(caughtUpNanos);
        List<RowKey> keys = rows.stream().map(Watched::key).toList();
        List<Seen> target = looks.at(Side.TARGET, keys);
        List<Seen> source = looks.at(Side.SOURCE, keys);
        for (int at = 0; at < keys.size(); at++) {
            rows.get(at).see(look, source.get(at), target.get(at), caughtUp);
        }
    }
}
