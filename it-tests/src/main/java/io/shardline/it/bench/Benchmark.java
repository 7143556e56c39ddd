package io.shardline.it.bench;

import io.shardline.local.DatabaseServer;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Parameters;

/** Measures Shardline beside its yardsticks, and prints a Markdown table. */
@Command(
        name = "./dev bench",
        description = "Measures Shardline on 4 shards of one server, beside HAProxy, ShardingSphere and no proxy.",
        showDefaultValues = true,
        sortOptions = false)
public final class Benchmark implements Callable<Integer> {
    @Parameters(paramLabel = "WORK", description = "Any of: ${COMPLETION-CANDIDATES}.")
    private List<Work> works = List.of(Work.POINT);

    @Option(names = "--all", description = "Measure every work.")
    private boolean all;

    @Option(names = "--scale", paramLabel = "FACTOR", description = "Multiplies the size of every table.")
    private double scale = 1;

    @Option(names = "--warmup", paramLabel = "SECONDS", description = "The most uncounted load before a comparison.")
    private int warmupSeconds = 30;

    @Option(names = "--rounds", paramLabel = "N", description = "Measurements of each endpoint; the median is printed.")
    private int rounds = 3;

    @Option(names = "--seconds", paramLabel = "N", description = "The length of one measurement.")
    private int seconds = 2;

    @Option(names = "--chart", paramLabel = "FILE", description = "Also draw the findings that have a target, as SVG.")
    private @Nullable Path chart;

    @Option(
            names = {"-h", "--help"},
            usageHelp = true,
            description = "Show this help.")
    boolean help;

    private Benchmark() {}

    public static void main(String[] arguments) {
        System.exit(new CommandLine(new Benchmark()).execute(arguments));
    }

    @Override
    public Integer call() throws IOException, SQLException {
        // To sysbench, 0 seconds means for ever.
        if (scale <= 0 || rounds < 1 || seconds < 1) {
            throw new ParameterException(new CommandLine(this), "--scale, --rounds and --seconds must be above 0");
        }
        List<Finding> findings = new ArrayList<>();
        try (Rig rig = new Rig(new Pace(rounds, seconds, warmupSeconds, scale))) {
            describe(rig.server());
            for (Work work : all ? List.of(Work.values()) : works) {
                work.measure(rig, finding -> {
                    findings.add(finding);
                    System.out.println(finding.markdown());
                });
                if (chart != null) {
                    Files.writeString(chart, Chart.svg(findings));
                }
            }
        }
        return 0;
    }

    private void describe(DatabaseServer server) {
        System.out.printf(
                "%d cores (%s), Java %s, server %s; scale %s, medians of %d rounds of %d s%n%n%s%n",
                Runtime.getRuntime().availableProcessors(),
                System.getProperty("os.arch"),
                System.getProperty("java.version"),
                server.column("SELECT VERSION()").get(0),
                scale,
                rounds,
                seconds,
                Finding.HEADING);
    }
}
