package io.shardline.cli;

import io.shardline.catalog.derived.Status;
import io.shardline.config.DatabaseRule;
import io.shardline.config.DerivedRule;
import io.shardline.migration.derived.Desk;
import io.shardline.migration.verify.report.Words;
import java.sql.SQLException;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Map;
import picocli.CommandLine.Command;

@Command(
        name = "list",
        customSynopsis = "shardline derived list " + RulesSource.SYNOPSIS + " [TABLE...]",
        description = "Shows how fresh each derived table is.",
        exitCodeOnExecutionException = VerifyCommand.ERROR)
final class DerivedListCommand extends DerivedSubcommand {
    @Override
    int run(Desk desk, DatabaseRule database, List<DerivedRule> chosen) throws SQLException {
        Map<String, Status> statuses = desk.statuses();
        int width = database.name().length()
                + 1
                + chosen.stream().mapToInt(table -> table.name().length()).max().orElse(0);
        String row = "%-" + Math.max(width, "TABLE".length()) + "s  %-11s  %-10s  %8s  %-20s  %8s%n";
        out().printf(row, "TABLE", "REFRESH", "STATE", "BATCH", "FRESH AS OF", "REPAIRED");
        for (DerivedRule table : chosen) {
            Status status = statuses.getOrDefault(table.name(), Status.NONE);
            Instant asOf = status.freshAsOf();
            String error = status.error();
            out().printf(
                            row,
                            database.name() + "." + table.name(),
                            table.refresh().mode(),
                            state(table, status),
                            status.batch(),
                            asOf == null ? "-" : asOf.truncatedTo(ChronoUnit.SECONDS),
                            status.repairedRows());
            if (error != null) {
                out().println("  " + Words.visible(error));
            }
        }
        if (!desk.isMaintained()) {
            out().println("No proxy maintains the derived tables of " + database.name() + ".");
        }
        return 0;
    }

    /** From the maintainer's report alone, so that it needs only one server to be up. */
    private static String state(DerivedRule table, Status status) {
        Instant asOf = status.freshAsOf();
        if (status.error() != null) {
            return "stalled";
        } else if (asOf == null) {
            return "building";
        } else if (status.builtRows() > 0) {
            return "rebuilding";
        }
        return asOf.plus(table.refresh().allowedAge()).isBefore(Instant.now()) ? "stale" : "ready";
    }
}
