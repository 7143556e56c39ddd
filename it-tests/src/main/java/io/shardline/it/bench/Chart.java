package io.shardline.it.bench;

import java.util.List;

/** Draws how far each finding is from its target, on a logarithmic scale. */
final class Chart {
    private static final int ROW = 20;
    private static final int AXIS = 640;
    private static final int PIXELS_PER_DOUBLING = 60;
    private static final int MAX_DOUBLINGS = 3;

    private Chart() {}

    static String svg(List<Finding> findings) {
        List<Finding> rows = findings.stream()
                .filter(finding -> finding.target() != null && finding.score() > 0)
                .toList();
        int height = (rows.size() + 2) * ROW;
        StringBuilder svg = new StringBuilder("""
                <svg xmlns="http://www.w3.org/2000/svg" width="840" height="%d" font-family="sans-serif" font-size="12">
                <rect width="100%%" height="100%%" fill="white"/>
                """.formatted(height));
        for (int doublings = -MAX_DOUBLINGS + 1; doublings < MAX_DOUBLINGS; doublings++) {
            int x = AXIS + doublings * PIXELS_PER_DOUBLING;
            String label =
                    doublings == 0 ? "target" : (1 << Math.abs(doublings)) + (doublings < 0 ? "× worse" : "× better");
            svg.append("""
                    <path d="M%1$d 20V%2$d" stroke="#ccc"/><text x="%1$d" y="14" text-anchor="middle">%3$s</text>
                    """.formatted(x, height, label));
        }
        for (int i = 0; i < rows.size(); i++) {
            Finding row = rows.get(i);
            double doublings = Math.max(-MAX_DOUBLINGS, Math.min(MAX_DOUBLINGS, Math.log(row.margin()) / Math.log(2)));
            int y = (i + 2) * ROW;
            svg.append("""
                    <text x="450" y="%d" text-anchor="end">%s (%s)</text><path d="M%d %dh%d" stroke="%s" stroke-width="12"/>
                    """.formatted(
                            y,
                            row.work(),
                            row.unit(),
                            AXIS,
                            y - 4,
                            Math.round(doublings * PIXELS_PER_DOUBLING),
                            doublings < 0 ? "#c0392b" : "#2471a3"));
        }
        return svg.append("</svg>\n").toString();
    }
}
