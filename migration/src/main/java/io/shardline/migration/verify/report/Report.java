package io.shardline.migration.verify.report;

import io.shardline.migration.verify.report.Outcome.Status;
import java.time.Duration;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;

/**
 * The result of a whole run.
 *
 * @param source names the side, without its password
 * @param method such as {@code SHA-256 checksums}
 */
public record Report(
        String source, String target, String method, Instant started, Duration took, List<Outcome> outcomes) {
    public enum Format {
        TEXT,
        JSON,
        HTML
    }

    /** The worst of any check. */
    public Status status() {
        return outcomes.stream()
                .map(Outcome::status)
                .max(Comparator.naturalOrder())
                .orElse(Status.EQUAL);
    }

    public String render(Format format) {
        return switch (format) {
            case TEXT -> TextReport.of(this);
            case JSON -> JsonReport.of(this);
            case HTML -> HtmlReport.of(this);
        };
    }

    String verdict() {
        Status worst = status();
        long like = outcomes.stream().filter(each -> each.status() == worst).count();
        String share = like + " of " + Words.count(outcomes.size(), "check");
        return switch (worst) {
                    case EQUAL -> "Equal: " + share + " passed";
                    case REPAIRED -> "Repaired and rechecked: " + share + " had found differences";
                    case DIFFERENT -> "Different: " + share + " found differences";
                    case FAILED -> "Failed: " + share + " could not be finished";
                }
                + " (" + Words.seconds(took) + ")";
    }
}
