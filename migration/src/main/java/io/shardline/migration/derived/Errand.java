package io.shardline.migration.derived;

import io.shardline.migration.derived.Request.Kind;
import io.shardline.migration.table.Dataset;
import io.shardline.routing.derived.Part;
import io.shardline.routing.derived.Units;
import io.shardline.routing.lex.SqlText;
import io.shardline.routing.schema.ColumnSchema;
import java.sql.SQLException;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** A request, or a scheduled reconciliation. It is done in steps, between which changes are applied. */
final class Errand {
    private static final Pattern ISO_DAY = Pattern.compile("NULL|'\\d{4}-\\d\\d-\\d\\d.*");

    private final Work work;
    private final Tracker tracker;
    private final Request request;
    private final Audit audit;
    private final Ranges ranges;
    private boolean begun;

    Errand(Work work, Tracker tracker, Request request) {
        this.work = work;
        this.tracker = tracker;
        this.request = request;
        this.audit = new Audit(
                work.plan(),
                work.clients(),
                request.kind() == Kind.VERIFY ? null : work.rewriter(),
                tracker instanceof Following && request.kind() != Kind.REFRESH ? tracker::catchUp : null);
        this.ranges = work.ranges(List.of());
    }

    /** Null while there is more to do. */
    @Nullable
    Answer step() throws SQLException, InterruptedException {
        Request.Days days = request.days();
        if (!begun && (tracker instanceof Following || (days == null && request.kind() != Kind.VERIFY))) {
            tracker.catchUp();
        }
        begun = true;
        if (days != null) {
            return within(days);
        }
        ranges.next(this::check);
        if (!ranges.hasEnded()) {
            return null;
        }
        if (request.kind() == Kind.REPAIR) {
            work.keeper().repaired(0, true);
        }
        return audit.answer();
    }

    private void check(Part part) throws SQLException, InterruptedException {
        long before = audit.rows();
        audit.check(part);
        if (request.kind() == Kind.REPAIR) {
            work.keeper().repaired(audit.rows() - before, false);
        }
    }

    private Answer within(Request.Days days) throws SQLException, InterruptedException {
        List<ColumnSchema> candidates = dateColumns(days.column());
        if (candidates.size() != 1) {
            return Answer.failed(
                    days.column() != null
                            ? "it has no column '" + days.column() + "' of dates"
                            : candidates.isEmpty()
                                    ? "it has no column of dates; if one holds them as text, name it with --column"
                                    : candidates.stream()
                                            .map(ColumnSchema::name)
                                            .collect(Collectors.joining(
                                                    ", ",
                                                    "say with --column which of its columns holds the dates: ",
                                                    "")));
        }
        ColumnSchema column = candidates.get(0);
        if (column.isString()) {
            List<String> sample = work.lookups()
                    .row("SELECT MAX(" + SqlText.quoteName(column.name()) + ") FROM "
                            + work.plan().sqlName());
            if (sample != null && !ISO_DAY.matcher(sample.get(0)).matches()) {
                return Answer.failed("its column '" + column.name() + "' does not hold dates in the form 2026-01-31");
            }
        }
        check(work.plan()
                .definition()
                .period(column.name(), days.first(), days.last().plusDays(1)));
        return audit.answer();
    }

    /** Without a name: those that its rows are placed or grouped by, or else all. */
    private List<ColumnSchema> dateColumns(@Nullable String named) {
        List<ColumnSchema> dates = work.plan().columns().stream()
                .filter(column -> !column.invisible() && (named == null || named.equalsIgnoreCase(column.name())))
                .filter(column -> column.isTemporal()
                        || column.dataType().equals("timestamp")
                        || (column.isString() && (named != null || column.name().equalsIgnoreCase("dt"))))
                .toList();
        Units units = work.plan().definition().units();
        List<ColumnSchema> keys = dates.stream()
                .filter(column ->
                        Dataset.of(work.plan().build().table()).placing().contains(column.name())
                                || (units != null && units.columns().contains(column.name())))
                .toList();
        return keys.isEmpty() ? dates : keys;
    }
}
