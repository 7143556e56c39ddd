package io.shardline.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.shardline.config.Password;
import io.shardline.config.Secret;
import java.io.BufferedReader;
import java.io.Console;
import java.io.IOException;
import java.io.InputStreamReader;
import java.util.Objects;
import java.util.concurrent.Callable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;

@Command(
        name = "hash-password",
        description = "Reads a password from the terminal or from standard input, and prints a hash for a user's"
                + " 'password' in the rules.")
final class HashPasswordCommand implements Callable<Integer> {
    @Option(
            names = "--salted",
            description = "Print the salted, slow hash of caching_sha2_password, not that of mysql_native_password.")
    private boolean salted;

    @Override
    public Integer call() throws IOException {
        byte[] password = read().getBytes(UTF_8);
        if (password.length == 0 || password.length > Password.SaltedHash.MAX_PASSWORD_BYTES) {
            throw new ParameterException(
                    new CommandLine(this),
                    "the password must have 1 to " + Password.SaltedHash.MAX_PASSWORD_BYTES + " bytes");
        }
        Secret hash = salted
                ? Password.SaltedHash.of(password).text()
                : Password.NativeHash.of(password).text();
        System.out.println(hash.value());
        return ExitCode.OK;
    }

    @SuppressWarnings("SystemConsoleNull") // Where a JDK has a console for a pipe too, that reads the pipe.
    private static String read() throws IOException {
        Console terminal = System.console();
        if (terminal == null) {
            return Objects.requireNonNullElse(
                    new BufferedReader(new InputStreamReader(System.in, UTF_8)).readLine(), "");
        }
        System.err.print("Password: ");
        return new String(Objects.requireNonNullElse(terminal.readPassword(), new char[0]));
    }
}
