package io.shardline.server.execute;

import io.shardline.protocol.ErrorCode;
import io.shardline.protocol.SqlException;
import io.shardline.routing.load.Batch;
import io.shardline.server.session.Condition;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.regex.Matcher;

/** Makes the warnings of a batch's INSERT those that LOAD DATA gives for its lines. */
final class LoadWarnings {
    private record Numbered(long row, Condition condition) {}

    private LoadWarnings() {}

    /** @param given the conditions that were kept of the INSERT */
    static List<Condition> of(Batch batch, List<Condition> given) {
        List<Numbered> all = new ArrayList<>();
        long row = 0;
        for (Condition condition : given) {
            Matcher number = WriteTotals.AT_ROW.matcher(condition.message());
            row = number.find() ? Long.parseLong(number.group()) : row;
            if (!isEcho(condition, row, batch)) {
                all.add(new Numbered(row, condition));
            }
        }
        batch.warnings().forEach(own -> all.add(new Numbered(own.row(), warning(own.cause()))));
        return all.stream()
                .sorted(Comparator.comparingLong(Numbered::row))
                .map(Numbered::condition)
                .toList();
    }

    /** The warning of a NULL names no row. */
    private static boolean isEcho(Condition condition, long row, Batch batch) {
        boolean ofNull = condition.code() == ErrorCode.COLUMN_CANNOT_BE_NULL.code();
        return batch.warnings().stream()
                .filter(own -> ofNull || own.row() == row)
                .anyMatch(own -> own.echoedFor() != null && condition.message().contains("'" + own.echoedFor() + "'"));
    }

    static Condition warning(SqlException cause) {
        return new Condition("Warning", cause.code(), cause.getMessage());
    }
}
