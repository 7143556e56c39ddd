package io.shardline.server.execute;

import io.shardline.protocol.ErrorCode;
import io.shardline.protocol.SqlException;
import io.shardline.routing.load.Batch;
import io.shardline.routing.plan.Changed;
import io.shardline.routing.plan.Route;
import io.shardline.server.session.Condition;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Adds the replies to a file's batches into the one that LOAD DATA gives, with rows numbered as in the file. */
final class LoadTotals {
    private static final Pattern ROW = Pattern.compile("(?<= at row )\\d{1,9}$");
    private static final Pattern SECOND_COUNT = Pattern.compile("\\D+\\d+\\D+(\\d+)");
    private static final String WARNING = "Warning";

    private record Numbered(long row, Condition condition) {}

    private final boolean replace;
    private final List<Condition> conditions = new ArrayList<>();
    /** A statement warns only once of a column that it leaves without a default. */
    private final Set<Condition> givenOnce = new HashSet<>();

    private long records;
    private long affected;
    private long warnings;
    private long generatedId;

    /** @param caveat a warning that precedes those of the rows */
    LoadTotals(boolean replace, @Nullable SqlException caveat) {
        this.replace = replace;
        if (caveat != null) {
            conditions.add(warning(caveat));
            warnings++;
        }
    }

    /** @param given the conditions that were kept of the batch's statement */
    void add(Batch batch, Changed changed, List<Condition> given) {
        records += replace ? batch.rows() : changed.affectedRows() + skipped(batch, changed);
        affected += changed.affectedRows();
        warnings += changed.warnings() - batch.echoes() + batch.warningCount();
        generatedId = generatedId == 0 ? changed.generatedId() : generatedId;

        List<Numbered> all = new ArrayList<>();
        long row = batch.rowsBefore();
        for (Condition condition : given) {
            Matcher number = ROW.matcher(condition.message());
            row = number.find() ? batch.rowsBefore() + Long.parseLong(number.group()) : row;
            if (condition.code() == ErrorCode.NO_DEFAULT_VALUE.code() && !givenOnce.add(condition)) {
                warnings--;
            } else if (!isEcho(condition, row, batch)) {
                all.add(new Numbered(
                        row, new Condition(condition.level(), condition.code(), inFile(condition.message(), batch))));
            }
        }
        batch.warnings().forEach(own -> all.add(new Numbered(own.row(), warning(own.cause()))));
        all.stream()
                .sorted(Comparator.comparingLong(Numbered::row))
                .limit(Condition.MAX_KEPT - conditions.size())
                .forEach(each -> conditions.add(each.condition()));
    }

    /** A row that fails a CHECK is no record, and is not among the INSERT's duplicates either. */
    private static long skipped(Batch batch, Changed changed) {
        Matcher duplicates = SECOND_COUNT.matcher(changed.info());
        return duplicates.lookingAt() ? Long.parseLong(duplicates.group(1)) : batch.rows() - changed.affectedRows();
    }

    /** The warning of a NULL names no row. */
    private static boolean isEcho(Condition condition, long row, Batch batch) {
        boolean ofNull = condition.code() == ErrorCode.COLUMN_CANNOT_BE_NULL.code();
        return batch.warnings().stream()
                .filter(own -> ofNull || own.row() == row)
                .anyMatch(own -> own.echoedFor() != null && condition.message().contains("'" + own.echoedFor() + "'"));
    }

    private static Condition warning(SqlException cause) {
        return new Condition(WARNING, cause.code(), cause.getMessage());
    }

    static SqlException inFile(SqlException error, Batch batch) {
        return new SqlException(error.code(), error.sqlState(), inFile(error.getMessage(), batch));
    }

    private static String inFile(String message, Batch batch) {
        return ROW.matcher(message)
                .replaceFirst(row -> Long.toString(batch.rowsBefore() + Long.parseLong(row.group())));
    }

    List<Condition> conditions() {
        return conditions;
    }

    long warnings() {
        return warnings;
    }

    /** A server sets LAST_INSERT_ID(), but reports no id. */
    Route.Done reply() {
        String info = "Records: " + records + "  Deleted: " + (replace ? affected - records : 0) + "  Skipped: "
                + (replace ? 0 : records - affected) + "  Warnings: ";
        return new Route.Done(affected, 0, generatedId, count -> info + count);
    }
}
