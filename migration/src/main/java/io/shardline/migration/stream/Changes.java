package io.shardline.migration.stream;

import io.shardline.migration.table.Row;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The rows that have changed since changes were last taken.
 *
 * @param rows for each watch, in their order; the sets are the taker's
 * @param count how many row changes the logs showed
 * @param full whether more were kept waiting
 * @param read how far each server's log has been reported
 * @param resume where a stream may begin once these and all earlier changes have been dealt with
 * @param undecidedSinceNanos when the oldest XA branch that is still prepared was seen; null if there is none
 * @param committed the servers that these came from, each with the XA branches among them
 */
public record Changes(
        List<Set<Row>> rows,
        long count,
        boolean full,
        Map<String, Position> read,
        Map<String, Position> resume,
        @Nullable Long undecidedSinceNanos,
        Map<String, Set<String>> committed) {
    /** Whether the logs have been reported up to these positions. */
    public boolean reaches(Map<String, Position> ends) {
        return ends.entrySet().stream()
                .allMatch(end -> Objects.requireNonNull(read.get(end.getKey())).covers(end.getValue()));
    }
}
