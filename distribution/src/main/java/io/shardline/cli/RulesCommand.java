package io.shardline.cli;

import picocli.CommandLine.Command;

@Command(
        name = "rules",
        description = "Checks, applies, shows, compares and rolls back the rules.",
        subcommands = {
            RulesCheckCommand.class,
            RulesApplyCommand.class,
            RulesShowCommand.class,
            RulesDiffCommand.class,
            RulesHistoryCommand.class,
            RulesRollbackCommand.class
        })
final class RulesCommand {}
