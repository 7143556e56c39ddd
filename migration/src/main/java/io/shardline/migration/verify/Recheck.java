package io.shardline.migration.verify;

import com.google.common.collect.Iterators;
import com.google.common.collect.Lists;
import io.shardline.migration.verify.Looks.Seen;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;

/**
 * Tells the suspects that differ from those that were only read at two moments, and takes no lock to do so.
 *
 * <p>A suspect is cleared when the target has what the source had just before or after. It is wrong when one of its cells
 * was never equal during a whole window, in which at least one side's stood still: a target that merely lags would have
 * moved, and would have reached a source that stands still. So a busy row can be wrong in its other columns. The window is
 * the patience, and more if rows are seen to arrive late. After two windows a cell is also wrong if the source changed
 * seldom enough to be followed, and the target went through values of which the source had none.
 */
final class Recheck {
    /** A value that flips to and fro can look still a few times in a row. */
    private static final int FEWEST_LOOKS = 6;

    private static final int FEWEST_STRANGE_VALUES = 3;
    private static final int LOOKS_PER_WINDOW = 30;
    private static final int MOST_CELLS = 100_000;
    private static final int MOST_ROWS = 20_000;
    private static final int LONGEST_LAG_IN_PATIENCES = 10;

    private final Looks looks;
    private final Options options;
    private final Verdicts verdicts;
    private final Pairing pairing;
    private final List<RowKey> waiting = new ArrayList<>();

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
        IntStream.range(0, waiting.size()).forEach(at -> rows.add(new Watched(waiting.get(at), first.get(at))));
        waiting.clear();
        List<Long> times = new ArrayList<>();
        long lag = 0;
        while (true) {
            options.settle().await();
            int look = times.size();
            times.add(System.nanoTime());
            long elapsed = times.get(look) - times.get(0);
            look(rows, look);
            if (rows.stream().anyMatch(row -> row.cleared && !row.sourceMoved)) {
                lag = Math.min(elapsed, LONGEST_LAG_IN_PATIENCES * patience);
            }
            rows.removeIf(row -> row.cleared);
            int start = windowStart(times, patience + lag);
            boolean overdue = start >= 0 && windowStart(times.subList(0, start + 1), patience + lag) >= 0;
            if (overdue || rows.stream().allMatch(row -> row.isWrongSince(start))) {
                rows.forEach(row -> row.report(start, look + 1));
                return;
            }
            // Uneven pauses cannot fall into step with a writer.
            TimeUnit.NANOSECONDS.sleep((long) (Math.random() * 2 * patience / LOOKS_PER_WINDOW));
        }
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
        List<RowKey> keys = rows.stream().map(row -> row.key).toList();
        List<Seen> target = looks.at(Side.TARGET, keys);
        List<Seen> source = looks.at(Side.SOURCE, keys);
        for (int at = 0; at < keys.size(); at++) {
            rows.get(at).see(look, source.get(at), target.get(at));
        }
    }

    /** The values of a cell that changes in the source. A target that lags, or leads, has them too. */
    private static final class Course {
        private final Set<Long> source = new HashSet<>();
        private final Set<Long> target = new HashSet<>();
        private int moves;

        void sourceMoved(long from, long to) {
            source.add(from);
            source.add(to);
            moves++;
        }

        void targetHas(long value) {
            target.add(value);
        }

        boolean isStrange(int lookCount) {
            return Collections.disjoint(source, target)
                    && target.size() >= FEWEST_STRANGE_VALUES
                    && moves * 2 <= lookCount;
        }
    }

    /** For each cell, the looks since which the source, the target and their disagreement have lasted. */
    private final class Watched {
        final RowKey key;
        final int[] sourceSince = new int[looks.cells()];
        final int[] targetSince = new int[looks.cells()];
        final int[] unequalSince = new int[looks.cells()];
        final Map<Integer, Course> courses = new HashMap<>();
        Seen source;
        Seen target;
        boolean sourceMoved;
        boolean cleared;

        Watched(RowKey key, Seen source) {
            this.key = key;
            this.source = source;
            this.target = source;
        }

        void see(int look, Seen nextSource, Seen nextTarget) {
            cleared = looks.agree(source, nextTarget) || looks.agree(nextSource, nextTarget);
            sourceMoved |= source.digest() != nextSource.digest();
            for (int cell = 0; cell < looks.cells(); cell++) {
                if (source.cells()[cell] != nextSource.cells()[cell]) {
                    sourceSince[cell] = look;
                    courses.computeIfAbsent(cell, first -> new Course())
                            .sourceMoved(source.cells()[cell], nextSource.cells()[cell]);
                }
                Course course = courses.get(cell);
                if (course != null) {
                    course.targetHas(nextTarget.cells()[cell]);
                }
                if (target.cells()[cell] != nextTarget.cells()[cell]) {
                    targetSince[cell] = look;
                }
                if (looks.agree(cell, source, nextTarget) || looks.agree(cell, nextSource, nextTarget)) {
                    unequalSince[cell] = look + 1;
                }
            }
            source = nextSource;
            target = nextTarget;
        }

        boolean isWrongSince(int look) {
            return IntStream.range(0, looks.cells())
                    .anyMatch(cell ->
                            unequalSince[cell] <= look && Math.min(sourceSince[cell], targetSince[cell]) <= look);
        }

        void report(int windowStart, int lookCount) {
            if (isWrongSince(windowStart)
                    || courses.entrySet().stream()
                            .anyMatch(cell -> unequalSince[cell.getKey()] == 0
                                    && cell.getValue().isStrange(lookCount))) {
                verdicts.wrong(key, source, target);
            } else {
                verdicts.unsettled(key, source, target);
            }
        }
    }
}
