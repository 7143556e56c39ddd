package io.shardline.cli;

import io.shardline.config.RulesDocument;
import io.shardline.config.RulesEditor;
import io.shardline.config.RulesException;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

@Command(
        name = "rollback",
        customSynopsis = "shardline rules rollback [VERSION] " + RulesSource.SYNOPSIS + " [OPTIONS]",
        description = "Applies an earlier version again, passwords included, with all the checks of 'apply'.")
final class RulesRollbackCommand extends RulesSubcommand {
    @Parameters(
            arity = "0..1",
            paramLabel = "VERSION",
            description = "From 'rules history'. By default, the last good rules before the stored ones.")
    private @Nullable Long version;

    @Mixin
    private RulesWriteOptions options = new RulesWriteOptions();

    @Override
    public Integer call() throws InterruptedException {
        try (RulesEditor editor = source.editor()) {
            RulesEdit edit = new RulesEdit(editor, out(), err());
            RulesDocument.Text target = version != null
                    ? editor.version(version)
                    : editor.predecessor(edit.stored())
                            .orElseThrow(
                                    () -> new RulesException(editor.location() + " has no earlier rules on record"));
            out().println("Rolling back to version " + target.version() + ".");
            return edit.run(
                    Named.version(target),
                    options,
                    "rules rollback to " + target.version(),
                    "To undo a resharding:\n  shardline reshard rollback " + source.arguments());
        }
    }
}
