package io.shardline.cli;

import io.shardline.config.DatabaseRule;
import io.shardline.config.DerivedRule;
import io.shardline.migration.derived.Desk;
import io.shardline.migration.derived.Request;
import io.shardline.migration.verify.report.Words;
import java.sql.SQLException;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
        name = "verify",
        customSynopsis = "shardline derived verify " + RulesSource.SYNOPSIS + " [TABLE...] [--repair]",
        description = {
            "Compares derived tables with their SELECTs, row by row. A running proxy does the work.",
            "Exits with 0 when equal (or repaired), 1 on differences and 2 on errors."
        },
        exitCodeOnExecutionException = VerifyCommand.ERROR)
final class DerivedVerifyCommand extends DerivedSubcommand {
    @Option(names = "--repair", description = "Compute the rows that differ anew.")
    private boolean repair;

    @Override
    int run(Desk desk, DatabaseRule database, List<DerivedRule> chosen) throws SQLException, InterruptedException {
        Request.Kind kind = repair ? Request.Kind.REPAIR : Request.Kind.VERIFY;
        List<Request> requests = chosen.stream()
                .map(table -> new Request(table.name(), kind, null))
                .toList();
        return ask(desk, database, requests, (table, answer) -> {
            if (answer.rows() == 0) {
                out().println(table + ": equal to its SELECT");
                return 0;
            }
            out().println(table
                    + (repair ? ": repaired " : ": differs from its SELECT in ")
                    + Words.count(answer.rows(), "row")
                    + (answer.detail().isEmpty() ? "" : ", such as " + answer.detail()));
            return repair ? 0 : VerifyCommand.DIFFERENT;
        });
    }
}
