package io.shardline.cli;

import io.shardline.config.RulesException;
import io.shardline.local.LocalClusterException;
import java.io.UncheckedIOException;
import java.util.Objects;
import org.slf4j.bridge.SLF4JBridgeHandler;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.IVersionProvider;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.ParseResult;
import picocli.CommandLine.ScopeType;
import picocli.CommandLine.UnmatchedArgumentException;

/** Exits with 0 on success, 1 on a failure and 2 on a wrong command line. */
@Command(
        name = "shardline",
        description = "Makes many MySQL servers look like one.",
        subcommands = {
            ServeCommand.class,
            DemoCommand.class,
            RulesCommand.class,
            HashPasswordCommand.class,
            ReshardCommand.class,
            VerifyCommand.class,
            DerivedCommand.class
        },
        mixinStandardHelpOptions = true,
        versionProvider = Main.Version.class,
        sortOptions = false,
        sortSynopsis = false,
        usageHelpWidth = 110,
        scope = ScopeType.INHERIT)
public final class Main {
    private Main() {}

    public static void main(String[] arguments) {
        // gRPC and the JDK's HTTP server log through java.util.logging.
        SLF4JBridgeHandler.removeHandlersForRootLogger();
        SLF4JBridgeHandler.install();
        System.exit(commandLine().execute(arguments));
    }

    public static CommandLine commandLine() {
        return new CommandLine(new Main())
                .setParameterExceptionHandler(Main::reportUsage)
                .setExecutionExceptionHandler(Main::reportFailure);
    }

    private static int reportUsage(ParameterException mistake, String[] arguments) {
        CommandLine command = mistake.getCommandLine();
        if (arguments.length == 0) {
            command.usage(command.getErr());
            return ExitCode.USAGE;
        }
        // The message quotes arguments, among them URLs and made-up options that hold a password.
        String message = String.valueOf(mistake.getMessage())
                .replaceFirst("^Error: ", "")
                .replaceAll("(://[^:/@\\s]*:).*@", "$1(hidden)@")
                .replaceAll("('--[\\w-]*pass\\w*(=|', ')).*", "$1(hidden)'");
        command.getErr().println("shardline: " + message);
        UnmatchedArgumentException.printSuggestions(mistake, command.getErr());
        if (!command.getSubcommands().isEmpty()) {
            command.getErr().print(command.getHelp().commandList());
        }
        command.getErr().println("Try '" + command.getCommandSpec().qualifiedName() + " --help'.");
        return ExitCode.USAGE;
    }

    /** What the user can mend gets its message alone. Anything else is a bug, and keeps its stack trace. */
    private static int reportFailure(Exception failure, CommandLine command, ParseResult unused) throws Exception {
        if (failure instanceof RulesException
                || failure instanceof LocalClusterException
                || failure instanceof UncheckedIOException) {
            command.getErr().println("shardline: " + failure.getMessage());
            return ExitCode.SOFTWARE;
        }
        throw failure;
    }

    static final class Version implements IVersionProvider {
        @Override
        public String[] getVersion() {
            String packaged = Main.class.getPackage().getImplementationVersion();
            return new String[] {"shardline " + Objects.requireNonNullElse(packaged, "(not packaged)")};
        }
    }
}
