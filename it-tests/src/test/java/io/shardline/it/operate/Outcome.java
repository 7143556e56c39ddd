package io.shardline.it.operate;

import static org.assertj.core.api.Assertions.assertThat;

import io.shardline.cli.Main;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.util.List;

/** The exit status of a command run in this JVM, and all that it printed. */
record Outcome(int status, String text) {
    static Outcome of(List<String> arguments) {
        StringWriter text = new StringWriter();
        PrintWriter writer = new PrintWriter(text, true);
        int status = Main.commandLine().setOut(writer).setErr(writer).execute(arguments.toArray(String[]::new));
        return new Outcome(status, text.toString());
    }

    String succeeded() {
        assertThat(status).as(text).isZero();
        return text;
    }

    String failed() {
        assertThat(status).as(text).isOne();
        assertThat(text).doesNotContain("\tat ");
        return text;
    }
}
