package io.shardline.it.random;

import com.google.common.base.Stopwatch;
import io.shardline.it.harness.Reply;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** What a run has sent and found. Thread-safe. */
final class Report {
    private static final Map<String, Pattern> FEATURES = features(
            "join: JOIN ",
            "outer join:(LEFT|RIGHT) JOIN",
            "subquery:(EXISTS|IN|ANY|ALL|[=<>,]|SELECT) \\(SELECT",
            "derived table:(FROM|JOIN) \\(+SELECT",
            "view:(FROM|JOIN) [vw]\\b",
            "CTE:^WITH ",
            "recursive CTE:^WITH RECURSIVE",
            "set operation: (UNION|EXCEPT|INTERSECT) ",
            "window: OVER ",
            "GROUP BY:GROUP BY",
            "HAVING:HAVING",
            "ROLLUP:ROLLUP",
            "LIMIT:LIMIT",
            "INSERT or REPLACE:^(INSERT|REPLACE)",
            "UPDATE:^UPDATE",
            "DELETE:^DELETE");

    private final Map<String, Integer> mix = new TreeMap<>();
    private final Map<String, Integer> differences = new TreeMap<>();
    private final Stopwatch watch = Stopwatch.createStarted();
    private int statements;
    private int effective;

    private static Map<String, Pattern> features(String... definitions) {
        return Stream.of(definitions)
                .map(definition -> definition.split(":", 2))
                .collect(Collectors.toMap(parts -> parts[0], parts -> Pattern.compile(parts[1])));
    }

    synchronized void count(Episode episode, Arena.Outcome outcome) {
        for (Exchange exchange : outcome.exchanges()) {
            if (exchange.step() instanceof Episode.Read || exchange.step() instanceof Episode.Write) {
                statements++;
                effective += hasEffect(exchange.wanted()) ? 1 : 0;
                note(exchange.step() instanceof Episode.Read ? "queries" : "writes");
                note("sent as " + episode.protocol());
                if (exchange.wanted() instanceof Reply.Failure failure) {
                    note("error " + failure.code());
                }
                FEATURES.forEach((name, pattern) -> {
                    if (pattern.matcher(exchange.step().sql()).find()) {
                        note("with " + name);
                    }
                });
            }
        }
        outcome.disagreement().ifPresent(settings -> note("the reference disagrees with itself"));
    }

    private static boolean hasEffect(Reply reply) {
        return (reply instanceof Reply.Rows rows && !rows.rows().isEmpty())
                || (reply instanceof Reply.Ok ok && ok.affectedRows() > 0);
    }

    synchronized void note(String what) {
        mix.merge(what, 1, Integer::sum);
    }

    /** Returns how many of its kind there have been. */
    synchronized int add(Difference difference) {
        return differences.merge(difference.kind(), 1, Integer::sum);
    }

    synchronized String progress() {
        return statements + " statements in " + watch;
    }

    synchronized double effectiveShare() {
        return (double) effective / statements;
    }

    @Override
    public synchronized String toString() {
        return "%s, of which %d gave or changed rows%nmix: %s%ndifferences:%s"
                .formatted(
                        progress(),
                        effective,
                        mix,
                        differences.isEmpty()
                                ? " none"
                                : differences.entrySet().stream()
                                        .map(entry -> "%n%6d %s".formatted(entry.getValue(), entry.getKey()))
                                        .collect(Collectors.joining()));
    }
}
