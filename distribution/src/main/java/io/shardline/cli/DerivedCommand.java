package io.shardline.cli;

import picocli.CommandLine.Command;

@Command(
        name = "derived",
        description = "Lists, refreshes and verifies the derived tables.",
        subcommands = {DerivedListCommand.class, DerivedRefreshCommand.class, DerivedVerifyCommand.class})
final class DerivedCommand {}
