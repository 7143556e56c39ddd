package io.shardline.it.bench;

import io.shardline.it.tools.PackagedShardline;
import io.shardline.local.ChildProcess;
import io.shardline.local.DatabaseServer;
import io.shardline.local.Wait;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** A narrow table that goes from 4 shards to 8, step by step, through the packaged command. */
final class Reshard {
    private static final int ROWS = 5_000_000;
    private static final int ROWS_PER_CHANGE = 5;
    private static final int PLANTED = 10;
    private static final Duration PATIENCE = Duration.ofMinutes(10);

    private final Rig rig;
    private final int rows;
    private final String schemas;
    private final Path rules;
    private final Path next;
    private final Endpoint proxy;
    private double peakMegabytes;

    private Reshard(Rig rig, int rows) {
        this.rig = rig;
        this.rows = rows;
        this.schemas = "moved" + rows + "_";
        String four = Rig.rules("", Stream.of("narrow"))
                .replace("sharded_", schemas)
                .replace("  sharded:", "  " + database() + ":");
        String more = IntStream.range(4, 8)
                .mapToObj(shard -> "      s" + shard + ": {server: db, schema: " + schemas + shard + "}\n")
                .collect(Collectors.joining());
        this.rules = rig.scratch().write(schemas + "rules.yaml", four);
        this.next = rig.scratch()
                .write(
                        schemas + "next.yaml",
                        four.replace("    default-shard", more + "    default-shard")
                                .replace("[s0, s1, s2, s3]", "[s0, s1, s2, s3, s4, s5, s6, s7]"));
        this.proxy = rig.shardline(rules, rig.server().port()).in(database());
    }

    private String database() {
        return "moved" + rows;
    }

    static void run(Rig rig, Consumer<Finding> report) {
        int rows = Math.max(100 * PLANTED, rig.pace().rows(ROWS));
        double tenth = new Reshard(rig, rows / 10).measure(finding -> {});
        double whole = new Reshard(rig, rows).measure(report);
        report.accept(new Finding("Reshard: the runner's peak memory", "MB", whole)
                .beside("a tenth of the rows", tenth)
                .atMost(1.25));
    }

    /** Gives the most memory that any of the commands had. */
    private double measure(Consumer<Finding> report) {
        proxy.execute(
                "CREATE TABLE narrow (id BIGINT PRIMARY KEY, k INT NOT NULL, amount INT NOT NULL, note VARCHAR(20) NOT NULL)");
        proxy.source(Tables.inserts(
                rig, "narrow", rows, id -> id + "," + id % 1000 + "," + id % 9973 + ",'row " + id + "'"));

        String copied = reshard("copy", "--to", next.toString());
        report.accept(new Finding(
                        String.format(Locale.ROOT, "Reshard: copy %,d rows", rows), "rows/s", rate(copied, "Copied"))
                .atLeast(150_000));

        proxy.execute("UPDATE narrow SET amount = amount + 1 WHERE id % " + ROWS_PER_CHANGE + " = 0");
        report.accept(
                new Finding("Reshard: catch up", "changes/s", rate(reshard("copy"), "Caught up with")).atLeast(50_000));

        plantDifferences();
        String verified = reshard("verify");
        report.accept(
                new Finding("Reshard: verify by checksums", "rows/s", rate(verified, "Verified")).atLeast(400_000));
        double repaired = reshard("verify").contains("no difference")
                ? figure(verified, "(\\d+) differences? found and repaired")
                : 0;
        report.accept(new Finding("Reshard: planted differences repaired", "of " + PLANTED, repaired).atLeast(PLANTED));

        reshard("cutover", "--shift-time", "0");
        reshard("finish");
        proxy.execute("DROP TABLE narrow");
        Objects.requireNonNull(proxy.proxy()).close();
        return peakMegabytes;
    }

    /**
     * In the shadow of the last shard, which is the only table there. Changed rows are spared, since the next runner may
     * go on from a checkpoint before their change, and so mend them unasked.
     */
    private void plantDifferences() {
        DatabaseServer server = rig.server();
        String shadow = server.column(
                        "SELECT CONCAT(table_schema, '.`', table_name, '`') FROM information_schema.tables WHERE table_schema = '"
                                + schemas + "7'")
                .get(0);
        for (int planted = 0; planted < PLANTED; planted++) {
            String row = " WHERE id % " + ROWS_PER_CHANGE + " <> 0 AND id > " + (long) rows / PLANTED * planted
                    + " ORDER BY id LIMIT 1";
            server.execute(
                    planted % 2 == 0
                            ? "DELETE FROM " + shadow + row
                            : "UPDATE " + shadow + " SET note = CONCAT(note, ' ')" + row);
        }
    }

    private String reshard(String... arguments) {
        List<String> command = Stream.of(List.of("reshard"), List.of(arguments), List.of("--rules", rules.toString()))
                .flatMap(List::stream)
                .toList();
        try (ChildProcess runner = new ChildProcess(
                PackagedShardline.command(command),
                Rig.environment(rig.server().port()),
                rig.scratch().resolve("reshard-" + System.nanoTime() + ".log"),
                0)) {
            Wait.until("the runner has ended", PATIENCE, () -> {
                peakMegabytes = Math.max(peakMegabytes, Memory.peakMegabytes(runner.pid()));
                return !runner.running();
            });
            if (runner.exitStatus() != 0) {
                throw new IllegalStateException("reshard " + arguments[0] + " failed:\n" + runner.output());
            }
            return runner.output();
        }
    }

    /** As the command reports it for a step, so without the start of its JVM. */
    private static double rate(String output, String step) {
        return figure(output, step + " .*?\\(([\\d,]+)/s\\)");
    }

    private static double figure(String output, String pattern) {
        Matcher found = Pattern.compile(pattern).matcher(output);
        if (!found.find()) {
            throw new IllegalStateException("no " + pattern + " in:\n" + output);
        }
        return Double.parseDouble(found.group(1).replace(",", ""));
    }
}
