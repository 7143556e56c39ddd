package io.shardline.migration.verify.report;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import org.jspecify.annotations.Nullable;

/** Every field is always present, so that a program need not test for it. */
final class JsonReport {
    private static final int FORMAT = 1;

    private JsonReport() {}

    static String of(Report report) {
        ObjectNode root = JsonNodeFactory.instance
                .objectNode()
                .put("format", FORMAT)
                .put("status", Words.of(report.status()))
                .put("source", report.source())
                .put("target", report.target())
                .put("method", report.method())
                .put("started", report.started().toString())
                .put("milliseconds", report.took().toMillis());
        ArrayNode checks = root.putArray("checks");
        report.outcomes().forEach(outcome -> outcome(checks.addObject(), outcome));
        return root.toPrettyString() + "\n";
    }

    private static void outcome(ObjectNode node, Outcome outcome) {
        node.put("check", Words.of(outcome.check()))
                .put("subject", outcome.subject())
                .put("status", Words.of(outcome.status()))
                .put("error", outcome.error())
                .put("milliseconds", outcome.took().toMillis());
        counts(node, "estimatedRows", outcome.estimated());
        counts(node, "rows", outcome.rows());
        outcome.problems().forEach(node.putArray("problems")::add);
        outcome.notes().forEach(node.putArray("notes")::add);
        ArrayNode metrics = node.putArray("aggregates");
        outcome.metrics()
                .forEach(metric -> metrics.addObject()
                        .put("column", metric.column())
                        .put("name", metric.name())
                        .put("source", metric.source())
                        .put("target", metric.target())
                        .put("equal", metric.equal()));
        findings(node, "found", outcome.found());
        findings(node, "remaining", outcome.remaining());
    }

    private static void counts(ObjectNode parent, String name, Outcome.@Nullable Counts counts) {
        if (counts == null) {
            parent.putNull(name);
        } else {
            parent.putObject(name).put("source", counts.source()).put("target", counts.target());
        }
    }

    private static void findings(ObjectNode parent, String name, @Nullable Findings findings) {
        if (findings == null) {
            parent.putNull(name);
            return;
        }
        ObjectNode node = parent.putObject(name);
        for (Difference.Kind kind : Difference.Kind.values()) {
            node.put(Words.of(kind), findings.count(kind));
        }
        ArrayNode rows = node.put("unlisted", findings.unlisted()).putArray("rows");
        for (Difference row : findings.examples()) {
            ArrayNode columns = rows.addObject()
                    .put("kind", Words.of(row.kind()))
                    .put("key", row.key())
                    .put("cause", row.cause())
                    .putArray("columns");
            row.columns()
                    .forEach(column -> columns.addObject()
                            .put("name", column.name())
                            .put("source", column.source())
                            .put("target", column.target())
                            .put("cause", column.cause()));
        }
    }
}
