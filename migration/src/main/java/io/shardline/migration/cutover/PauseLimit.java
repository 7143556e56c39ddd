package io.shardline.migration.cutover;

import com.google.common.collect.Comparators;
import io.shardline.catalog.Relocation;
import io.shardline.catalog.move.Pause;
import java.time.Duration;
import java.util.stream.Collectors;

/**
 * How long a cutover may hold statements before its commit point.
 *
 * @param waiting the part of that which may go to clients' transactions, or to a change stream that is behind
 */
public record PauseLimit(Duration waiting, Duration whole) {
    /** It leaves the rest of a second for switching, or for undoing. */
    private static final Duration USUAL = Duration.ofMillis(600);

    private static final Duration PER_TABLE = Duration.ofMillis(10);

    public static PauseLimit of(Duration limit) {
        return new PauseLimit(limit, limit);
    }

    /** A server renames its tables one by one, and a table that is split by day has hundreds. Only that gets more time. */
    public static PauseLimit byDefault(Relocation relocation) {
        long most = relocation.fenced().keySet().stream()
                .collect(Collectors.groupingBy(table -> table.shard().server(), Collectors.counting()))
                .values()
                .stream()
                .max(Long::compare)
                .orElse(0L);
        Duration renaming = Comparators.min(PER_TABLE.multipliedBy(most), Pause.LONGEST_HOLD);
        return new PauseLimit(USUAL, Comparators.max(USUAL, renaming));
    }

    public boolean isStretched() {
        return whole.compareTo(waiting) > 0;
    }
}
