package io.shardline.cli;

import io.shardline.config.Rules;
import io.shardline.config.RulesDocument;
import io.shardline.config.RulesException;
import io.shardline.config.RulesView;
import java.io.PrintWriter;
import java.nio.file.Path;
import java.util.concurrent.Callable;
import java.util.function.Supplier;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Spec;

/** What the subcommands of {@code rules} share. */
abstract class RulesSubcommand implements Callable<Integer> {
    @Spec
    private CommandSpec command = CommandSpec.create();

    @Mixin
    RulesSource source = new RulesSource();

    /** A document, with the name that messages give it. */
    record Named(String name, RulesDocument document) {
        static Named file(Path file) {
            return new Named(file.toString(), RulesDocument.read(file).text());
        }

        static Named version(RulesDocument document) {
            return new Named("version " + document.version(), document);
        }

        RulesView view() {
            return naming(() -> RulesView.of(document, System.getenv()));
        }

        Rules parse() {
            return naming(() -> document.parse(System.getenv()));
        }

        private <T> T naming(Supplier<T> reading) {
            try {
                return reading.get();
            } catch (RulesException e) {
                throw new RulesException(name + ": " + e.getMessage(), e);
            }
        }
    }

    PrintWriter out() {
        return command.commandLine().getOut();
    }

    PrintWriter err() {
        return command.commandLine().getErr();
    }

    ParameterException mistake(String message) {
        return new ParameterException(command.commandLine(), message);
    }
}
