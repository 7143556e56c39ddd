package io.shardline.cli;

import io.shardline.config.RulesEditor;
import java.nio.file.Path;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

@Command(
        name = "apply",
        customSynopsis = "shardline rules apply FILE " + RulesSource.SYNOPSIS + " [OPTIONS]",
        description = {
            "Checks a rules file against the live servers, shows what changes, stores it unless another edit came"
                    + " first, and waits until every proxy runs it.",
            "The variables that it names must be set as they are for the proxies."
        })
final class RulesApplyCommand extends RulesSubcommand {
    @Parameters(paramLabel = "FILE", description = "The new rules, in YAML.")
    private Path file = Path.of("");

    @Mixin
    private RulesWriteOptions options = new RulesWriteOptions();

    @Override
    public Integer call() throws InterruptedException {
        try (RulesEditor editor = source.editor()) {
            Named rules = Named.file(file);
            return new RulesEdit(editor, out(), err()).run(rules, options, "rules apply", reshard(source, file));
        }
    }

    static String reshard(RulesSource source, Path file) {
        return "To move the rows while the application runs:\n  shardline reshard run " + source.arguments() + " --to "
                + RulesSource.shellWord(file.toString());
    }
}
