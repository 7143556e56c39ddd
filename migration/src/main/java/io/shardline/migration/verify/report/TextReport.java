package io.shardline.migration.verify.report;

import com.google.common.base.Strings;
import java.util.List;
import java.util.stream.Stream;

final class TextReport {
    /** A longer cell pushes only its own line aside. */
    private static final int WIDEST = 40;

    private TextReport() {}

    static String of(Report report) {
        StringBuilder text = new StringBuilder();
        line(text, "source: " + report.source());
        line(text, "target: " + report.target());
        line(text, "method: " + report.method());
        report.outcomes().forEach(outcome -> text.append('\n').append(of(Section.of(outcome))));
        text.append('\n');
        line(text, report.verdict());
        return text.toString();
    }

    static String of(Section section) {
        StringBuilder text = new StringBuilder();
        line(text, section.title() + ": " + Words.of(section.status()));
        section.lines().forEach(line -> line(text, "  " + line));
        section.grids().forEach(grid -> grid(text, grid));
        return text.toString();
    }

    private static void grid(StringBuilder text, Section.Grid grid) {
        List<List<String>> rows = Stream.concat(
                        Stream.of(grid.heads()), grid.lines().stream().map(Section.Line::cells))
                .map(cells -> cells.stream().map(Words::visible).toList())
                .toList();
        int[] widths = new int[grid.heads().size()];
        for (List<String> row : rows) {
            for (int at = 0; at < widths.length; at++) {
                widths[at] = Math.max(widths[at], Math.min(WIDEST, row.get(at).length()));
            }
        }
        line(text, "  " + grid.caption());
        for (List<String> row : rows) {
            StringBuilder cells = new StringBuilder("  ");
            for (int at = 0; at < widths.length; at++) {
                cells.append("  ").append(Strings.padEnd(row.get(at), widths[at], ' '));
            }
            line(text, cells.toString().stripTrailing());
        }
    }

    private static void line(StringBuilder text, String line) {
        text.append(Words.visible(line)).append('\n');
    }
}
