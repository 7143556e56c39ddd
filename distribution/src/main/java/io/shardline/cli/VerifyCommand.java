package io.shardline.cli;

import io.shardline.config.Rules;
import io.shardline.config.RulesDocument;
import io.shardline.config.RulesEditor;
import io.shardline.config.RulesException;
import io.shardline.migration.verify.Options;
import io.shardline.migration.verify.Repair;
import io.shardline.migration.verify.report.Report;
import io.shardline.migration.verify.report.Words;
import io.shardline.migration.verify.run.DatabaseUrl;
import io.shardline.migration.verify.run.Origin;
import io.shardline.migration.verify.run.Request;
import io.shardline.migration.verify.run.Run;
import io.shardline.migration.verify.run.VerifyException;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Spec;

@Command(
        name = "verify",
        customSynopsis = {
            "shardline verify --source URL --target URL [--table T] [--level LEVEL] [--repair] [OPTIONS]",
            "       shardline verify " + RulesSource.SYNOPSIS + " [--source URL | --target URL] [OPTIONS]"
        },
        description = {
            "Compares the rows of two databases, and can repair the target.",
            "The rules stand for the side that is left out. Alone, they are checked against themselves: broadcast copies,"
                    + " global indexes, and where each row lies.",
            "Exits with 0 when equal (or repaired and rechecked), 1 on differences and 2 on errors."
        },
        exitCodeOnExecutionException = VerifyCommand.ERROR)
final class VerifyCommand implements Callable<Integer> {
    static final int ERROR = 2;

    static final int DIFFERENT = 1;
    private static final String RULES_FILE = "rules:";

    @Spec
    private CommandSpec command = CommandSpec.create();

    @Option(
            names = "--source",
            paramLabel = "URL",
            description = "mysql://user:password@host:port/db, or rules:FILE. A missing password is taken from"
                    + " $$SHARDLINE_SOURCE_PASSWORD or $$MYSQL_PWD.")
    private @Nullable String source;

    @Option(names = "--target", paramLabel = "URL", description = "Likewise, with $$SHARDLINE_TARGET_PASSWORD.")
    private @Nullable String target;

    @Option(names = "--table", split = ",", paramLabel = "T", description = "Only these tables (default: all).")
    private List<String> tables = new ArrayList<>();

    @Option(names = "--repair", description = "Make the target's rows equal to the source's, and check again.")
    private boolean repair;

    @Option(
            names = "--dry-run",
            description = "Print the repair's SQL and run none. The report goes to standard error.")
    private boolean dryRun;

    @Mixin
    private VerifyMethod method = new VerifyMethod();

    @Option(names = "--ignore-column", split = ",", paramLabel = "[T.]COLUMN", description = "Leave these columns out.")
    private List<String> ignored = new ArrayList<>();

    @Option(
            names = "--rule",
            paramLabel = "[T:]CONDITION",
            description = "SQL that every row must meet, as in 'amount > 0'.")
    private List<String> conditions = new ArrayList<>();

    @Option(
            names = "--format",
            paramLabel = "FORMAT",
            converter = FormatName.class,
            description = "Of the printed report: text (default), json or html.")
    private Report.Format format = Report.Format.TEXT;

    @Option(
            names = "--report",
            paramLabel = "FILE",
            description = "Also write the report to this .txt, .json or .html file.")
    private List<Path> files = new ArrayList<>();

    @Option(names = "--database", paramLabel = "NAME", description = "The logical database, if the rules have several.")
    private @Nullable String database;

    @Mixin
    private RulesSource rules = new RulesSource();

    @Override
    public Integer call() throws InterruptedException {
        PrintWriter out = command.commandLine().getOut();
        PrintWriter err = command.commandLine().getErr();
        try {
            files.forEach(this::requireWritable);
            Report report = Run.of(request(out), err::println);
            PrintWriter printed = dryRun ? err : out;
            printed.print(report.render(format));
            printed.flush();
            files.forEach(file -> write(file, report));
            report.outcomes().stream()
                    .filter(outcome -> outcome.error() != null)
                    .forEach(outcome ->
                            err.println(Words.visible("shardline: " + outcome.subject() + ": " + outcome.error())));
            if (out.checkError()) {
                throw new VerifyException("Cannot write to standard output");
            }
            return switch (report.status()) {
                case EQUAL, REPAIRED -> 0;
                case DIFFERENT -> DIFFERENT;
                case FAILED -> ERROR;
            };
        } catch (VerifyException | RulesException | SQLException | UncheckedIOException e) {
            err.println("shardline: " + e.getMessage());
            return ERROR;
        }
    }

    private Request request(PrintWriter out) {
        if (rules.isGiven() ? source != null && target != null : source == null || target == null) {
            throw mistake("give --source and --target, or the rules in place of one or both");
        }
        boolean alone = source == null && target == null;
        if (alone && !(ignored.isEmpty() && conditions.isEmpty())) {
            throw mistake("--ignore-column and --rule need a --source or a --target");
        }
        Repair wanted = repair ? Repair.APPLY : Repair.NONE;
        Options options = method.options();
        Origin from = alone ? null : origin(source, "source");
        Origin to = origin(target, "target");
        if (database != null && from instanceof DatabaseUrl && to instanceof DatabaseUrl) {
            throw mistake("--database chooses among the rules' databases; a URL names its own");
        }
        return new Request(from, to, tables, ignored, conditions, options, dryRun ? new Repair.DryRun(out) : wanted);
    }

    private Origin origin(@Nullable String text, String side) {
        if (text == null) {
            try (RulesEditor editor = rules.editor()) {
                return new Origin.Layout(editor.inForce().parse(System.getenv()), rules.arguments(), database);
            }
        }
        if (!text.startsWith(RULES_FILE)) {
            return DatabaseUrl.parse(text, side, System.getenv());
        }
        Rules read =
                RulesDocument.read(Path.of(text.substring(RULES_FILE.length()))).parse(System.getenv());
        return new Origin.Layout(read, text, database);
    }

    /** Found out before the work, not after it. */
    private void requireWritable(Path file) {
        formatOf(file);
        Path folder = file.toAbsolutePath().resolveSibling(".");
        if (Files.isDirectory(file) || !Files.isWritable(Files.exists(file) ? file : folder)) {
            throw new VerifyException("Cannot write the report " + file + ": no such directory, or no permission");
        }
    }

    private Report.Format formatOf(Path file) {
        return switch (file.toString().toLowerCase(Locale.ROOT).replaceFirst(".*\\.", "")) {
            case "txt" -> Report.Format.TEXT;
            case "json" -> Report.Format.JSON;
            case "html", "htm" -> Report.Format.HTML;
            default -> throw mistake("the name of a --report must end in .txt, .json or .html");
        };
    }

    private void write(Path file, Report report) {
        try {
            Files.writeString(file, report.render(formatOf(file)));
        } catch (IOException e) {
            throw new UncheckedIOException("Cannot write the report " + file + ": " + e.getMessage(), e);
        }
    }

    private ParameterException mistake(String message) {
        return new ParameterException(command.commandLine(), message);
    }

    static final class FormatName extends VerifyMethod.Name<Report.Format> {
        FormatName() {
            super(Report.Format.values());
        }
    }
}
