package io.shardline.cli;

import io.shardline.config.RulesDocument;
import io.shardline.config.RulesEditor;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Parameters;

@Command(
        name = "show",
        customSynopsis = "shardline rules show [VERSION] " + RulesSource.SYNOPSIS + " [OPTIONS]",
        description = "Prints the rules as YAML, without passwords or comments.")
final class RulesShowCommand extends RulesSubcommand {
    @Parameters(
            arity = "0..1",
            paramLabel = "VERSION",
            description = "From 'rules history'. By default, the rules in force.")
    private @Nullable Long version;

    @Override
    public Integer call() {
        try (RulesEditor editor = source.editor()) {
            RulesDocument.Text text = version != null ? editor.version(version) : editor.inForce();
            String yaml = Named.version(text).view().yaml();
            out().printf("# Version %d of %s%n%s", text.version(), editor.location(), yaml);
            if (version == null && !editor.stored().equals(text)) {
                err().println("shardline: " + editor.location()
                        + " has been edited since, and no proxy runs the edit; see 'shardline rules history'");
            }
        }
        return ExitCode.OK;
    }
}
