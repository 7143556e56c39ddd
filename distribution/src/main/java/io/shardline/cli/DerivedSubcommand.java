package io.shardline.cli;

import io.shardline.config.DatabaseRule;
import io.shardline.config.DerivedRule;
import io.shardline.config.Rules;
import io.shardline.config.RulesEditor;
import io.shardline.config.RulesException;
import io.shardline.migration.derived.Answer;
import io.shardline.migration.derived.Desk;
import io.shardline.migration.derived.Request;
import io.shardline.migration.verify.report.Words;
import java.io.PrintWriter;
import java.io.UncheckedIOException;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.function.ToIntBiFunction;
import java.util.stream.Stream;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

/** What the commands on derived tables share: which tables they are about, and how they fail. */
abstract class DerivedSubcommand implements Callable<Integer> {
    @Spec
    private CommandSpec command = CommandSpec.create();

    @Parameters(
            paramLabel = "TABLE",
            description = "Only these derived tables, as NAME or DATABASE.NAME (default: all).")
    private List<String> named = new ArrayList<>();

    @Option(names = "--table", split = ",", paramLabel = "T", description = "The same as TABLE.")
    private List<String> tables = new ArrayList<>();

    @Mixin
    private RulesSource source = new RulesSource();

    /** Gives the exit code for some derived tables of one database. */
    abstract int run(Desk desk, DatabaseRule database, List<DerivedRule> chosen)
            throws SQLException, InterruptedException;

    @Override
    public Integer call() throws InterruptedException {
        try (RulesEditor editor = source.editor()) {
            Rules rules = editor.inForce().parse(System.getenv());
            Map<DatabaseRule, List<DerivedRule>> chosen = choose(rules);
            if (chosen.isEmpty()) {
                out().println("The rules have no derived table.");
            }
            int code = 0;
            for (Map.Entry<DatabaseRule, List<DerivedRule>> each : chosen.entrySet()) {
                try (Desk desk = new Desk(rules, each.getKey())) {
                    code = Math.max(code, run(desk, each.getKey(), each.getValue()));
                }
            }
            return code;
        } catch (RulesException | SQLException | UncheckedIOException e) {
            complain(String.valueOf(e.getMessage()));
            return VerifyCommand.ERROR;
        }
    }

    private Map<DatabaseRule, List<DerivedRule>> choose(Rules rules) {
        List<String> wanted = Stream.concat(named.stream(), tables.stream()).toList();
        Set<String> unknown = new LinkedHashSet<>(wanted);
        List<String> all = new ArrayList<>();
        Map<DatabaseRule, List<DerivedRule>> chosen = new LinkedHashMap<>();
        for (DatabaseRule database : rules.databases().values()) {
            for (DerivedRule table : database.derived().values()) {
                List<String> names = List.of(table.name(), database.name() + "." + table.name());
                all.add(names.get(1));
                names.forEach(unknown::remove);
                if (wanted.isEmpty() || names.stream().anyMatch(wanted::contains)) {
                    chosen.computeIfAbsent(database, first -> new ArrayList<>()).add(table);
                }
            }
        }
        if (!unknown.isEmpty()) {
            throw new RulesException("'" + unknown.iterator().next() + "' is not a derived table; the rules have "
                    + (all.isEmpty() ? "none" : String.join(", ", all)));
        }
        return chosen;
    }

    /**
     * Has the maintainer work on each table, and gives the worst exit code.
     *
     * @param report prints the outcome for a table, by its full name, and gives its exit code
     */
    int ask(Desk desk, DatabaseRule database, List<Request> requests, ToIntBiFunction<String, Answer> report)
            throws SQLException, InterruptedException {
        List<Integer> codes = new ArrayList<>();
        desk.ask(requests, (request, answer) -> {
            String name = database.name() + "." + request.table();
            if (!answer.succeeded()) {
                complain(name + ": " + answer.detail());
            }
            codes.add(answer.succeeded() ? report.applyAsInt(name, answer) : VerifyCommand.ERROR);
        });
        return Collections.max(codes);
    }

    PrintWriter out() {
        return command.commandLine().getOut();
    }

    private void complain(String message) {
        command.commandLine().getErr().println(Words.visible("shardline: " + message));
    }

    ParameterException mistake(String message) {
        return new ParameterException(command.commandLine(), message);
    }
}
