package io.shardline.cli;

import io.shardline.config.Durations;
import java.time.Duration;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.ITypeConverter;
import picocli.CommandLine.Option;
import picocli.CommandLine.TypeConversionException;

/** The options of the commands that replace the rules. */
final class RulesWriteOptions {
    @Option(names = "--dry-run", description = "Check, and show what would change, but write nothing.")
    boolean dryRun;

    @Option(
            names = "--if-version",
            paramLabel = "VERSION",
            description = "Write only if this is the stored version; 0 for none.")
    @Nullable
    Long ifVersion;

    @Option(
            names = "--timeout",
            paramLabel = "DURATION",
            converter = Span.class,
            description = "How long to wait for the proxies (default: 30s).")
    Duration timeout = Duration.ofSeconds(30);

    static final class Span implements ITypeConverter<Duration> {
        @Override
        public Duration convert(String text) {
            return Durations.parse(text)
                    .orElseThrow(() ->
                            new TypeConversionException("'" + text + "' is not a duration, such as 500ms, 30s or 2m"));
        }
    }
}
