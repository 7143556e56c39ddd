package io.shardline.cli;

import io.shardline.config.RulesEditor;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Parameters;

@Command(
        name = "diff",
        customSynopsis = {
            "shardline rules diff [[OLD] NEW] " + RulesSource.SYNOPSIS + " [OPTIONS]",
            "       shardline rules diff OLD_FILE NEW_FILE"
        },
        description = {
            "Shows what differs between two sets of rules, each a file or a version, without passwords.",
            "A lone file is compared with the rules in force, and a lone version with the one before it. With neither,"
                    + " it shows the last edit."
        })
final class RulesDiffCommand extends RulesSubcommand {
    @Parameters(arity = "0..2", paramLabel = "FILE|VERSION", description = "OLD and NEW, or only NEW.")
    private List<String> operands = new ArrayList<>();

    @Override
    public Integer call() {
        if (operands.size() == 2 && operands.stream().noneMatch(RulesDiffCommand::isVersion)) {
            RulesEdit.printChanges(out(), Named.file(Path.of(operands.get(0))), Named.file(Path.of(operands.get(1))));
            return ExitCode.OK;
        }
        try (RulesEditor editor = source.editor()) {
            if (operands.size() == 2) {
                RulesEdit.printChanges(out(), named(editor, operands.get(0)), named(editor, operands.get(1)));
            } else if (operands.size() == 1 && !isVersion(operands.get(0))) {
                RulesEdit.printChanges(
                        out(), editor.findInForce().map(Named::version).orElse(null), named(editor, operands.get(0)));
            } else {
                Named after = operands.isEmpty() ? Named.version(editor.stored()) : named(editor, operands.get(0));
                RulesEdit.printChanges(
                        out(),
                        editor.predecessor(after.document()).map(Named::version).orElse(null),
                        after);
            }
        }
        return ExitCode.OK;
    }

    private static boolean isVersion(String operand) {
        return operand.matches("\\d{1,18}");
    }

    private static Named named(RulesEditor editor, String operand) {
        return isVersion(operand)
                ? Named.version(editor.version(Long.parseLong(operand)))
                : Named.file(Path.of(operand));
    }
}
