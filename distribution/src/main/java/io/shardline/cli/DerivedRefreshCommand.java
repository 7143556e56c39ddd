package io.shardline.cli;

import com.google.common.collect.Range;
import io.shardline.config.DatabaseRule;
import io.shardline.config.DerivedRule;
import io.shardline.migration.derived.Desk;
import io.shardline.migration.derived.Request;
import io.shardline.migration.verify.report.Words;
import java.sql.SQLException;
import java.time.LocalDate;
import java.time.format.DateTimeParseException;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ITypeConverter;
import picocli.CommandLine.Option;
import picocli.CommandLine.TypeConversionException;

@Command(
        name = "refresh",
        customSynopsis =
                "shardline derived refresh " + RulesSource.SYNOPSIS + " [TABLE...] [--from DAY --to DAY [--column C]]",
        description = {
            "Makes derived tables equal to their SELECTs now, sources first, and waits for that. A running proxy does the work.",
            "Exits with 0 when they are, and 2 on errors."
        },
        exitCodeOnExecutionException = VerifyCommand.ERROR)
final class DerivedRefreshCommand extends DerivedSubcommand {
    @Option(
            names = "--from",
            paramLabel = "DAY",
            converter = Day.class,
            description = "Only the rows from this day on, such as 2026-01-31.")
    private @Nullable LocalDate from;

    @Option(
            names = "--to",
            paramLabel = "DAY",
            converter = Day.class,
            description = "Only the rows up to and including this day.")
    private @Nullable LocalDate to;

    @Option(
            names = "--column",
            paramLabel = "C",
            description = "The column that holds those days, if the table has several.")
    private @Nullable String column;

    @Override
    int run(Desk desk, DatabaseRule database, List<DerivedRule> chosen) throws SQLException, InterruptedException {
        Request.Days days = days();
        List<Request> requests = chosen.stream()
                .map(table -> new Request(table.name(), Request.Kind.REFRESH, days))
                .toList();
        return ask(desk, database, requests, (table, answer) -> {
            out().println(table + ": refreshed"
                    + (days == null ? "" : " from " + days.first() + " to " + days.last())
                    + (answer.rows() == 0 ? "" : "; " + Words.count(answer.rows(), "row") + " had differed"));
            return 0;
        });
    }

    private Request.@Nullable Days days() {
        if (from == null && to == null && column == null) {
            return null;
        }
        if (from == null || to == null) {
            throw mistake("a range of days needs both --from and --to");
        }
        if (to.isBefore(from)) {
            throw mistake("--to " + to + " is before --from " + from);
        }
        return new Request.Days(column, from, to);
    }

    static final class Day implements ITypeConverter<LocalDate> {
        private static final Range<Integer> YEARS = Range.closedOpen(1, 9999);

        @Override
        public LocalDate convert(String text) {
            try {
                LocalDate day = LocalDate.parse(text);
                if (YEARS.contains(day.getYear())) {
                    return day;
                }
            } catch (DateTimeParseException e) {
                // The message below says more than the exception's.
            }
            throw new TypeConversionException("'" + text + "' is not a day before the year 9999, such as 2026-01-31");
        }
    }
}
