package io.shardline.migration.verify;

import io.shardline.migration.verify.Looks.Seen;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.OptionalLong;
import java.util.Set;
import java.util.stream.IntStream;

/** What repeated readings have shown of one row. */
final class Watched {
    /** Readings can miss a few of the source's values by chance. */
    private static final int FEWEST_STRANGE_VALUES = 10;

    private final Looks looks;
    private final RowKey key;

    /** For each cell, the looks since which the source, the target and their disagreement have lasted. */
    private final int[] sourceSince;

    private final int[] targetSince;
    private final int[] unequalSince;
    private final Map<Integer, Course> courses = new HashMap<>();
    private Seen source;
    private Seen target;
    private int readings;
    private boolean agreed;
    private boolean followed;

    /** The values of a cell that changes in the source. A target that lags, or leads, has them too. */
    private static final class Course {
        /** With the time by which the source had given each up. */
        private final Map<Long, Long> source = new HashMap<>();

        private final Set<Long> target = new HashSet<>();
        private int moves;
        private boolean followed;

        void see(long sourceBefore, long targetNow, long sourceAfter, OptionalLong caughtUpNanos) {
            if (sourceBefore != sourceAfter) {
                source.put(sourceBefore, System.nanoTime());
                moves++;
            }
            target.add(targetNow);
            Long until = source.get(targetNow);
            followed |= caughtUpNanos.isPresent()
                    ? until != null && until - caughtUpNanos.getAsLong() >= 0
                    : until != null || target.contains(sourceAfter);
        }

        boolean isStrange(int readings) {
            return target.size() >= FEWEST_STRANGE_VALUES
                    && moves * 2 <= readings
                    && Collections.disjoint(source.keySet(), target);
        }
    }

    Watched(Looks looks, RowKey key, Seen source) {
        this.looks = looks;
        this.key = key;
        this.source = source;
        this.target = source;
        this.sourceSince = new int[looks.cells()];
        this.targetSince = new int[looks.cells()];
        this.unequalSince = new int[looks.cells()];
    }

    RowKey key() {
        return key;
    }

    Seen source() {
        return source;
    }

    Seen target() {
        return target;
    }

    /**
     * Takes a reading of the target, and the one of the source that came after it.
     *
     * @param caughtUpNanos the target was no older than this; empty if it may lag or lead by any time
     */
    void see(int look, Seen nextSource, Seen nextTarget, OptionalLong caughtUpNanos) {
        readings++;
        agreed |= looks.agree(source, nextTarget) || looks.agree(nextSource, nextTarget);
        boolean allFollow = true;
        for (int cell = 0; cell < looks.cells(); cell++) {
            if (source.cells()[cell] != nextSource.cells()[cell]) {
                sourceSince[cell] = look;
                courses.computeIfAbsent(cell, first -> new Course());
            }
            Course course = courses.get(cell);
            if (course != null) {
                course.see(
                        source.cells()[cell],
                        nextTarget.cells()[cell],
                        nextSource.cells()[cell],
                        caughtUpNanos);
            }
            if (target.cells()[cell] != nextTarget.cells()[cell]) {
                targetSince[cell] = look;
            }
            if (looks.agree(cell, source, nextTarget) || looks.agree(cell, nextSource, nextTarget)) {
                unequalSince[cell] = look + 1;
            } else {
                allFollow &= course != null && course.followed;
            }
        }
        followed |= allFollow;
        source = nextSource;
        target = nextTarget;
    }

    /** Whether its source has been seen to change. */
    boolean isBusy() {
        return !courses.isEmpty();
    }

    boolean isCleared() {
        return agreed || followed;
    }

    /** Whether the sides had the same values, but never at once. */
    boolean isClearedOnlyAsLagging() {
        return followed && !agreed;
    }

    boolean isWrongSince(int look) {
        return IntStream.range(0, looks.cells())
                .anyMatch(cell -> unequalSince[cell] <= look && Math.min(sourceSince[cell], targetSince[cell]) <= look);
    }

    /** Whether a cell changed seldom enough to be followed, and the target went through values of which the source had none. */
    boolean hasStrangeValues() {
        return courses.entrySet().stream()
                .anyMatch(cell ->
                        unequalSince[cell.getKey()] == 0 && cell.getValue().isStrange(readings));
    }
}
