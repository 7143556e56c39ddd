package io.shardline.local;

import java.io.File;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Finds installed programs, and runs those that end by themselves. */
public final class Programs {
    /** Distributions keep servers here, off an ordinary user's PATH. */
    private static final List<String> SERVER_DIRECTORIES = List.of("/usr/local/sbin", "/usr/sbin", "/usr/libexec");

    private Programs() {}

    static Optional<Path> find(String name) {
        Stream<String> path = Pattern.compile(File.pathSeparator)
                .splitAsStream(System.getenv().getOrDefault("PATH", ""));
        return Stream.concat(path, SERVER_DIRECTORIES.stream())
                .map(directory -> Path.of(directory, name).toAbsolutePath())
                .filter(Programs::isProgram)
                .findFirst();
    }

    static boolean isProgram(Path file) {
        return Files.isRegularFile(file) && Files.isExecutable(file);
    }

    public static String require(String name, String debianPackage) {
        return find(name).orElseThrow(() -> missing(name, debianPackage)).toString();
    }

    static LocalClusterException missing(String name, String debianPackage) {
        return new LocalClusterException(
                name + " is not installed; on Debian or Ubuntu run: sudo apt-get install " + debianPackage);
    }

    /** Runs the command to its end and returns all that it printed, or throws with that text if it fails. */
    public static String run(List<String> command) {
        try {
            Process process =
                    new ProcessBuilder(command).redirectErrorStream(true).start();
            process.getOutputStream().close();
            String output = new String(process.getInputStream().readAllBytes(), StandardCharsets.UTF_8);
            int status = process.onExit().join().exitValue();
            if (status != 0) {
                throw new LocalClusterException(command.get(0) + " exited with status " + status + ":\n" + output);
            }
            return output;
        } catch (IOException e) {
            throw new LocalClusterException("cannot run " + command.get(0), e);
        }
    }
}
