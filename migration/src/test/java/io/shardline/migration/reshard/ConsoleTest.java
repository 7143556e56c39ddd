package io.shardline.migration.reshard;

import static org.assertj.core.api.Assertions.assertThat;

import io.shardline.catalog.move.Progress;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.time.Duration;
import org.junit.jupiter.api.Test;

class ConsoleTest {
    private final StringWriter text = new StringWriter();

    @Test
    void progressHasRowsRateLagAndTimeLeft() {
        Progress progress = new Progress(1_250_000, 5_000_000, 20_000, Duration.ofMillis(40), Duration.ofSeconds(187));

        assertThat(Console.describe(progress))
                .isEqualTo("1,250,000 of about 5,000,000 rows (25%), 20,000 rows/s, lag 40 ms, 3 min 7 s left");
        assertThat(Console.describe(Progress.NONE)).isEqualTo("0 rows, 0 rows/s");
    }

    @Test
    void aTerminalKeepsOneLineOfProgressBelowTheSteps() {
        Console console = new Console(new PrintWriter(text), true, "");

        console.progress("1 row");
        console.progress("2 rows");
        console.say("Copied");

        assertThat(text.toString())
                .contains("1 row", "2 rows")
                .endsWith("\r\u001b[KCopied\n")
                .containsOnlyOnce("\n");
    }

    @Test
    void aPipeGetsNoControlCharacters() {
        Console console = new Console(new PrintWriter(text), false, "");

        console.progress("1 row");
        console.say("the key \u001b[2J");

        assertThat(text.toString()).endsWith("the key \\u001B[2J\n").doesNotContain("\u001b", "\r");
    }
}
