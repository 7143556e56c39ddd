package io.shardline.migration.reshard;

import io.shardline.catalog.move.Progress;
import io.shardline.migration.verify.report.Words;
import java.io.PrintWriter;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;

/** What a runner prints. On a terminal its progress is one line that is rewritten; elsewhere, a line now and then. */
public final class Console {
    private static final long PLAIN_INTERVAL_NANOS = Duration.ofSeconds(2).toNanos();
    private static final String ERASE_LINE = "\r\u001b[K";

    /** Clips a line that is too long, since a wrapped one cannot be rewritten. */
    private static final String CLIPPED = "\u001b[?7l%s\u001b[?7h";

    private final PrintWriter out;
    private final boolean terminal;
    private final String store;
    private long lastPrinted = System.nanoTime();
    private String lastProgress = "";

    /** @param store the options that name the rules' store, for commands that the user is told to run */
    public Console(PrintWriter out, boolean terminal, String store) {
        this.out = out;
        this.terminal = terminal;
        this.store = store;
    }

    void say(String text) {
        clear();
        text.lines().map(Words::visible).forEach(out::println);
        out.flush();
        lastPrinted = System.nanoTime();
    }

    void progress(String text) {
        if (terminal) {
            out.print(ERASE_LINE + CLIPPED.formatted("  " + Words.visible(text)));
            out.flush();
            lastProgress = text;
        } else if (System.nanoTime() - lastPrinted >= PLAIN_INTERVAL_NANOS && !text.equals(lastProgress)) {
            say("  " + text);
            lastProgress = text;
        }
    }

    /** Takes the progress off a terminal. */
    void clear() {
        if (terminal && !lastProgress.isEmpty()) {
            out.print(ERASE_LINE);
            out.flush();
        }
        lastProgress = "";
    }

    /** A subcommand as the user can paste it. */
    String command(String name) {
        return "shardline reshard " + name + " " + store;
    }

    static String describe(Progress progress) {
        List<String> parts = new ArrayList<>();
        if (progress.rows() < progress.totalRows()) {
            parts.add("%s of about %s (%d%%)"
                    .formatted(
                            Words.number(progress.rows()),
                            Words.count(progress.totalRows(), "row"),
                            100 * progress.rows() / progress.totalRows()));
        } else {
            parts.add(Words.count(progress.rows(), "row"));
        }
        parts.add(Words.number(progress.rowsPerSecond()) + " rows/s");
        if (progress.lag() != null) {
            parts.add("lag " + time(progress.lag()));
        }
        if (progress.timeLeft() != null) {
            parts.add(time(progress.timeLeft()) + " left");
        }
        return String.join(", ", parts);
    }

    /** Such as {@code 1,000 rows in 2.0 s (500/s)}. */
    static String tally(long count, String noun, long startedNanos) {
        return Words.count(count, noun) + " in " + time(Duration.ofNanos(System.nanoTime() - startedNanos)) + " ("
                + Words.number(rate(count, startedNanos)) + "/s)";
    }

    static long rate(long count, long startedNanos) {
        return (long) (count * 1e9 / Math.max(1, System.nanoTime() - startedNanos));
    }

    static String time(Duration time) {
        if (time.toSeconds() == 0) {
            return time.toMillis() + " ms";
        }
        if (time.toSeconds() < 100) {
            return String.format(Locale.ROOT, "%.1f s", time.toMillis() / 1000.0);
        }
        return time.toHours() == 0
                ? time.toMinutes() + " min " + time.toSecondsPart() + " s"
                : time.toHours() + " h " + time.toMinutesPart() + " min";
    }

    static String bytes(long count) {
        List<String> units = List.of("KB", "MB", "GB", "TB");
        double size = count / 1024.0;
        int unit = 0;
        for (; size >= 1024 && unit < units.size() - 1; unit++) {
            size /= 1024;
        }
        return String.format(Locale.ROOT, "%.1f %s", size, units.get(unit));
    }
}
