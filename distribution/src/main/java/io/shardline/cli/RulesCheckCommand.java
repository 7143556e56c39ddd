package io.shardline.cli;

import io.shardline.config.Rules;
import io.shardline.config.RulesEditor;
import io.shardline.routing.derived.DerivedRules;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Parameters;

@Command(
        name = "check",
        customSynopsis = {"shardline rules check FILE", "       shardline rules check [FILE] " + RulesSource.SYNOPSIS},
        description = {
            "Checks a rules file, or else the stored rules, and changes nothing. The variables that they name must be set.",
            "It contacts no server, unless it has both FILE and the proxies' rules: then it is 'apply --dry-run'."
        })
final class RulesCheckCommand extends RulesSubcommand {
    @Parameters(arity = "0..1", paramLabel = "FILE", description = "The rules, in YAML.")
    private @Nullable Path file;

    @Override
    public Integer call() {
        if (!source.isGiven()) {
            if (file == null) {
                throw mistake("name the FILE to check");
            }
            check(Named.file(file));
            return ExitCode.OK;
        }
        try (RulesEditor editor = source.editor()) {
            if (file == null) {
                check(new Named(editor.location(), editor.stored()));
            } else {
                Named rules = Named.file(file);
                new RulesEdit(editor, out(), err()).rehearse(rules, RulesApplyCommand.reshard(source, file));
                check(rules);
            }
        }
        return ExitCode.OK;
    }

    private void check(Named document) {
        Rules rules = document.parse();
        DerivedRules.check(rules);
        int tables = rules.databases().values().stream()
                .mapToInt(database -> database.tables().size())
                .sum();
        out().printf(
                        "%s is valid (users: %d, servers: %d, databases: %d, listed tables: %d)%n",
                        document.name(),
                        rules.users().size(),
                        rules.servers().size(),
                        rules.databases().size(),
                        tables);
    }
}
