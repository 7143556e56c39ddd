package io.shardline.cli;

import com.google.common.primitives.Longs;
import io.shardline.catalog.move.Pause;
import io.shardline.migration.copy.Throttle;
import io.shardline.migration.reshard.Conduct;
import io.shardline.migration.reshard.Destination;
import io.shardline.migration.reshard.Limits;
import io.shardline.migration.reshard.SourcePattern;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.ITypeConverter;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.TypeConversionException;

/** The groups of options that the subcommands of {@code reshard} share. */
final class ReshardOptions {
    private ReshardOptions() {}

    static final class Target {
        @Option(
                names = "--to",
                paramLabel = "FILE",
                description =
                        "The new rules. Without it: those of the reshard under way, or else those in force, whose incomplete global indexes are built.")
        @Nullable
        Path file;

        @Option(
                names = "--source",
                paramLabel = "TABLE=SERVER:SCHEMA.TABLE",
                converter = Source.class,
                description =
                        "Take this table's rows from tables that Shardline did not lay out; * stands for any text. May be repeated.")
        private List<SourcePattern> sources = new ArrayList<>();

        Destination destination() {
            if (file == null) {
                return new Destination(null, sources);
            }
            RulesSubcommand.Named rules = RulesSubcommand.Named.file(file);
            // So that a mistake is reported with the file's name.
            rules.parse();
            return new Destination(rules.document().text(), sources);
        }
    }

    static final class Throttling {
        @Option(
                names = "--rate",
                paramLabel = "ROWS",
                converter = Rate.class,
                description = "Copy at most this many rows a second (default: 0, no limit).")
        private @Nullable Long rate;

        @Option(
                names = "--max-replica-lag",
                paramLabel = "DURATION",
                converter = RulesWriteOptions.Span.class,
                description = "Stop copying while a replica is further behind (default: 2s).")
        private @Nullable Duration maxReplicaLag;

        @Option(
                names = "--threads",
                paramLabel = "N",
                converter = Threads.class,
                description = "Copy this many chunks at once (default: 4).")
        private @Nullable Integer threads;

        Limits limits() {
            return new Limits(rate, maxReplicaLag, threads);
        }
    }

    static final class Running {
        static final String OFFLINE =
                "For servers without a usable binary log: refuse writes to the moving tables from the copy until the cutover.";

        @Option(names = "--offline", description = OFFLINE)
        private boolean offline;

        @Mixin
        private Throttling throttling = new Throttling();

        @Option(
                names = "--shift-time",
                paramLabel = "DURATION",
                converter = RulesWriteOptions.Span.class,
                description = "How long 5, 20, 50 and 100%% of the reads each try the new layout (default: 1s).")
        private Duration shiftTime = Duration.ofSeconds(1);

        @Option(
                names = "--max-pause",
                paramLabel = "DURATION",
                converter = HoldLimit.class,
                description =
                        "How long a cutover may hold statements before it undoes itself (default: 600ms, and more for hundreds of tables).")
        private @Nullable Duration maxPause;

        @Option(
                names = "--cutover-timeout",
                paramLabel = "DURATION",
                converter = RulesWriteOptions.Span.class,
                description = "How long to go on trying a cutover that undoes itself (default: 2m).")
        private Duration cutoverTimeout = Duration.ofMinutes(2);

        Conduct conduct() {
            return new Conduct(offline, throttling.limits(), shiftTime, maxPause, cutoverTimeout);
        }
    }

    static final class Source implements ITypeConverter<SourcePattern> {
        @Override
        public SourcePattern convert(String text) {
            // Not quoted back: someone may have given a URL with a password.
            return SourcePattern.parse(text)
                    .orElseThrow(() -> new TypeConversionException(
                            "write it as " + SourcePattern.SYNTAX + ", such as orders=db0:legacy_*.orders_*"));
        }
    }

    static final class HoldLimit implements ITypeConverter<Duration> {
        @Override
        public Duration convert(String text) {
            Duration limit = new RulesWriteOptions.Span().convert(text);
            if (limit.isZero() || limit.compareTo(Pause.LONGEST_HOLD) > 0) {
                throw new TypeConversionException(
                        "'" + text + "' is not from 1ms to " + Pause.LONGEST_HOLD.toSeconds() + "s");
            }
            return limit;
        }
    }

    static final class Rate implements ITypeConverter<Long> {
        @Override
        public Long convert(String text) {
            return within(text, 0, Integer.MAX_VALUE);
        }
    }

    static final class Threads implements ITypeConverter<Integer> {
        @Override
        public Integer convert(String text) {
            return (int) within(text, 1, Throttle.MAX_THREADS);
        }
    }

    static final class Percentage implements ITypeConverter<Integer> {
        @Override
        public Integer convert(String text) {
            return (int) within(text.replaceFirst("%$", ""), 0, 100);
        }
    }

    private static long within(String text, long least, long most) {
        Long number = Longs.tryParse(text.strip());
        if (number == null || number < least || number > most) {
            throw new TypeConversionException("'" + text + "' is not a whole number from " + least + " to " + most);
        }
        return number;
    }
}
