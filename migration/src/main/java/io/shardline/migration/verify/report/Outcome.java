package io.shardline.migration.verify.report;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The result of one check of one table.
 *
 * @param estimated row counts from the servers' statistics
 * @param rows exact row counts; in a sample, of the sample
 * @param found the rows that differed before any repair
 * @param remaining those that differ after it; null if there was no repair
 * @param problems differences other than rows, such as a missing column
 * @param notes what is worth knowing, and no difference
 * @param error why the check could not be finished
 */
public record Outcome(
        Check check,
        String subject,
        @Nullable Counts estimated,
        @Nullable Counts rows,
        List<Metric> metrics,
        Findings found,
        @Nullable Findings remaining,
        List<String> problems,
        List<String> notes,
        @Nullable String error,
        Duration took) {
    public enum Check {
        TABLE,
        BROADCAST,
        INDEX,
        PLACEMENT
    }

    /** From best to worst. */
    public enum Status {
        EQUAL,
        REPAIRED,
        DIFFERENT,
        FAILED
    }

    public record Counts(long source, long target) {}

    /** One aggregate of one column. A null value is one that no row has. */
    public record Metric(
            String column,
            String name,
            @Nullable String source,
            @Nullable String target,
            boolean equal) {}

    public Status status() {
        if (error != null) {
            return Status.FAILED;
        }
        if (!problems.isEmpty() || (remaining == null ? found : remaining).wrong() > 0) {
            return Status.DIFFERENT;
        }
        return found.wrong() > 0 ? Status.REPAIRED : Status.EQUAL;
    }

    /** Equal, or repaired and rechecked. */
    public boolean isClean() {
        return status().compareTo(Status.REPAIRED) <= 0;
    }

    /** As in the text report. */
    public String describe() {
        return TextReport.of(Section.of(this));
    }

    /** A later check of the same rows, which keeps the memory of what this one repaired. */
    public Outcome recheckedBy(Outcome later) {
        return remaining == null
                ? later
                : new Outcome(
                        check,
                        subject,
                        estimated,
                        later.rows,
                        later.metrics,
                        found,
                        later.remaining == null ? later.found : later.remaining,
                        later.problems,
                        later.notes,
                        later.error,
                        took.plus(later.took));
    }

    /** Collects an outcome, and times it. */
    public static final class Builder {
        private final long start = System.nanoTime();
        private final Check check;
        private final String subject;
        private final List<String> problems = new ArrayList<>();
        private final List<String> notes = new ArrayList<>();
        private @Nullable Counts estimated;
        private @Nullable Counts rows;
        private List<Metric> metrics = List.of();
        private Findings found = Findings.NONE;
        private @Nullable Findings remaining;
        private @Nullable String error;

        public Builder(Check check, String subject) {
            this.check = check;
            this.subject = subject;
        }

        public void estimated(Counts counts) {
            estimated = counts;
        }

        public void rows(Counts counts) {
            rows = counts;
        }

        public void metrics(List<Metric> all) {
            metrics = List.copyOf(all);
        }

        public void found(Findings findings) {
            found = findings;
        }

        public void remaining(Findings findings) {
            remaining = findings;
        }

        public Builder problem(String text) {
            problems.add(text);
            return this;
        }

        public Builder note(String text) {
            notes.add(text);
            return this;
        }

        public Builder failed(String reason) {
            error = reason;
            return this;
        }

        public Outcome build() {
            return new Outcome(
                    check,
                    subject,
                    estimated,
                    rows,
                    metrics,
                    found,
                    remaining,
                    List.copyOf(problems),
                    List.copyOf(notes),
                    error,
                    Duration.ofNanos(System.nanoTime() - start));
        }
    }
}
