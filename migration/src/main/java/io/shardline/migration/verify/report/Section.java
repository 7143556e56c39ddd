package io.shardline.migration.verify.report;

import io.shardline.migration.verify.report.Outcome.Counts;
import io.shardline.migration.verify.report.Outcome.Status;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** An outcome in the words that the text and the page share. */
record Section(String title, Status status, List<String> lines, List<Grid> grids) {
    record Grid(String caption, List<String> heads, List<Line> lines) {}

    record Line(List<String> cells, boolean marked) {}

    static Section of(Outcome outcome) {
        List<Grid> grids = new ArrayList<>();
        grids.add(new Grid(
                "Aggregates",
                List.of("column", "aggregate", "source", "target", ""),
                outcome.metrics().stream().map(Section::line).toList()));
        grids.add(grid("Rows", outcome.found()));
        Findings remaining = outcome.remaining();
        if (remaining != null) {
            grids.add(grid("Rows after the repair", remaining));
        }
        grids.removeIf(grid -> grid.lines().isEmpty());
        return new Section(outcome.subject(), outcome.status(), lines(outcome), grids);
    }

    private static List<String> lines(Outcome outcome) {
        List<String> lines = new ArrayList<>();
        if (outcome.estimated() != null) {
            lines.add("estimate from statistics: " + counts(outcome.estimated()));
        }
        if (outcome.rows() != null) {
            lines.add("exact count: " + counts(outcome.rows()));
        }
        if (outcome.error() != null) {
            lines.add("error: " + outcome.error());
        }
        lines.addAll(outcome.problems());
        if (outcome.found().wrong() > 0) {
            lines.add("found: " + outcome.found().summary());
        }
        Findings remaining = outcome.remaining();
        if (remaining != null) {
            lines.add("after the repair: " + (remaining.wrong() == 0 ? "none" : remaining.summary()));
        }
        outcome.notes().forEach(note -> lines.add("note: " + note));
        return lines;
    }

    private static String counts(Counts counts) {
        return "source " + Words.count(counts.source(), "row") + ", target " + Words.count(counts.target(), "row");
    }

    private static Line line(Outcome.Metric metric) {
        return new Line(
                List.of(
                        metric.column(),
                        metric.name(),
                        value(metric.source()),
                        value(metric.target()),
                        metric.equal() ? "" : "differs"),
                !metric.equal());
    }

    private static Grid grid(String caption, Findings findings) {
        List<Line> lines = new ArrayList<>();
        for (Difference row : findings.examples()) {
            String kind = Words.of(row.kind());
            if (row.columns().isEmpty() || row.cause() != null) {
                lines.add(new Line(List.of(kind, row.key(), "", "", "", cause(row.cause())), false));
            }
            for (Difference.Column column : row.columns()) {
                List<String> cells = List.of(
                        kind,
                        row.key(),
                        column.name(),
                        value(column.source()),
                        value(column.target()),
                        cause(column.cause()));
                lines.add(new Line(cells, false));
            }
        }
        return new Grid(
                caption
                        + (findings.unlisted() == 0
                                ? ""
                                : " (" + Words.number(findings.unlisted()) + " more are not listed)"),
                List.of("kind", "key", "column", "source", "target", "likely cause"),
                lines);
    }

    private static String value(@Nullable String value) {
        return Objects.requireNonNullElse(value, "NULL");
    }

    private static String cause(@Nullable String cause) {
        return Objects.requireNonNullElse(cause, "");
    }
}
