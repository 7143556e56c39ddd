package io.shardline.migration.verify;

import java.time.Duration;
import java.util.OptionalDouble;

/**
 * How to compare.
 *
 * @param sample the share of the rows that checksums cover, up to 1
 * @param tolerance the relative difference up to which floats are equal
 * @param threads the most statements that run at once
 * @param patience how long a row must differ, and stand still, to count as different
 * @param overtime how much longer rows are watched that keep changing, and are neither equal nor different yet
 * @param examples the most rows of each kind that a report lists for one check
 */
public record Options(
        Level level,
        Algorithm algorithm,
        double sample,
        OptionalDouble tolerance,
        int threads,
        Duration patience,
        Duration overtime,
        Settle settle,
        int examples) {
    public static final int DEFAULT_THREADS = 4;
    public static final int DEFAULT_EXAMPLES = 100;
    public static final Duration DEFAULT_OVERTIME = Duration.ofSeconds(30);

    /** A catch-up proves what time only suggests, so the wait need only outlast a value that flips to and fro. */
    private static final Duration PATIENCE_WITH_CATCH_UP = Duration.ofMillis(200);

    public Options with(Settle hook) {
        return new Options(level, algorithm, sample, tolerance, threads, patience, overtime, hook, examples);
    }

    /** For deciding that a row may be deleted. */
    Options exact() {
        return new Options(
                level, Algorithm.SHA256, sample, OptionalDouble.empty(), threads, patience, overtime, settle, examples);
    }

    /** Every row by SHA-256, for a target that this hook brings up to date. */
    public static Options checksums(Settle settle) {
        return new Options(
                Level.CHECKSUM,
                Algorithm.SHA256,
                1,
                OptionalDouble.empty(),
                DEFAULT_THREADS,
                PATIENCE_WITH_CATCH_UP,
                DEFAULT_OVERTIME,
                settle,
                DEFAULT_EXAMPLES);
    }
}
