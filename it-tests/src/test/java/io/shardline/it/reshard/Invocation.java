package io.shardline.it.reshard;

import static org.assertj.core.api.Assertions.assertThat;

import io.shardline.cli.Main;
import io.shardline.it.tools.PackagedShardline;
import io.shardline.local.ChildProcess;
import io.shardline.local.Wait;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.BooleanSupplier;
import java.util.function.IntSupplier;
import java.util.function.Supplier;

/** A command that is running or has ended. Its output has both streams. */
record Invocation(Supplier<String> output, BooleanSupplier running, IntSupplier status) {
    /** Saves the second or two that a JVM takes to start. Its rules can name no variable. */
    static Invocation inThisJvm(List<String> arguments) {
        StringWriter text = new StringWriter();
        PrintWriter out = new PrintWriter(text, true);
        CompletableFuture<Integer> status = CompletableFuture.supplyAsync(
                () -> Main.commandLine().setOut(out).setErr(out).execute(arguments.toArray(String[]::new)),
                task -> new Thread(task).start());
        return new Invocation(text::toString, () -> !status.isDone(), status::join);
    }

    static ChildProcess spawn(List<String> arguments, Map<String, String> environment, Path log) {
        return new ChildProcess(PackagedShardline.command(arguments), environment, log, 0);
    }

    static Invocation of(ChildProcess process) {
        return new Invocation(process::output, process::running, process::exitStatus);
    }

    /** Waits for its end, and gives its output. */
    String succeeds() {
        return exitsWith(0);
    }

    String fails() {
        return exitsWith(1);
    }

    String exitsWith(int expected) {
        Wait.until("the command has ended", Site.PATIENCE, () -> !running.getAsBoolean());
        assertThat(status.getAsInt()).as("the status after%n%s", output.get()).isEqualTo(expected);
        return output.get();
    }

    void awaitOutput(String text) {
        Wait.until("the command prints " + text, Site.PATIENCE, () -> {
            boolean ended = !running.getAsBoolean();
            if (ended) {
                assertThat(output.get()).contains(text);
            }
            return output.get().contains(text);
        });
    }
}
