package io.shardline.migration.verify.report;

import com.google.common.html.HtmlEscapers;
import java.time.temporal.ChronoUnit;
import java.util.Comparator;
import java.util.List;

/** One page with no script and no other resource. Its policy forbids both, should escaping ever fail. */
final class HtmlReport {
    private static final String HEAD = """
            <!DOCTYPE html>
            <html lang="en">
            <meta charset="utf-8">
            <meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
            <meta name="viewport" content="width=device-width, initial-scale=1">
            <title>Shardline verification</title>
            <style>
            :root { color-scheme: light dark; --rule: #8884; --good: #1a7f37; --mended: #9a6700; --bad: #cf222e }
            body { font: 15px/1.45 system-ui, sans-serif; max-width: 76rem; margin: 2rem auto; padding: 0 1rem }
            h1 { font-size: 1.35rem }
            dl { display: grid; grid-template-columns: max-content 1fr; gap: .15rem 1rem }
            dt, caption, th { opacity: .75 }
            dd { margin: 0; overflow-wrap: anywhere }
            details { border-top: 1px solid var(--rule); padding: .55rem 0; overflow-x: auto }
            summary { cursor: pointer; font-weight: 600 }
            b { display: inline-block; min-width: 5em; margin: 0 .4em; padding: 0 .4em; border-radius: 4px; color: #fff;
                font-size: .85em; text-align: center }
            .equal { background: var(--good) }
            .repaired { background: var(--mended) }
            .different, .failed { background: var(--bad) }
            table { border-collapse: collapse; width: 100%; margin-bottom: .8rem; font-size: .9em }
            caption { text-align: left; font-weight: 600; padding: .3rem .6rem }
            th, td { text-align: left; vertical-align: top; padding: .25rem .6rem; border-bottom: 1px solid var(--rule) }
            td { font-family: ui-monospace, monospace; white-space: pre-wrap; overflow-wrap: break-word; max-width: 22rem }
            .marked { background: #cf222e26 }
            </style>
            """;

    private final StringBuilder page = new StringBuilder(HEAD);

    private HtmlReport() {}

    static String of(Report report) {
        HtmlReport html = new HtmlReport();
        html.element("h1", report.verdict());
        html.page.append("\n<dl>");
        html.fact("Source", report.source());
        html.fact("Target", report.target());
        html.fact("Method", report.method());
        html.fact("Started", report.started().truncatedTo(ChronoUnit.SECONDS).toString());
        html.page.append("</dl>\n");
        report.outcomes().stream()
                .map(Section::of)
                .sorted(Comparator.comparing(Section::status).reversed())
                .forEach(html::section);
        return html.page.append("</html>\n").toString();
    }

    private void fact(String name, String value) {
        element("dt", name);
        element("dd", value);
    }

    private void section(Section section) {
        String status = Words.of(section.status());
        page.append(section.status() == Outcome.Status.EQUAL ? "<details>" : "<details open>")
                .append("<summary><b class=\"" + status + "\">" + status + "</b>");
        element("span", section.title());
        page.append("</summary>\n<ul>");
        section.lines().forEach(line -> element("li", line));
        page.append("</ul>\n");
        for (Section.Grid grid : section.grids()) {
            page.append("<table>");
            element("caption", grid.caption());
            row("th", grid.heads(), false);
            grid.lines().forEach(line -> row("td", line.cells(), line.marked()));
            page.append("</table>\n");
        }
        page.append("</details>\n");
    }

    private void row(String tag, List<String> cells, boolean marked) {
        page.append(marked ? "<tr class=\"marked\">" : "<tr>");
        cells.forEach(cell -> element(tag, cell));
        page.append("</tr>\n");
    }

    private void element(String tag, String text) {
        page.append('<' + tag + '>')
                .append(HtmlEscapers.htmlEscaper().escape(Words.visible(text)))
                .append("</" + tag + '>');
    }
}
