package io.shardline.cli;

import io.shardline.migration.verify.Algorithm;
import io.shardline.migration.verify.Level;
import io.shardline.migration.verify.Options;
import io.shardline.migration.verify.Settle;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.OptionalDouble;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.ITypeConverter;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Spec;
import picocli.CommandLine.TypeConversionException;

/** The options that say how {@code verify} compares. */
final class VerifyMethod {
    private static final int MOST_THREADS = 24;
    private static final int MOST_EXAMPLES = 10_000;
    private static final Duration LONGEST_SETTLE = Duration.ofHours(1);

    @Spec(Spec.Target.MIXEE)
    private CommandSpec command = CommandSpec.create();

    @Option(
            names = "--level",
            paramLabel = "LEVEL",
            converter = LevelName.class,
            description = "count, aggregate or checksum (default).")
    private Level level = Level.CHECKSUM;

    @Option(
            names = "--algorithm",
            paramLabel = "NAME",
            converter = AlgorithmName.class,
            description = "Of checksums: sha256 (default), md5 or crc32.")
    private Algorithm algorithm = Algorithm.SHA256;

    @Option(
            names = "--sample",
            paramLabel = "PERCENT",
            converter = Percent.class,
            description = "Checksum only this share of the rows, others in each run.")
    private double sample = 1;

    @Option(
            names = "--tolerance",
            paramLabel = "SHARE",
            description = "The relative difference that floats may have (default: 1e-9 in aggregates, none in rows).")
    private @Nullable Double tolerance;

    @Option(
            names = "--settle",
            paramLabel = "TIME",
            converter = RulesWriteOptions.Span.class,
            description = "How long the target may lag behind the source (default: 3s).")
    private Duration settle = Duration.ofSeconds(3);

    @Option(
            names = "--threads",
            paramLabel = "N",
            description = "Statements that run at once (default: " + Options.DEFAULT_THREADS + ").")
    private int threads = Options.DEFAULT_THREADS;

    @Option(
            names = "--examples",
            paramLabel = "N",
            description = "Rows of each kind that are listed for a table (default: " + Options.DEFAULT_EXAMPLES + ").")
    private int examples = Options.DEFAULT_EXAMPLES;

    Options options() {
        require(sample > 0 && sample <= 1, "--sample must be above 0 and at most 100");
        require(sample == 1 || level == Level.CHECKSUM, "--sample is for --level checksum");
        require(tolerance == null || (tolerance >= 0 && tolerance < 1), "--tolerance must be at least 0 and below 1");
        require(settle.compareTo(LONGEST_SETTLE) <= 0, "--settle must be at most 1h");
        require(threads >= 1 && threads <= MOST_THREADS, "--threads must be from 1 to " + MOST_THREADS);
        require(examples >= 0 && examples <= MOST_EXAMPLES, "--examples must be from 0 to " + MOST_EXAMPLES);
        OptionalDouble given = tolerance == null ? OptionalDouble.empty() : OptionalDouble.of(tolerance);
        return new Options(
                level, algorithm, sample, given, threads, settle, Options.DEFAULT_OVERTIME, Settle.BY_TIME, examples);
    }

    private void require(boolean condition, String message) {
        if (!condition) {
            throw new ParameterException(command.commandLine(), message);
        }
    }

    /** Takes a constant in any case, and with or without a hyphen. */
    abstract static class Name<T extends Enum<T>> implements ITypeConverter<T> {
        private final List<T> constants;

        Name(T[] constants) {
            this.constants = List.of(constants);
        }

        @Override
        public T convert(String text) {
            return constants.stream()
                    .filter(constant -> constant.name().equalsIgnoreCase(text.replace("-", "")))
                    .findFirst()
                    .orElseThrow(() -> new TypeConversionException("'" + text + "' is not one of "
                            + constants.toString().toLowerCase(Locale.ROOT)));
        }
    }

    static final class LevelName extends Name<Level> {
        LevelName() {
            super(Level.values());
        }
    }

    static final class AlgorithmName extends Name<Algorithm> {
        AlgorithmName() {
            super(Algorithm.values());
        }
    }

    static final class Percent implements ITypeConverter<Double> {
        @Override
        public Double convert(String text) {
            if (!text.matches("\\d*\\.?\\d+%?")) {
                throw new TypeConversionException("'" + text + "' is not a percentage, such as 5 or 0.1%");
            }
            return Double.parseDouble(text.replace("%", "")) / 100;
        }
    }
}
