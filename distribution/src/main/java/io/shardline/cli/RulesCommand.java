package io.shardline.cli;

import io.shardline.config.FileRulesStore;
import io.shardline.config.Rules;
import io.shardline.config.RulesStore;
import java.nio.file.Path;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

@Command(name = "rules", description = "Works with rules documents.")
final class RulesCommand {
    @Command(
            name = "check",
            description = {
                "Checks a rules file without contacting any server.",
                "The variables that it names must be set. Whether the rules fit the existing tables and rows is"
                        + " checked by the proxy that loads them."
            })
    void check(@Parameters(paramLabel = "FILE", description = "The rules, in YAML.") Path file) {
        Rules rules;
        try (RulesStore store = new FileRulesStore(file)) {
            rules = store.read().parse(System.getenv());
        }
        int tables = rules.databases().values().stream()
                .mapToInt(database -> database.tables().size())
                .sum();
        System.out.printf(
                "%s is valid (users: %d, servers: %d, databases: %d, listed tables: %d)%n",
                file,
                rules.users().size(),
                rules.servers().size(),
                rules.databases().size(),
                tables);
    }
}
